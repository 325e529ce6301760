"""`WordTable` is the token source that looks words up in a table of vectors. Two such tables are bundled."""

import copy
import hashlib
import math
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, Self, SupportsIndex

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load
from torch import Tensor
from torch.nn.functional import embedding_bag

from sentemb_core.errors import first_line, user_error
from sentemb_core.layers.part import unpack_words
from sentemb_core.layers.sequence import TokenVectors, WordStatistics
from sentemb_core.layers.sources.base import Reading, TokenSource
from sentemb_core.layers.sources.lexicon import Bag, Lexicon
from sentemb_core.paths import ASSETS
from sentemb_core.runtime.devices import CPU, Footprint, footprint
from sentemb_core.text.fast.coverage import doubtful_rows
from sentemb_core.text.tokeniser import WHOLE_WORDS, Tokeniser
from sentemb_core.text.tokens import TOKENISER_VERSION

BUNDLED_TABLES = ("plain", "tuned", "both")  # a row of "both" is the word's tuned row followed by its plain row
_READ_LOCK = threading.Lock()  # visitors who arrive together must not each read a table
_FEWEST_TO_SCREEN = 32  # fewer sentences are tokenised faster than their characters are looked at
_SMALLEST_SCALE = 1e-4  # half precision has fewer digits below it


class WordTable(TokenSource[str]):
    """Looks whole words up. An unknown word is the mean of its pieces, each weighted by its length."""

    token_budget = 16_384
    spells_only_chinese = False
    bundled_name: str | None = None  # its name among `BUNDLED_TABLES`, if it is one of them

    def __init__(self, forms: Sequence[str], vectors: Tensor, probability: Tensor, idf: Tensor, digest: str) -> None:
        self.vectors, self.device, self.dimension = vectors, vectors.device, vectors.shape[1]
        self.digest, self.tokeniser = digest, WHOLE_WORDS
        self.lexicon = Lexicon(forms, probability, self.spells_only_chinese)
        self.bag = self.lexicon.bag
        # The extra last row is for words outside the table, which have probability 0 and the highest IDF.
        self.probability = torch.cat([probability, torch.zeros(1)]).to(self.device)
        self._idf = torch.cat([idf, idf.max()[None]]).to(self.device)

    def __len__(self) -> int:
        return len(self.lexicon.rows)

    def __copy__(self) -> Self:
        """Share every attribute. Without this, `copy.copy` would go through `__reduce_ex__`."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """A bundled table is pickled and deep-copied by its name, since every installation has its vectors."""
        if self.bundled_name is None:
            return super().__reduce_ex__(protocol)
        return _unpickle_bundled, (self.bundled_name, self.digest, self.device, self.tokeniser)

    def dependencies(self) -> dict[str, str | int]:
        return {"word_table": self.digest, "tokeniser": TOKENISER_VERSION}

    def with_tokeniser(self, tokeniser: Tokeniser) -> Self:
        """Return a table that shares these vectors but splits text with another tokeniser."""
        other = copy.copy(self)
        other.tokeniser = tokeniser
        return other

    def to(self, device: torch.device) -> Self:
        moved = copy.copy(self)
        moved.device, moved.vectors = device, self.vectors.to(device)
        moved.probability, moved._idf = self.probability.to(device), self._idf.to(device)
        return moved

    def on_cpu(self) -> Self:
        return self.to(CPU)

    def footprint(self) -> Footprint:
        return footprint([], [self.vectors, self.probability, self._idf]) | {id(self.lexicon): self.lexicon.nbytes}

    def statistics(self, forms: Iterable[str]) -> tuple[Tensor, Tensor]:
        """Return each word's probability and its IDF."""
        rows = torch.tensor([self.lexicon.rows.get(form, -1) for form in forms], device=self.device)
        return self.probability[rows], self._idf[rows]

    def sample_units(self) -> list[str]:
        return ["a"]

    def units(self, sentences: Sequence[str]) -> list[list[str]]:
        return list(self.tokeniser.words_of_each(sentences))

    def count_tokens(self, sentences: Sequence[str]) -> list[tuple[int, int]]:
        """Return how many words each sentence has, and how many of those have no vector."""
        rows, pieces = self.lexicon.rows, self.lexicon.pieces
        return [
            (len(forms), sum(not pieces(form) for form in forms if form not in rows)) for forms in self.units(sentences)
        ]

    def doubtful_rows(self, sentences: Sequence[str]) -> Sequence[int]:
        """Return the positions of the sentences that may have a word without a vector, or no word."""
        if len(sentences) < _FEWEST_TO_SCREEN or self.spells_only_chinese or not self.tokeniser.is_plain:
            return range(len(sentences))
        return doubtful_rows(sentences, self.lexicon.characters)

    def read(self, sentence: str) -> Reading:
        tokens = self.tokeniser.tokenise(sentence)
        for index, token in enumerate(tokens):
            if token.form not in self.lexicon.rows:
                tokens[index] = replace(token, known=False, pieces=self.lexicon.pieces(token.form))
        return Reading(tokens)

    def embed(self, batch: Sequence[Sequence[str]], attention: bool = False) -> TokenVectors:
        numbering = {"": 0}  # padding is a word without a vector
        padded = np.zeros((len(batch), max(map(len, batch))), dtype=np.int64)
        for row, forms in zip(padded, batch, strict=True):
            row[: len(forms)] = [numbering.setdefault(form, len(numbering)) for form in forms]
        ids = torch.from_numpy(padded).to(self.device)  # (B, T)
        bags = [self.bag(form) for form in numbering]
        has_vector = torch.tensor([bool(bag) for bag in bags], device=self.device)  # (U,)
        words = WordStatistics(list(numbering), ids, *self.statistics(numbering), self.probability[:-1])
        return TokenVectors(sum_bags(self.vectors, bags)[ids], has_vector[ids], words)


def sum_bags(vectors: Tensor, bags: Sequence[Bag]) -> Tensor:
    """Return each bag's weighted sum of rows, as (len(bags), d). An empty bag gives zeros."""
    device = vectors.device
    return embedding_bag(
        torch.tensor([row for bag in bags for row, _ in bag], dtype=torch.int64, device=device),
        vectors,
        torch.tensor([0, *accumulate(map(len, bags[:-1]))], device=device),
        mode="sum",
        per_sample_weights=torch.tensor([weight for bag in bags for _, weight in bag], device=device),
    )


def quantise(vectors: Tensor) -> dict[str, Tensor]:
    """Round to int8, with one half-precision scale for each row. Doing it twice loses no more than doing it once."""
    scales = (vectors.abs().amax(1) / 127).clamp(min=_SMALLEST_SCALE).half()
    return {"vectors": (vectors / scales[:, None]).round().clamp(-127, 127).to(torch.int8), "scales": scales}


def dequantise(vectors: Tensor, scales: Tensor) -> Tensor:
    return vectors.to(torch.float32, copy=True).mul_(scales.float()[:, None])


def bundled_table(name: str, device: torch.device) -> WordTable:
    """Return one of `BUNDLED_TABLES`. It is read once for each device, and then shared."""
    if name not in BUNDLED_TABLES:
        raise ValueError(f"no word table is called {name!r}")
    with _READ_LOCK:
        return _read_bundled(name, device)


@cache
def _read_bundled(name: str, device: torch.device) -> WordTable:
    if name == "both":
        table = _side_by_side(_read_bundled("tuned", device), _read_bundled("plain", device))
    else:
        table = read_table(ASSETS / "words", name, device)
    table.bundled_name = name
    return table


def _side_by_side(left: WordTable, right: WordTable) -> WordTable:
    """Join the rows of two tables that have the same words."""
    joined = copy.copy(left)
    joined.vectors, joined.dimension = torch.cat([left.vectors, right.vectors], 1), left.dimension + right.dimension
    if joined.device.type == "cpu":
        joined.token_budget = 2048  # the states of a batch this small stay in the processor's cache
    joined.digest = hashlib.sha256((left.digest + right.digest).encode()).hexdigest()
    return joined


def _unpickle_bundled(name: str, digest: str, device: torch.device, tokeniser: Tokeniser) -> WordTable:
    """Users' pickles name this function, so its name and its arguments must stay."""
    table = bundled_table(name, device)
    if table.digest != digest:
        raise user_error("pickled_other_table")
    return table.with_tokeniser(tokeniser)


def read_table(folder: Path, name: str, device: torch.device) -> WordTable:
    """Read `vocabulary.safetensors` and `<name>.safetensors`: int8 vectors with one scale for each row."""
    try:
        files = [(folder / f"{stem}.safetensors").read_bytes() for stem in ("vocabulary", name)]
        vocabulary, stored = map(load, files)
        forms = unpack_words(vocabulary["words"])
        vectors = dequantise(stored["vectors"], stored["scales"])
        if len(forms) != len(vectors) or not math.isfinite(vectors.sum()):
            raise ValueError("the vectors do not match the vocabulary")
        digest = hashlib.sha256(b"".join(files)).hexdigest()
        return WordTable(forms, vectors, vocabulary["probability"], vocabulary["idf"], digest).to(device)
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise user_error("table_damaged", name=name, reason=first_line(error)) from error
