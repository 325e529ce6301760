"""A user's file as training data. Whatever cannot be trained on is refused here, before any training starts."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import torch

from sentemb_core.errors import refuse
from sentemb_core.files.collection import Collection, Kind
from sentemb_core.files.columns import select_columns
from sentemb_core.files.decoding import Notify, plain_suffix, read_text
from sentemb_core.files.rows import Row, split_rows
from sentemb_core.files.sentences import LEFT, RIGHT, TEXT, listed_lines
from sentemb_core.layers.table import bundled_table
from sentemb_core.messages import Message
from sentemb_core.text.lines import split_lines
from sentemb_core.text.tokeniser import words
from sentemb_core.text.tokens import is_blank
from sentemb_core.training.examples import Dataset, Example, Sentence, Shape, hold_out, passages

FEWEST_ROWS, FEWEST_PASSAGES, FEWEST_OF_A_LABEL = 50, 20, 5
MOST_WORDS = 100  # of a sentence; the rest is not trained on
_MOST_HELD_OUT = 1000

_FIRST = LEFT | {"premise", "input", "question", "source", "en", "前提", "问题"}
_SECOND = RIGHT | {"hypothesis", "response", "reply", "target", "zh", "假设", "回复"}
_LABEL = {"label", "class", "category", "goldlabel", "标签", "类别"}
_COLUMNS: dict[Shape, list[set[str]]] = {
    "labelled-pairs": [_FIRST, _SECOND, _LABEL],
    "labelled": [TEXT, _LABEL],
    "pairs": [_FIRST, _SECOND],
    "passages": [{"docid", "document", "文档"}, TEXT],
}
_NLI_LABELS = {
    **{label: label for label in ("entailment", "neutral", "contradiction")},
    **{"蕴含": "entailment", "蕴涵": "entailment", "中立": "neutral", "中性": "neutral", "矛盾": "contradiction"},
}


def read_dataset(
    path: Path, shape: Shape, columns: Sequence[str] | None, encoding: str | None, notify: Notify
) -> Dataset:
    """A tenth is held out for dev and a tenth for test."""
    text, wanted = read_text(path, encoding, notify), _COLUMNS[shape]
    if columns and len(columns) != len(wanted):
        raise refuse("training_columns", found=len(columns), needs=Message(f"shape.{shape}"))
    if shape == "passages" and not columns and plain_suffix(path) not in (".csv", ".tsv"):
        rows = _paragraph_rows(text)
    else:
        table = split_rows(text, path)
        if table and max(len(row.cells) for row in table) < len(wanted):
            raise refuse("too_few_columns", path=path, line=table[0].line, needs=Message(f"shape.{shape}"))
        rows = select_columns(table, wanted, columns, "--columns", path, notify)
    return _dataset(rows, path, shape, notify)


KIND_OF: dict[Shape, Kind] = {
    "labelled-pairs": "labelled-pairs",
    "labelled": "labelled",
    "pairs": "pairs",
    "passages": "sentences",
}


def dataset_of(collection: Collection, shape: Shape, notify: Notify) -> Dataset:
    columns = [collection.texts, collection.partners, collection.labels]
    if shape == "passages":
        columns = [collection.labels or ("",) * len(collection.texts), collection.texts]
    rows = [Row(line, list(cells)) for line, *cells in zip(collection.lines, *filter(None, columns), strict=True)]
    return _dataset(rows, Path(collection.name), shape, notify)


def _dataset(rows: list[Row], path: Path, shape: Shape, notify: Notify) -> Dataset:
    if shape == "passages":
        found = _readable(rows, slice(1, 2), notify)
        runs = passages((row.cells[0] for row, _ in found), (sentences[0] for _, sentences in found))
        return _split(path, dict.fromkeys(Example(tuple(run)) for run in runs), FEWEST_PASSAGES, "too_few_passages")
    lines: dict[Example, int] = {}
    for row, sentences in _readable(rows, slice(0, 1 if shape == "labelled" else 2), notify):
        lines.setdefault(Example(sentences, "" if shape == "pairs" else _label(row, shape, path)), row.line)
    dataset = _split(path, lines, FEWEST_ROWS, "too_few_rows")
    if shape != "pairs":
        _check_labels(path, lines, dataset)
    return dataset


def _paragraph_rows(text: str) -> list[Row]:
    """One sentence a line, with a blank line between documents."""
    lines = split_lines(text)
    documents = accumulate(int(is_blank(line)) for line in lines)
    numbered = enumerate(zip(documents, lines, strict=True), 1)
    return [Row(number, [str(document), line]) for number, (document, line) in numbered if not is_blank(line)]


def _readable(rows: list[Row], texts: slice, notify: Notify) -> list[tuple[Row, tuple[Sentence, ...]]]:
    """The rows in which every sentence has a word with a vector, each with its sentences."""
    table = bundled_table("plain", torch.device("cpu"))
    kept, skipped, cut = [], [], []
    for row in rows:
        whole = [words(cell) for cell in row.cells[texts]]
        sentences = tuple(tuple(forms[:MOST_WORDS]) for forms in whole)
        if all(any(map(table.bag, sentence)) for sentence in sentences):
            kept.append((row, sentences))
            cut += [row.line] * (max(map(len, whole)) > MOST_WORDS)
        else:
            skipped.append(row.line)
    if skipped:
        notify(Message("file.unreadable_rows", count=len(skipped), lines=listed_lines(skipped)))
    if cut:
        notify(Message("file.cut_rows", count=len(cut), lines=listed_lines(cut), limit=MOST_WORDS))
    return kept


def _label(row: Row, shape: Shape, path: Path) -> str:
    label = unicodedata.normalize("NFKC", row.cells[-1])
    if is_blank(label):
        raise refuse("no_label", path=path, line=row.line)
    if shape == "labelled":
        return label
    if label.casefold() not in _NLI_LABELS:
        raise refuse("unknown_label", path=path, line=row.line, label=label[:40])
    return _NLI_LABELS[label.casefold()]


def _split(path: Path, distinct: dict[Example, int] | dict[Example, None], fewest: int, problem: str) -> Dataset:
    examples = list(distinct)
    if len(examples) < fewest:
        raise refuse(problem, path=path, count=len(examples), least=fewest)
    # A pair may also be listed the other way round, and must not be tested after being learnt.
    groups = [" ".join(example.sentences[0] if example.label else min(example.sentences)) for example in examples]
    dataset = hold_out(path.name, examples, groups, min(_MOST_HELD_OUT, len(examples) // 10))
    if len(dataset.train) < len(examples) // 3 or not dataset.test:
        raise refuse("too_alike", path=path, count=len(set(groups)))
    return dataset


def _check_labels(path: Path, lines: dict[Example, int], dataset: Dataset) -> None:
    counts, trained = Counter(example.label for example in lines), {example.label for example in dataset.train}
    for example, line in lines.items():
        if len(counts) == 1:
            raise refuse("one_class", path=path, line=line, label=example.label[:40])
        if counts[example.label] < FEWEST_OF_A_LABEL or example.label not in trained:
            raise refuse(
                "rare_label",
                path=path,
                line=line,
                label=example.label[:40],
                count=counts[example.label],
                least=FEWEST_OF_A_LABEL,
            )
