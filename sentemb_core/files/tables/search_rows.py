"""Gathers the rows of a table of queries, answers and negatives into `SearchData`."""

from collections import Counter

from sentemb_core.errors import user_error
from sentemb_core.files.tables.cells import NO_VALUE, items_of
from sentemb_core.files.tables.rows import LineCounter
from sentemb_core.files.tables.search_data import MOST_NEGATIVES, Judgement, SearchData, check_counts, fingerprint
from sentemb_core.files.tables.table import Table
from sentemb_core.messages import Message
from sentemb_core.text.tokens import is_blank

MOST_COLUMNS, MOST_GROUPS, LONGEST_GROUP = 20, 500, 100  # of the columns that scores can be broken down by
_COLUMNS_EXAMINED = 200
_HIGHEST_GRADE = 100


class _Texts:
    """Numbers distinct texts from 0, and makes an id for each from the line on which it first appears."""

    def __init__(self, prefix: str, max_length: int | None, cut: LineCounter) -> None:
        self._prefix, self._max_length, self._cut, self._on_line = prefix, max_length, cut, Counter[int]()
        self._numbers: dict[int, int] = {}  # by fingerprint
        self.texts: list[str] = []
        self.ids: list[str] = []
        self.lines: list[int] = []

    def number(self, text: str, line: int) -> int:
        number = self._numbers.setdefault(fingerprint(text), len(self.texts))
        if number == len(self.texts):
            self._on_line[line] += 1
            self.ids.append(f"{self._prefix}{line}" + (f"-{self._on_line[line]}" if self._on_line[line] > 1 else ""))
            self.texts.append(text[: self._max_length])
            self.lines.append(line)
            if len(self.texts[-1]) < len(text):
                self._cut.add(line)
        return number


def search_data(table: Table, notes: list[Message]) -> SearchData:
    """Read the whole table. Equal texts are one query or one document. Notes on the rows are added to `notes`."""
    layout, source = table.layout, table.source
    skipped, cut, unanswered = LineCounter(), LineCounter(), LineCounter()
    queries, documents = (_Texts(prefix, source.limits.characters, cut) for prefix in "qd")
    others = [index for index in range(min(len(layout.names), _COLUMNS_EXAMINED)) if not layout.uses(index)]
    grades: dict[tuple[int, int], int] = {}
    negatives: dict[tuple[int, int], None] = {}  # in the file's order
    groups: list[list[str]] = []  # of each query, the other cells of its first row
    refusals: list[tuple[int, int]] = []  # the query and the line of each row whose text is not an answer
    for line, cells in table.rows(notes):
        text, answers = table.text_of(line, cells, "text"), _texts_in(cells[layout.roles["partner"]])
        score = layout.score_of(cells[layout.roles["score"]]) if "score" in layout.roles else 1
        if score is None or is_blank(text) or not answers:
            skipped.add(line)
            continue
        query, grade = queries.number(text, line), min(int(score + 0.5), _HIGHEST_GRADE)
        if query == len(groups):
            groups.append([cells[index][: LONGEST_GROUP + 1] for index in others])
        if grade < 1:
            refusals.append((query, line))
        for place, each in enumerate([*answers, *(x for index in layout.negatives for x in _texts_in(cells[index]))]):
            document = documents.number(each, line)
            if grade > 0 and place < len(answers):
                grades[query, document] = max(grade, grades.get((query, document), 0))
            elif len(negatives) < MOST_NEGATIVES:
                negatives[query, document] = None
            check_counts(source.name, len(queries.texts), len(documents.texts))
        source.check_rows(len(grades))
    if not grades:
        raise user_error("no_answers", path=source.name)
    kept = {query: number for number, query in enumerate(sorted({query for query, _ in grades}))}
    for query, line in refusals:
        if query not in kept:
            unanswered.add(line)
    notes += skipped.notes("file.skipped" if "score" in layout.roles else "file.no_answer")
    notes += unanswered.notes("file.unanswered") + cut.notes("file.cut_texts", limit=source.limits.characters)
    columns = {layout.title(index): tuple(groups[query][at] for query in kept) for at, index in enumerate(others)}
    return SearchData(
        tuple(queries.texts[query] for query in kept),
        tuple(queries.ids[query] for query in kept),
        tuple(queries.lines[query] for query in kept),
        tuple(documents.texts),
        tuple(documents.ids),
        tuple(Judgement(kept[query], document, grade) for (query, document), grade in grades.items()),
        breakdown_columns(columns),
        tuple((kept[query], wrong) for query, wrong in negatives if query in kept and (query, wrong) not in grades),
    )


def _texts_in(cell: str) -> list[str]:
    """Return a cell's answers or negatives. Placeholders, such as "N/A", are left out."""
    # Every placeholder is short, so the start of a text is enough to recognise one.
    return [text for text in items_of(cell) if text[:10].casefold() not in NO_VALUE]


def breakdown_columns(columns: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    """Keep the columns that scores can be broken down by. No others are stored or shared."""
    return dict([item for item in columns.items() if _forms_groups(item[1])][:MOST_COLUMNS])


def _forms_groups(values: tuple[str, ...]) -> bool:
    """Whether a column has several short values that repeat, unlike an id or a comment."""
    distinct = set(values)
    repeats = len(distinct - {""}) < sum(map(bool, values))
    return repeats and 1 < len(distinct) <= MOST_GROUPS and max(map(len, distinct)) <= LONGEST_GROUP
