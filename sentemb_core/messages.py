"""All text that users read is looked up by key in the TOML files of `assets/text/<language>/`.

A text has Python's `{name:format}` placeholders, and one more kind: `{count:sentence|sentences}` gives the words before
the bar if `count` is 1, and the words after it otherwise.
"""

import tomllib
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice
from string import Formatter
from typing import Any

from sentemb_core.paths import ASSETS

LANGUAGES = ("en", "zh")


class _PluralFormatter(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        singular, bar, plural = format_spec.partition("|")
        if not bar:
            return format(value, format_spec)
        return singular if value in (1, "1") else plural


class Message:
    """A text's key, with values for its placeholders. The code that shows a message picks its language."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def render(self, language: str = "en") -> str:
        values = {name: v.render(language) if isinstance(v, Message) else v for name, v in self.values.items()}
        text = catalogue(language)[self.key]
        return _PluralFormatter().vformat(text, (), values) if "|" in text else text.format(**values)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"Message({self.render()!r})"


def first_few(items: Collection[object], most: int, length: int | None = None) -> str:
    """Join up to `most` items for a message, each cut to `length` characters. An ellipsis shows that there are more."""
    return ", ".join(str(item)[:length] for item in islice(items, most)) + (", …" if len(items) > most else "")


def number(value: float, decimals: int = 2) -> str:
    """Format a number with a true minus sign, and never as a negative zero.

    A half is rounded away from zero, as the browser rounds it in the pictures. Python alone would make 0.125 into 0.12.
    """
    return f"{float(value) * (1 + 1e-15):z.{decimals}f}".replace("-", "\u2212")


def duration(seconds: float) -> Message:
    """Describe an estimated time, rounded to the second, to five seconds or to the minute as it grows."""
    if seconds < 90:
        return Message("job.seconds", count=max(1, round(seconds)) if seconds < 10 else 5 * round(seconds / 5))
    return Message("job.minutes", count=round(seconds / 60))


@cache
def catalogue(language: str) -> dict[str, str]:
    """Return every text of one language, by its dotted key."""
    files = sorted((ASSETS / "text" / language).glob("*.toml"))
    return {key: text for file in files for key, text in _flatten(tomllib.loads(file.read_text(encoding="utf-8")))}


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
