"""Markdown tables, printed as they are measured, and written between a page's `generated` marks."""

import re
from collections.abc import Iterable
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def printed(lines: Iterable[str]) -> list[str]:
    kept = []
    for line in lines:
        print(line, flush=True)
        kept.append(line)
    return kept


def record(page: str, section: str, lines: list[str]) -> None:
    path, marks = DOCS / page, rf"(<!-- generated: {section} -->\n).*?(<!-- end -->)"
    text = re.sub(marks, lambda found: "\n".join([found[1], *lines, "", found[2]]), path.read_text("utf-8"), flags=re.S)
    path.write_text(text, "utf-8")
