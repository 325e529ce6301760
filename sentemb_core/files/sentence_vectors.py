"""Reads sentence vectors that were computed elsewhere, and finds the file that holds their texts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentemb_core.errors import SentembError, user_error
from sentemb_core.files import vector_arrays, vector_texts
from sentemb_core.files.source import MAX_MB, InputFile, Limits
from sentemb_core.files.tables import json_rows
from sentemb_core.files.tables.rows import listed_lines
from sentemb_core.files.vector_arrays import MAX_VECTOR_MB, checked_vectors
from sentemb_core.files.vector_columns import VectorTable, read_json_vectors, read_parquet_vectors
from sentemb_core.files.vector_texts import VectorTexts
from sentemb_core.files.web_pages import BYTES_EXAMINED, is_web_page
from sentemb_core.messages import Message, first_few

__all__ = ["FROM_A_PATH", "UPLOADED", "SentenceVectors", "checked_vectors", "read_vector_path", "read_vector_uploads"]

FROM_A_PATH, UPLOADED = Limits(MAX_VECTOR_MB, 2_000_000), Limits(200, 200_000)
_TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx", ".parquet", ".srt", ".vtt", *json_rows.SUFFIXES)
_METADATA = re.compile(r"(?:(.*)[._-])?meta(?:data)?\.tsv(?:\.gz)?", re.IGNORECASE)
_USUAL_STEMS = ("vectors", "vecs", "tensors", "embeddings")  # of the file that belongs to a plain metadata.tsv


class SentenceVectors(NamedTuple):
    """Texts with one row of `vectors` for each. No text is blank, and a text may occur more than once."""

    texts: list[str]
    vectors: NDArray[np.float32]
    labels: list[str] | None
    notes: list[Message]


class _LimitedFile(InputFile):
    """A file whose errors give the limits for vectors. The usual ones would advise running `sentemb embed`."""

    def check_size(self, size: int) -> None:
        if size > (self.limits.megabytes or 0) * 1_000_000:
            raise user_error("vectors_over_size", path=self.name, limit=self.limits.megabytes)

    def check_rows(self, count: int) -> None:
        if count > (self.limits.rows or 0):
            raise user_error("vectors_over_rows", path=self.name, limit=self.limits.rows)


def read_vector_path(path: Path, texts: Sequence[str] | None = None) -> SentenceVectors:
    """Read a .npy file, a table with a column of vectors, or either file of the Embedding Projector's pair.

    `texts` are used only if the file has none of its own, and none lie beside it. Raises `SentembError`.
    """
    source = _LimitedFile.at(path, FROM_A_PATH)
    if _is_metadata(source):
        return _read_files([source, _LimitedFile.at(_vectors_beside(path), FROM_A_PATH)], texts)
    if (table := _read_vectors(source)) is None:
        raise user_error("no_sentence_vectors", path=source.name)
    own = vector_texts.column_texts(table.names, table.rows, source.name)
    return _paired(source, table, own or _texts_among(_texts_beside(path), source, table, texts))


def read_vector_uploads(files: Mapping[str, bytes], texts: Sequence[str] | None = None) -> SentenceVectors:
    """Do what `read_vector_path` does, for one or two files that are given by name, in any order."""
    if not 1 <= len(files) <= 2:
        raise user_error("vector_uploads", count=len(files))
    return _read_files([_LimitedFile(name, content, UPLOADED) for name, content in files.items()], texts)


def _read_files(sources: Sequence[InputFile], texts: Sequence[str] | None) -> SentenceVectors:
    # Beside a file of nothing but vectors, a table gives the texts, even if it has lists of numbers too.
    arrays = [each for each in sources if vector_arrays.is_npy(each) or _is_projector_vectors(each)]
    found = [(each, table) for each in arrays or sources if not _is_metadata(each) and (table := _read_vectors(each))]
    if len(found) != 1:
        names = first_few([each.name for each in sources], 2, 200)
        raise user_error("vectors_twice" if found else "no_sentence_vectors", path=names)
    ((source, table),) = found
    others = [each for each in sources if each is not source]
    own = vector_texts.column_texts(table.names, table.rows, source.name)
    if own and others:
        own.notes.append(Message("file.texts_not_needed", path=others[0].name, source=source.name))
    return _paired(source, table, own or _texts_among(others, source, table, texts))


def _read_vectors(source: InputFile) -> VectorTable | None:
    """Read a file in whichever format it has. Return None if it holds no vectors, as a file of texts does not."""
    start = source.read_start(BYTES_EXAMINED)
    if is_web_page(start):
        raise user_error("web_page", path=source.name)
    if vector_arrays.is_npy(source):
        return VectorTable(vector_arrays.read_npy(source), [], [])
    if start.startswith(b"PAR1"):
        return read_parquet_vectors(source)
    if source.suffix in json_rows.SUFFIXES:
        return read_json_vectors(source)
    return VectorTable(vector_arrays.read_number_lines(source), [], []) if _is_projector_vectors(source) else None


def _texts_among(
    files: Sequence[InputFile], source: InputFile, table: VectorTable, texts: Sequence[str] | None
) -> VectorTexts:
    """Read the texts from whichever of `files` fits the vectors. If there are no files, take the caller's `texts`."""
    count, fitting, errors = len(table.vectors), {}, []
    if not files and texts is None:
        raise user_error("vectors_without_texts", path=source.name, stem=_stem(source.name))
    if not files:
        return vector_texts.given_texts(texts or (), count, source.name)
    for file in files:
        is_metadata = _is_metadata(file) or file.suffix == source.suffix == ".tsv"
        read = vector_texts.metadata_texts if is_metadata else vector_texts.table_texts
        limited = _LimitedFile(file.name, file.content, file.limits._replace(megabytes=MAX_MB))
        try:
            fitting[file.name] = read(limited, count, source.name)
        except SentembError as error:  # another file may fit, while this one holds settings or other results
            errors.append(error)
    if not fitting:
        raise errors[0]
    # The Projector's metadata has other spacing than the texts that it was written from.
    if len({tuple("".join(row.text.split()) for row in each.rows) for each in fitting.values()}) > 1:
        raise user_error("vector_texts_twice", source=source.name, paths=first_few(fitting, 4))
    name, (rows, notes) = next(iter(fitting.items()))
    return VectorTexts(rows, [Message("file.vector_texts", path=name), *notes])


def _paired(source: InputFile, table: VectorTable, texts: VectorTexts) -> SentenceVectors:
    """Leave out the rows without a text, together with their vectors, and check the rest."""
    vectors, kept = table.vectors, [row for row in texts.rows if row.text]
    if not kept:
        raise user_error("no_sentences", path=source.name)
    if not vectors.shape[1]:
        raise user_error("no_sentence_vectors", path=source.name)
    has_text = np.array([bool(row.text) for row in texts.rows])
    vectors[~has_text] = 0  # these may be NaN, and an error must give a row's number in the file
    vector_arrays.check_values(vectors, source.name)
    notes = [Message("file.sentence_vectors", path=source.name, count=len(kept), dimensions=vectors.shape[1])]
    notes += texts.notes
    if blank := [row.line for row in texts.rows if not row.text]:
        vectors = vectors[has_text]
        notes.append(Message("file.blank_texts", count=len(blank), lines=listed_lines(blank)))
    labels = None if kept[0].label is None else [row.label or "" for row in kept]
    return SentenceVectors([row.text for row in kept], vectors, labels, notes)


def _texts_beside(path: Path) -> list[InputFile]:
    """Find the files that are named after the vectors, or else those named texts.* and metadata.tsv."""
    stem, named, general = _stem(path.name).lower(), list[InputFile](), list[InputFile]()
    for other in _files_beside(path):
        metadata = _METADATA.fullmatch(other.name)
        its_stem = (metadata[1] or "" if metadata else _stem(other.name)).lower()
        file = _LimitedFile(str(other), other, FROM_A_PATH)
        is_wanted = its_stem in (stem, "" if metadata else "texts") and file.suffix in _TEXT_SUFFIXES
        if is_wanted and not _is_projector_vectors(file):
            (named if its_stem == stem else general).append(file)
    return sorted(named or general, key=_is_metadata)


def _vectors_beside(metadata: Path) -> Path:
    """Find x.tsv or x.npy for x.metadata.tsv, and the likes of vectors.tsv for metadata.tsv."""
    stem = _METADATA.sub(r"\1", metadata.name).lower()
    files = [path for path in _files_beside(metadata) if _stem(path.name).lower() in ([stem] if stem else _USUAL_STEMS)]
    found = [path for path in files if _is_projector_vectors(InputFile.at(path))]
    found = found or [path for path in files if vector_arrays.is_npy(InputFile.at(path))]
    if len(found) != 1:
        raise user_error("metadata_without_vectors", path=metadata)
    return found[0]


def _files_beside(path: Path) -> Iterable[Path]:
    return (other for other in sorted(path.parent.glob("*")) if other.name != path.name and other.is_file())


def _is_metadata(source: InputFile) -> bool:
    return bool(_METADATA.fullmatch(PurePath(source.name).name))


def _is_projector_vectors(source: InputFile) -> bool:
    return source.suffix == ".tsv" and not _is_metadata(source) and vector_arrays.is_number_lines(source)


def _stem(name: str) -> str:
    path = PurePath(name)
    return PurePath(path.stem).stem if path.suffix.lower() == ".gz" else path.stem
