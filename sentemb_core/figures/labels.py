"""Users' text, made to fit a chart and to stay text in it."""

import unicodedata

# Plotly reads tags and entities, `$` as TeX and `%{` as a template.
_PLOTLY_ESCAPES = {ord(character): f"&#{ord(character)};" for character in "&<>$%"}
_HOVER_WIDTH = 26  # a hover label is cut off at the edge of its narrow chart
_HOVER_LINES = 4


def escape(text: str) -> str:
    return text.translate(_PLOTLY_ESCAPES)


def width(text: str) -> int:
    """In Latin letters, of which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def shorten(text: str, limit: int) -> str:
    return text if width(text[: limit + 1]) <= limit else _head(text, limit - 1) + "…"


def hover_word(text: str) -> str:
    return escape(shorten(text, 20))


def hover_text(text: str) -> str:
    """Wrapped, cut short and escaped."""
    lines: list[str] = []
    while width(text[: _HOVER_WIDTH + 1]) > _HOVER_WIDTH and len(lines) < _HOVER_LINES - 1:
        line = _head(text, _HOVER_WIDTH)
        if line.rfind(" ") > _HOVER_WIDTH // 3:
            line = line[: line.rfind(" ") + 1]
        lines.append(line)
        text = text[len(line) :]
    return "<br>".join(map(escape, [*lines, shorten(text, _HOVER_WIDTH)]))


def _head(text: str, limit: int) -> str:
    head = text[:limit]
    while width(head) > limit:
        head = head[:-1]
    return head
