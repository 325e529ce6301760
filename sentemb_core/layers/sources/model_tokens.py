"""Splits text as a pretrained model does, and finds where each piece stands in the text."""

import re
import sys
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from torch import nn

from sentemb_core.layers.sources.base import Reading
from sentemb_core.layers.sources.model_library import LibraryModel
from sentemb_core.text.fast.spacing import batches
from sentemb_core.text.tokens import Token, has_content, is_chinese

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_DEFAULT_MAX_TOKENS = 512  # for a transformer whose files set no limit, such as T5
_NO_LIMIT = 10**9  # transformers writes a far larger number where it knows none


class _Piece(NamedTuple):
    unit: int
    form: str
    span: tuple[int, int] | None  # in the prompt and the text together; None for a marker such as [CLS]


def encodable(text: str) -> str:
    """Replace the lone surrogates, which no tokeniser or server accepts. The text keeps its length."""
    return _LONE_SURROGATE.sub("\ufffd", text)


class ModelTokeniser:
    """Calls the model's tokeniser directly, which is fastest: the prompt and the text, cut to length, with markers.

    Attributes:
        max_tokens: The most tokens that the model reads, markers included.
    """

    def __init__(self, model: LibraryModel) -> None:
        self._model, self._pieces, first = model, model.pieces, model.network[0]
        self._has_markers = hasattr(first, "auto_model")
        if self._has_markers:
            self.max_tokens, self._unknown = _length_limit(first), first.tokenizer.unk_token_id
            self._table_rows: int = first.auto_model.get_input_embeddings().weight.shape[0]
        else:
            self.max_tokens = (self._pieces.truncation or {}).get("max_length", sys.maxsize)
            self._unknown = self._pieces.token_to_id(getattr(self._pieces.model, "unk_token", None) or "[UNK]")
            self._table_rows = first.embedding.num_embeddings
            if self._pieces.truncation:  # the library leaves the cutting to the original
                self._pieces = type(self._pieces).from_str(self._pieces.to_str())
                self._pieces.no_truncation()
        self._outgrows_table = self._pieces.get_vocab_size() > self._table_rows
        if self._table_rows < 0.9 * self._pieces.get_vocab_size(with_added_tokens=False):
            raise ValueError(f"it has vectors for only {self._table_rows:,} of its tokens")
        self._room = self.max_tokens - self._has_markers * self._pieces.num_special_tokens_to_add(False)

    def units(self, sentences: Sequence[str], prompt: str) -> list[list[int]]:
        """Each sentence's ids, or none if it has no words."""
        units = []
        for batch in batches(sentences):
            found = zip(batch, self._ids(batch, prompt), strict=True)
            units += [self._within_table(ids) if has_content(text) else [] for text, ids in found]
        return units

    def read(self, sentence: str, prompt: str) -> Reading:
        if not has_content(sentence):
            return Reading([])
        pieces, was_cut = self._split(sentence, prompt)
        tokens: list[Token] = []
        position = 0
        for unit, form, span in pieces:
            start, end = (max(span[0] - len(prompt), 0), span[1] - len(prompt)) if span else (0, 0)
            start += len(sentence[start:end]) - len(sentence[start:end].lstrip()) if end > start else 0
            # SentencePiece's lone word mark stands for a space, not for the character whose offsets it is given.
            if end <= start or form == "\u2581":
                tokens.append(Token(form, position, position, form, special=True))
                continue
            boundary = sentence[start - 1 : start + 1] if 0 < start == position else ""
            continues = boundary.isalnum() and not is_chinese(boundary)
            is_known = unit != self._unknown and unit < self._table_rows
            tokens.append(Token(sentence[start:end], start, end, form, is_known, continues=continues))
            position = end
        return Reading(tokens, position if was_cut else None)

    def cut_rows(self, sentences: Sequence[str], prompt: str) -> list[int]:
        """Only long texts are tokenised. A piece has at least one byte, except for the mark that may open a text."""
        sizes = (len(unicodedata.normalize("NFKD", encodable(prompt + text)).encode()) for text in sentences)
        long = [row for row, size in enumerate(sizes) if size >= self._room]
        counts = (
            len(whole) for batch in batches(sentences[row] for row in long) for whole in self._uncut(batch, prompt)
        )
        cut = (row for row, count in zip(long, counts, strict=True) if count > self.max_tokens)
        return [row for row in cut if has_content(sentences[row])]

    def prompt_length(self, prompt: str) -> int:
        """How many tokens a pooling skips if it leaves the prompt out, as the library counts them."""
        with self._model.calling_library():
            found = self._model.network.preprocess(self._model.as_text(["a"]), encodable(prompt))
        return int(found.get("prompt_length") or 0)

    def _ids(self, texts: Sequence[str], prompt: str) -> list[list[int]]:
        return [
            whole.ids if len(whole) <= self.max_tokens else self._cut(text, prompt)[0].ids
            for text, whole in zip(texts, self._uncut(texts, prompt), strict=True)
        ]

    def _split(self, sentence: str, prompt: str) -> tuple[list[_Piece], bool]:
        """Return the pieces with their markers, and whether the end was cut off."""
        found, offsets, was_cut = self._cut(sentence, prompt)
        of_text = iter(offsets)
        spans = (None if is_marker else next(of_text) for is_marker in found.special_tokens_mask)
        return list(map(_Piece, found.ids, found.tokens, spans)), was_cut

    def _uncut(self, texts: Sequence[str], prompt: str) -> list[Any]:
        inputs = [encodable(prompt + text) for text in texts]
        with self._model.tokeniser_lock:
            return list(self._pieces.encode_batch_fast(inputs, add_special_tokens=self._has_markers))

    def _cut(self, sentence: str, prompt: str) -> tuple[Any, list[tuple[int, int]], bool]:
        """Return the pieces with their markers, the offsets of those that are no markers, and whether any were cut.

        The offsets are taken before the markers are added, which would trim a byte-level tokeniser's a second time.
        """
        with self._model.tokeniser_lock:
            found = self._pieces.encode(encodable(prompt + sentence), add_special_tokens=False)
            if was_cut := len(found) > self._room:
                found.truncate(self._room)
            return self._pieces.post_process(found) if self._has_markers else found, found.offsets, was_cut

    def _within_table(self, ids: list[int]) -> list[int]:
        """A tokeniser may know a few more tokens than the model does, such as Gemma 3's marker for an image."""
        return (
            [unit if unit < self._table_rows else self._unknown or 0 for unit in ids] if self._outgrows_table else ids
        )


class LibraryTokeniser(ModelTokeniser):
    """Lets the library make the ids, for a model that has a chat template or other settings for its input."""

    def cut_rows(self, sentences: Sequence[str], prompt: str) -> list[int]:
        """A text that was cut has exactly as many ids as a far longer one."""
        limit = len(self._ids(["a " * min(self.max_tokens, 50_000)], prompt)[0])
        full = (row for row, ids in enumerate(self.units(sentences, prompt)) if len(ids) >= limit)
        return [row for row in full if self._split(sentences[row], prompt)[1]]

    def _ids(self, texts: Sequence[str], prompt: str) -> list[list[int]]:
        ids = []
        with self._model.calling_library():
            for text in self._model.as_text(list(map(encodable, texts))):  # one at a time, so that none is padded
                found = self._model.network.preprocess([text], encodable(prompt))
                ids.append(found["input_ids"][found["attention_mask"].bool()].tolist())
        return ids

    def _split(self, sentence: str, prompt: str) -> tuple[list[_Piece], bool]:
        """The library gives no offsets, so its ids are matched with those of the bare text. The rest are markers."""
        (ids,) = self._ids([sentence], prompt)
        with self._model.tokeniser_lock:
            bare = self._pieces.encode(encodable(prompt + sentence), add_special_tokens=False)
        offsets = bare.offsets
        first = sum(end <= len(prompt) for _, end in offsets)  # a template may set the prompt apart from the text
        matcher = SequenceMatcher(None, ids, bare.ids[first : first + len(ids)], autojunk=False)
        start, skipped, size = matcher.find_longest_match()
        spans = dict(enumerate(offsets[first + skipped : first + skipped + size], start))
        pieces = [_Piece(unit, self._pieces.id_to_token(unit) or "?", spans.get(n)) for n, unit in enumerate(ids)]
        is_short = max((end for _, end in spans.values()), default=0) < max((end for _, end in offsets), default=0)
        return pieces, is_short and len(self._ids([f"{sentence} a a a"], prompt)[0]) == len(ids)


def reads_past_positions(step: Any) -> bool:
    """Whether the library reads more tokens than the model has positions. It can if the model has no table of them."""
    tables = (name for name, part in step.auto_model.named_modules() if isinstance(part, nn.Embedding))
    has_table = any("position" in name or name.endswith("wpe") for name in tables)
    return not has_table and _length_limit(step) < step.max_seq_length < _NO_LIMIT


def _length_limit(step: Any) -> int:
    """Return the most tokens to read: the length that the library reads, capped by the model's number of positions."""
    wanted, model = step.max_seq_length, step.auto_model
    positions = getattr(model.config, "max_position_embeddings", None) or -1
    positions = positions if positions > 0 else wanted if wanted < _NO_LIMIT else _DEFAULT_MAX_TOKENS
    # RoBERTa's family starts counting positions after the padding id.
    table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    reserved = getattr(table, "padding_idx", None)
    return int(min(wanted, positions if reserved is None else positions - reserved - 1))
