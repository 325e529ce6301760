"""A word table from a user's vector file. It is saved inside each method that uses it, which then needs no file."""

import os
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import torch
from torch import Tensor

from sentemb_core.errors import user_error
from sentemb_core.files.word_vectors import MAX_VECTOR_DIMENSIONS, ReadingProgress, read_word_vectors
from sentemb_core.layers.part import State, pack_words, require, unpack_words
from sentemb_core.layers.sources.word_table import WordTable, bundled_table
from sentemb_core.messages import Message
from sentemb_core.runtime.devices import CPU
from sentemb_core.text.tokens import TOKENISER_VERSION


class OwnTable(WordTable):
    """A user's word vectors. Word frequencies and IDF come from the bundled table, since vector files have none."""

    # Unknown words are split only if they are Chinese: a character has a meaning, but a file's single letters do not.
    spells_only_chinese = True

    def __init__(self, forms: Sequence[str], vectors: Tensor, probability: Tensor, idf: Tensor) -> None:
        super().__init__(forms, vectors, probability, idf, digest=uuid.uuid4().hex)
        self.notes: list[Message] = []
        self.file_name = ""

    def __repr__(self) -> str:
        return f"WordVectors({len(self)} words, {self.dimension} dimensions)"

    def note_reading(self, name: str, capped_at: int | None, merged: int, skipped: int) -> None:
        """Say in `notes` what was read from the file `name`, where reading stopped, and which words were left out."""
        self.file_name = name
        self.notes = [Message("file.vectors", path=name, words=len(self), dimensions=self.dimension)]
        if capped_at:
            self.notes.append(Message("file.vectors_capped", most=capped_at))
        if merged:
            self.notes.append(Message("file.vectors_merged", count=merged))
        if skipped:
            self.notes.append(Message("file.vectors_skipped", count=skipped))

    def dependencies(self) -> dict[str, str | int]:
        return {"tokeniser": TOKENISER_VERSION}

    def state(self) -> State:
        statistics = {"probability": self.probability[:-1], "idf": self._idf[:-1]}
        return {"words": pack_words(list(self.lexicon.rows)), "vectors": self.vectors, **statistics}

    @classmethod
    def from_state(cls, state: State, device: torch.device) -> "OwnTable":
        """Rebuild the table from what `state` returned. Raises KeyError or ValueError if that is damaged."""
        forms = unpack_words(state["words"])
        vectors, probability, idf = (torch.as_tensor(state[key]).float() for key in ("vectors", "probability", "idf"))
        require(vectors.ndim == 2 and 1 < vectors.shape[1] <= MAX_VECTOR_DIMENSIONS, "the table's width")
        require(len(vectors) == len(set(forms)) > 0, "the table's size")
        require(probability.shape == idf.shape == (len(forms),) and bool((probability >= 0).all()), "word frequency")
        return cls(forms, vectors, probability, idf).to(device)


def read_vectors(
    path: str | os.PathLike[str], max_words: int | None = None, progress: ReadingProgress = lambda *_: None
) -> OwnTable:
    r"""Read a file of word vectors, for use as `build(vectors=...)`.

    Args:
        path: A file of GloVe text, word2vec text or binary, or fastText `.vec`. It may be packed as .gz, .bz2, .zip
            or .tar.gz. Name one of several files in an archive as in "glove.6B.zip/glove.6B.50d.txt".
        max_words: How many words to read from the start of the file. By default, all are read.
        progress: A function that is called now and then with the number of words read and the share of the work done.

    Returns:
        The word table. `len(table)` is its number of words, and `table.notes` reports what was read.

    Raises:
        SentembError: The file cannot be read or is in none of these formats, or `max_words` is not a positive integer.

    Example:
        >>> import sentemb_core as se
        >>> with open("vectors.txt", "w") as file:
        ...     print("tea 1 0 0", "coffee 0 1 0", sep="\n", file=file)
        >>> se.build(vectors=se.read_vectors("vectors.txt")).encode(["tea, coffee"])
        array([[0.5, 0.5, 0. ]], dtype=float32)
    """
    if not isinstance(path, str | os.PathLike):
        raise user_error("not_a_folder", found=type(path).__name__)
    try:
        whole = Path(path).expanduser()
        if archive := next((parent for parent in whole.parents if parent.is_file()), None):
            with archive.open("rb") as file:
                return table_from_stream(file, str(archive), max_words, progress, whole.relative_to(archive).as_posix())
        with whole.open("rb") as file:
            return table_from_stream(file, str(path), max_words, progress)
    except (OSError, ValueError, RuntimeError) as error:
        raise user_error("read", path=path, reason=getattr(error, "strerror", None) or error) from error


def table_from_stream(
    file: IO[bytes], name: str, max_words: int | None, progress: ReadingProgress, member: str | None = None
) -> OwnTable:
    """Do what `read_vectors` does, for an open file such as an upload. Messages call it `name`.

    `member` names one file inside it, if it is an archive.
    """
    if max_words is not None and not (isinstance(max_words, int) and max_words > 0):
        raise user_error("max_words")
    found = read_word_vectors(file, name, max_words, progress, member)
    statistics = bundled_table("plain", CPU).statistics(found.forms)
    table = OwnTable(found.forms, torch.from_numpy(found.vectors), *statistics)
    table.note_reading(found.name, max_words if found.capped else None, found.merged, found.skipped)
    return table
