"""The versions of a workspace's JSON, and the steps that bring an older one up to date."""

from collections.abc import Callable
from typing import Any


def _without_family(content: dict[str, Any]) -> dict[str, Any]:
    """Version 1 held the family of methods that was open in the picker."""
    return {key: value for key, value in content.items() if key != "family"}


def _before_fine_tuning(content: dict[str, Any]) -> dict[str, Any]:
    """Version 2 had no fine-tuning, no list of named models, and no negatives in a search's rows. All have defaults."""
    return content


def _before_classes(content: dict[str, Any]) -> dict[str, Any]:
    """Version 3 had no part for a class, which has defaults."""
    return content


def _before_a_million_rows(content: dict[str, Any]) -> dict[str, Any]:
    """Version 4 had no precision, no map of every point and no large selection on one. All have defaults."""
    return content


# The first function turns version 1 into version 2, and so on. Add one whenever a field is added, renamed or removed,
# even if it has nothing to change: an older program then leaves the workspace alone instead of dropping the new field.
_UPGRADES: list[Callable[[dict[str, Any]], dict[str, Any]]] = [
    _without_family,
    _before_fine_tuning,
    _before_classes,
    _before_a_million_rows,
]

DOCUMENT_VERSION = len(_UPGRADES) + 1


def upgrade(content: dict[str, Any], version: int) -> dict[str, Any]:
    """The content of a document of `version` in today's form. The caller refuses versions that are newer."""
    for step in _UPGRADES[version - 1 :]:
        content = step(content)
    return content
