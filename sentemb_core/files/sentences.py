"""Rated pairs as plain tuples."""

from collections.abc import Sequence
from pathlib import Path

from sentemb_core.files.layout import Choices, by_role
from sentemb_core.files.terminal import Notify, ToldTable


def read_pairs(path: Path, columns: Sequence[str] | None, encoding: str | None, notify: Notify) -> list[tuple]:
    found = ToldTable(path, Choices(encoding, columns=by_role(columns, None)), "rated-pairs", notify).read()
    return list(zip(found.texts, found.partners or (), found.scores or (), strict=True))
