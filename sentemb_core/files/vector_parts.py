"""A folder of Parquet parts, with a record of what they were made from, so that a second run skips what is done."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ValidationError

from sentemb_core.errors import user_error
from sentemb_core.files.atomic import write_atomically, writing_atomically
from sentemb_core.files.source import STREAMED, InputFile, Limits
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.rows import LineCounter
from sentemb_core.files.vector_exports import VectorBlock, write_parquet
from sentemb_core.runtime.digest import digest

FORMAT = 1
# Readers of Parquet pass over names that begin with an underscore or a full stop.
RECORD, METHOD_FOLDER = "_sentemb.json", "_method"


class RowsOfPart(NamedTuple):
    """Consecutive rows of one input file, which become one part."""

    source: str  # the file's path within the input folder
    number: int
    lines: Sequence[int]
    texts: Sequence[str]
    labels: Sequence[str] | None


class SourceRecord(BaseModel):
    stamp: tuple[int, int]  # the file's size, and when it was changed
    rows: int | None = None  # once all its parts are written


class PartsRecord(BaseModel):
    format: int = FORMAT
    settings: dict[str, Any]  # all that decides the parts, besides the files' contents
    sources: dict[str, SourceRecord] = {}
    vectors_by: str | None = None  # the identity of the saved method, once it has been fitted


def part_path(folder: Path, source: str, number: int | str) -> Path:
    """The same rows always get the same name. A part that is made twice therefore replaces itself."""
    return folder / f"part-{digest([source])[:16]}-{number:0>6}.parquet"


def parts_of(folder: Path, source: str) -> list[Path]:
    return sorted(folder.glob(part_path(folder, source, "?" * 6).name))


def write_part(folder: Path, part: RowsOfPart, vectors: Any) -> None:
    origin = {"source": [part.source] * len(part.lines), "line": part.lines}
    with writing_atomically(part_path(folder, part.source, part.number)) as file:
        write_parquet(file, [VectorBlock(vectors, part.texts, part.labels)], origin)


def open_record(folder: Path, settings: dict[str, Any]) -> PartsRecord:
    """The record of an earlier run with these settings, or a new one. A folder that holds anything else is refused."""
    try:
        folder.mkdir(exist_ok=True)
        if not (folder / RECORD).exists():
            if any(not path.name.startswith(".") for path in folder.iterdir()):
                raise user_error("parts.not_empty", folder=folder)
            return PartsRecord(settings=settings)
    except OSError as error:
        raise user_error("write", path=folder, reason=error.strerror) from error
    record = read_record(folder)
    if changed := [name for name in settings if settings[name] != record.settings.get(name)]:
        raise user_error("parts.other_settings", folder=folder, names=", ".join(changed))
    return record


def read_record(folder: Path) -> PartsRecord:
    try:
        record = PartsRecord.model_validate_json(InputFile.at(folder / RECORD).read_all())
    except ValidationError as error:
        raise user_error("parts.unreadable", folder=folder) from error
    if record.format != FORMAT:
        raise user_error("parts.unreadable", folder=folder)
    return record


def read_texts(folder: Path, record: PartsRecord, limits: Limits) -> Collection:
    """Read the parts' texts and labels, in the order of the input. Their numbers take the place of line numbers."""
    paths = [path for source in sorted(record.sources) for path in parts_of(folder, source)]
    whole, rows, size, cut = InputFile(folder.name, b"", limits), 0, 0, LineCounter()
    for path in paths:  # too many rows are refused before any text is read
        with _opened_part(path) as file:
            whole.check_rows(rows := rows + file.metadata.num_rows)
    texts: list[str] = []
    labels: list[str] = []
    for path in paths:
        with _opened_part(path) as file:
            has_labels = "label" in file.schema_arrow.names
            table = file.read(["text", "label"] if has_labels else ["text"])
            whole.check_size(size := size + table.nbytes)
            for text in table["text"].to_pylist():
                texts.append(text[: limits.characters])
                if len(texts[-1]) < len(text):
                    cut.add(len(texts))
            labels += [label[: limits.characters] for label in table["label"].to_pylist()] if has_labels else []
    if not texts:
        raise user_error("no_sentences", path=folder.name)
    notes = tuple(cut.notes("file.cut_texts", limit=limits.characters))
    return Collection(
        folder.name, tuple(texts), tuple(range(1, len(texts) + 1)), None, tuple(labels) or None, None, notes
    )


def read_vectors(folder: Path, width: int) -> Iterator[tuple[list[str], NDArray[np.float32]]]:
    """Yield each part's texts with their dense vectors, which must have this width."""
    for path in sorted(folder.glob("part-*.parquet")):
        with _opened_part(path) as file:
            table = file.read(["text", "vector"])
            numbers = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), width)
            yield table["text"].to_pylist(), numbers


@contextmanager
def _opened_part(path: Path) -> Iterator[Any]:
    """A part whose columns are missing, or hold other things than they should, counts as damaged."""
    from sentemb_core.files.tables.parquet_rows import opened  # pages import this module, and pyarrow loads slowly

    source = InputFile.at(path, STREAMED)
    try:
        with opened(source) as file:
            yield file
    except (TypeError, AttributeError) as error:
        raise source.damaged("Parquet", error) from error


def save_record(folder: Path, record: PartsRecord) -> None:
    write_atomically(folder / RECORD, record.model_dump_json(indent=1).encode())
