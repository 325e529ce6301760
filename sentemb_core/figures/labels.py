"""Shortens users' text to fit a chart, and escapes it so that Plotly does not read it as markup."""

from functools import lru_cache

import regex

# Plotly reads tags and entities, `$` as TeX and `%{` as a template.
_PLOTLY_ESCAPES = {ord(character): f"&#{ord(character)};" for character in "&<>$%"}
# An SVG file is XML, which has no way to write these characters. They become the replacement character.
_NOT_IN_XML = (*range(0x9), 0xB, 0xC, *range(0xE, 0x20), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF)
_PLOTLY_ESCAPES |= dict.fromkeys(_NOT_IN_XML, "\ufffd")
_WIDE = regex.compile(r"[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]")
_HOVER_WIDTH = 26  # a tooltip is cut off at the edge of its narrow chart
_HOVER_LINES = 4


def escape(text: str) -> str:
    """Make Plotly show the text as it is, in a way that an SVG file can hold."""
    return text.translate(_PLOTLY_ESCAPES)


def width(text: str) -> int:
    """Measure the text in Latin letters. A Chinese character is as wide as two."""
    if text.isascii():
        return len(text)
    return len(text) + len(_WIDE.findall(text))


def shorten(text: str, limit: int) -> str:
    """Cut the text to a `width` of at most `limit`, and end it with an ellipsis if it was cut."""
    return text if width(text[: limit + 1]) <= limit else _longest_prefix(text, limit - 1) + "…"


def short_label(text: str, limit: int = 20) -> str:
    """Shorten and escape a name for a chart. The default limit is for a token in a tooltip."""
    return escape(shorten(text, limit))


def hover_text(text: str) -> str:
    """Wrap, shorten and escape a sentence for a tooltip."""
    return _wrapped(text[: _HOVER_LINES * _HOVER_WIDTH + 1])


@lru_cache(maxsize=256)  # every chart of a page asks for the same few sentences
def _wrapped(text: str) -> str:
    lines: list[str] = []
    while width(text[: _HOVER_WIDTH + 1]) > _HOVER_WIDTH and len(lines) < _HOVER_LINES - 1:
        line = _longest_prefix(text, _HOVER_WIDTH)
        if line.rfind(" ") > _HOVER_WIDTH // 3:
            line = line[: line.rfind(" ") + 1]
        lines.append(line)
        text = text[len(line) :]
    return "<br>".join(map(escape, [*lines, shorten(text, _HOVER_WIDTH)]))


def _longest_prefix(text: str, limit: int) -> str:
    prefix = text[:limit]
    while prefix and (excess := width(prefix) - limit) > 0:
        prefix = prefix[: -((excess + 1) // 2)]  # at least so many characters must go
    return prefix
