"""Reads a user's file as training data. Whatever cannot be trained on is refused here, before any training starts."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from sentemb_core.errors import SentembError, user_error
from sentemb_core.files.tables.collection import Collection, DataKind
from sentemb_core.files.tables.command_line import CommandLineTable, Notify
from sentemb_core.files.tables.layout import NEEDED, Choices
from sentemb_core.files.tables.rows import Row, listed_lines
from sentemb_core.files.tables.tasks import Role
from sentemb_core.layers.sources.word_table import bundled_table
from sentemb_core.messages import Message
from sentemb_core.models.method import Method
from sentemb_core.models.notices import check_all
from sentemb_core.runtime.devices import CPU
from sentemb_core.text.tokeniser import words
from sentemb_core.text.tokens import is_blank
from sentemb_core.training.data.examples import Dataset, DataShape, Example, Sentence, hold_out, passages, sentences_of

FEWEST_ROWS, FEWEST_PASSAGES, FEWEST_OF_A_LABEL = 50, 20, 5
MOST_WORDS = 100  # of a sentence; the rest is not trained on
_MOST_HELD_OUT = 1000

# The kind of table to read for each shape of data.
KIND_OF: dict[DataShape, DataKind] = {
    "labelled-pairs": "labelled-pairs",
    "labelled": "labelled",
    "pairs": "pairs",
    "passages": "sentences",  # a label, where there is one, names the document
}
_NLI_LABELS = {
    **{label: label for label in ("entailment", "neutral", "contradiction")},
    **{"蕴含": "entailment", "蕴涵": "entailment", "中立": "neutral", "中性": "neutral", "矛盾": "contradiction"},
}


def read_dataset(
    path: Path,
    shape: DataShape,
    columns: Sequence[str] | None,
    choices: Choices,
    notify: Notify,
    reader: Method | None = None,
) -> Dataset:
    """Read and split a file for `sentemb train`. `columns`, if given, names a column for each role, in order.

    `reader` is a method with the words of the one to be trained. Its warnings about the file go to `notify`.
    """
    roles, needs = _roles(shape), Message(f"shape.{shape}")
    if columns and len(columns) != len(roles):
        raise user_error("training_columns", found=len(columns), needs=needs)
    choices = choices.with_columns(dict(zip(roles, columns or (), strict=False)))
    table = CommandLineTable(path, choices, KIND_OF[shape], notify)
    try:
        collection = table.read()
    except SentembError as error:
        if table.sample and len(table.layout.names) < len(NEEDED[KIND_OF[shape]]):
            line = table.layout.header or table.sample[0].line
            raise user_error("too_few_columns", path=path, line=line, needs=needs) from error
        raise
    for warning in check_all(reader, collection.sentences).warnings() if reader else ():
        notify(Message("note.in_file", path=path, warning=warning))
    return dataset_of(collection, shape, notify)


def dataset_of(collection: Collection, shape: DataShape, notify: Notify) -> Dataset:
    """Split a collection: a tenth for dev, a tenth for test. Of yes/no pairs, only those marked yes are true pairs."""
    labels = _documents(collection) if shape == "passages" else collection.labels
    by_role = {"text": collection.texts, "partner": collection.partners, "label": labels}
    columns = [column for role in _roles(shape) if (column := by_role[role]) is not None]
    if len(columns) < len(_roles(shape)):
        raise user_error("wrong_kind", path=collection.name, needs=Message(f"shape.{shape}"))
    rows = [Row(line, cells) for line, *cells in zip(collection.lines, *columns, strict=True)]
    if shape == "pairs" and collection.kind == "yes-no-pairs":
        rows = [row for row, score in zip(rows, collection.scores or (), strict=True) if score]
    path = Path(collection.name)
    text_cells = slice(1, 2) if shape == "passages" else slice(0, 1 if shape == "labelled" else 2)
    found = _readable(rows, text_cells, notify)
    if shape == "passages":
        texts = passages((row.cells[0] for row, _ in found), (sentences[0] for _, sentences in found))
        distinct = dict.fromkeys(Example(tuple(text)) for text in texts)
        dataset = _split(path, distinct, FEWEST_PASSAGES, "too_few_passages")
    else:
        lines: dict[Example, int] = {}
        for row, sentences in found:
            lines.setdefault(Example(sentences, "" if shape == "pairs" else _label(row, shape, path)), row.line)
        dataset = _split(path, lines, FEWEST_ROWS, "too_few_rows")
        if shape != "pairs":
            _check_labels(path, lines, dataset)
    trained = set(sentences_of(dataset.train))
    typed = (pair for row, sentences in found for pair in zip(row.cells[text_cells], sentences, strict=True))
    return replace(dataset, train_texts=tuple(dict.fromkeys(text for text, sentence in typed if sentence in trained)))


def _roles(shape: DataShape) -> tuple[Role, ...]:
    return ("label", "text") if shape == "passages" else NEEDED[KIND_OF[shape]]


def _documents(collection: Collection) -> tuple[str, ...]:
    """Name each sentence's document: by its label if there are labels, or else a blank line ends a document."""
    lines, texts = collection.lines, collection.texts
    gaps = (after > line + 1 + text.count("\n") for line, after, text in zip(lines, lines[1:], texts, strict=False))
    return collection.labels or tuple(map(str, accumulate(gaps, initial=0)))


def _readable(rows: list[Row], texts: slice, notify: Notify) -> list[tuple[Row, tuple[Sentence, ...]]]:
    """Return the rows in which every sentence has a word with a vector, each with its tokenised sentences."""
    table = bundled_table("plain", CPU)
    kept, skipped, cut = [], [], []
    for row in rows:
        whole = [words(cell) for cell in row.cells[texts]]
        sentences = tuple(tuple(forms[:MOST_WORDS]) for forms in whole)
        if all(any(map(table.bag, sentence)) for sentence in sentences):
            kept.append((row, sentences))
            if max(map(len, whole)) > MOST_WORDS:
                cut.append(row.line)
        else:
            skipped.append(row.line)
    if skipped:
        notify(Message("file.unreadable_rows", count=len(skipped), lines=listed_lines(skipped)))
    if cut:
        notify(Message("file.cut_rows", count=len(cut), lines=listed_lines(cut), limit=MOST_WORDS))
    return kept


def _label(row: Row, shape: DataShape, path: Path) -> str:
    label = unicodedata.normalize("NFKC", row.cells[-1])
    if is_blank(label):
        raise user_error("no_label", path=path, line=row.line)
    if shape == "labelled":
        return label
    if label.casefold() not in _NLI_LABELS:
        raise user_error("unknown_label", path=path, line=row.line, label=label[:40])
    return _NLI_LABELS[label.casefold()]


def _split(path: Path, distinct: Iterable[Example], fewest: int, problem: str) -> Dataset:
    examples = list(distinct)
    if len(examples) < fewest:
        raise user_error(problem, path=path, count=len(examples), least=fewest)
    # A pair may also be listed the other way round. Both orders must be in one split, or the test would be too easy.
    groups = [" ".join(example.sentences[0] if example.label else min(example.sentences)) for example in examples]
    dataset = hold_out(path.name, examples, groups, min(_MOST_HELD_OUT, len(examples) // 10))
    if len(dataset.train) < len(examples) // 3 or not dataset.test:
        raise user_error("too_alike", path=path, count=len(set(groups)))
    return dataset


def _check_labels(path: Path, lines: dict[Example, int], dataset: Dataset) -> None:
    counts, trained = Counter(example.label for example in lines), {example.label for example in dataset.train}
    for example, line in lines.items():
        label, count = example.label[:40], counts[example.label]
        if len(counts) == 1:
            raise user_error("one_class", path=path, line=line, label=label)
        if count < FEWEST_OF_A_LABEL or example.label not in trained:
            raise user_error("rare_label", path=path, line=line, label=label, count=count, least=FEWEST_OF_A_LABEL)
