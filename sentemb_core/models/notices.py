"""The warnings that a method has misread some text. The pages, the commands and Python all get them from here."""

from array import array
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from sentemb_core.layers.similarity import Vectors
from sentemb_core.messages import Message
from sentemb_core.models.sentence_checks import (
    SAME_SCORE,
    CheckedMethod,
    SentenceCheck,
    check,
    check_each,
    has_words,
    signs_of,
)
from sentemb_core.text.tokeniser import WHOLE_WORDS

SAMPLE_SIZE = 300  # sentences of a collection whose words are checked

_MOST_LISTED = 6  # sentence numbers, or pairs of them, in one warning
_EXAMPLE_CHARACTERS = 60


class TextChecker:
    """Checks `total` sentences under one method. They arrive in order, one batch at a time.

    Every cut and every zero vector is found. Looking at a sentence's words costs more than most methods' vectors do,
    so unknown words and other languages are looked for in an evenly spread sample.

    Attributes:
        cut_rows: The rows whose end the method did not read.
    """

    def __init__(self, method: CheckedMethod, total: int) -> None:
        self._method, self._total, self._seen = method, total, 0
        self._sample_rows = np.array(spread_rows(total, SAMPLE_SIZE), np.intp)
        self._sample: list[str] = []  # kept only if it is the whole collection
        self._checks: dict[int, SentenceCheck] = {}  # of the sample, without the rows that are sure to be well read
        self.cut_rows = array("q")
        self._first_cut: Message | None = None
        # The rows with a zero vector, by the key of the warning that gives the reason.
        self._zeros = {key: array("q") for key in ("note.no_words", "note.no_known_words", "note.zero_vector")}
        self._example = ""  # of a sentence without a known word

    def add(self, batch: Sequence[str], zeros: Sequence[int] | None = None, cuts: Sequence[int] | None = None) -> None:
        """Check the next sentences.

        Args:
            batch: The sentences.
            zeros: The positions in `batch` whose vector is zero. Without them, only those of the sample are found.
            cuts: The result of the method's `cut_rows`, if the caller has it.
        """
        method, start = self._method, self._seen
        self._seen += len(batch)
        first, last = self._sample_rows.searchsorted([start, self._seen])
        sampled = (self._sample_rows[first:last] - start).tolist()
        places = [sampled[row] for row in method.doubtful_rows([batch[place] for place in sampled])]
        checks = dict(zip(places, check_each(method, [batch[place] for place in places]), strict=True))
        self._checks.update((start + place, checked) for place, checked in checks.items())
        if self._total <= SAMPLE_SIZE:
            self._sample += batch
        if cuts is None:
            is_whole = len(checks) == len(batch)
            cuts = [place for place in places if checks[place].cut] if is_whole else method.cut_rows(batch)
        if cuts and not self.cut_rows:
            self._first_cut = (checks.get(cuts[0]) or check_each(method, [batch[cuts[0]]])[0]).cut
        self.cut_rows.extend(start + place for place in cuts)
        if zeros is None:
            zeros = zeros_among(method, batch, [p for p in places if checks[p].tokens == checks[p].unknown])
        for place, key in zip(zeros, _reasons_for_zeros(method, [batch[place] for place in zeros]), strict=True):
            self._zeros[key].append(start + place)
            if key == "note.no_known_words":
                self._example = self._example or batch[place][:_EXAMPLE_CHARACTERS]

    @property
    def unread_share(self) -> float:
        """The share of the sample that is in another language or full of unknown words, among the texts with tokens."""
        checks = self._checks.values()
        with_tokens = len(self._sample_rows) - sum(not checked.tokens for checked in checks)
        return sum(checked.misread for checked in checks) / max(1, with_tokens)

    def warnings(self, with_signs: bool = True) -> list[Message]:
        """The warnings for the sentences so far. They name sentences by their numbers from 1."""
        found = _misread_warnings(self._method, self._checks)
        if self._total > SAMPLE_SIZE:
            found = [Message("note.among_checked", count=SAMPLE_SIZE, warning=warning) for warning in found]
        found += _cut_warnings(self.cut_rows, self._first_cut)
        for key, rows in self._zeros.items():
            found += [Message(key, sentences=numbered(rows), example=self._example)] if rows else []
        return found + (sign_warnings(self._method, self._sample) if with_signs else [])


def check_all(method: CheckedMethod, sentences: Sequence[str], vectors: Vectors | None = None) -> TextChecker:
    """Check a collection that is in memory. With its `vectors`, every zero vector is found."""
    checker = TextChecker(method, len(sentences))
    checker.add(sentences, None if vectors is None else zero_rows(vectors))
    return checker


def warnings_for(method: CheckedMethod, checks: Sequence[SentenceCheck], zeros: Sequence[int] = ()) -> list[Message]:
    """The warnings at the head of a method's column, for typed sentences that have all been checked.

    `zeros` are the rows whose vector is zero. The page itself names the sentences that have no words.
    """
    cuts = [row for row, checked in enumerate(checks) if checked.cut]
    found = _misread_warnings(method, dict(enumerate(checks)))
    found += _cut_warnings(cuts, checks[cuts[0]].cut if cuts else None)
    if lost := [row for row in zeros if checks[row].tokens > checks[row].unknown]:
        found.append(Message("note.zero_vector", sentences=numbered(lost)))
    return found


def sign_warnings(method: CheckedMethod, sentences: Sequence[str]) -> list[Message]:
    """A warning if the method gives one vector to sentences that differ in their signs, as with "C++" and "C#"."""
    if len(sentences) < 2 or method.needs_fit or not signs_of(" ".join(sentences)):
        return []
    firsts: dict[tuple[str, ...], int] = {}
    pairs = [
        (first, row)
        for row, forms in enumerate(WHOLE_WORDS.words_of_each(sentences))
        if forms
        and (first := firsts.setdefault(tuple(forms), row)) != row
        and signs_of(sentences[first]) != signs_of(sentences[row])
    ][:_MOST_LISTED]
    pairs = [(a, b) for a, b in pairs if method.similarity([sentences[a]], [sentences[b]])[0, 0] >= SAME_SCORE]
    if not pairs:
        return []
    signs = list(dict.fromkeys(sign for pair in pairs for row in pair for sign in signs_of(sentences[row])))
    listed = ", ".join(f"{a + 1} = {b + 1}" for a, b in pairs)
    return [Message("note.ignored_signs", signs=" ".join(signs[:_MOST_LISTED]), pairs=listed)]


def unknown_warning(method: CheckedMethod, checks: Sequence[SentenceCheck], where: Message) -> Message:
    """Say what share of the tokens is unknown, and suggest a method that would read them."""
    share = sum(checked.unknown for checked in checks) / sum(checked.tokens for checked in checks)
    if method.id == "multilingual-minilm":
        better = "tfidf"
    elif method.recipe.model and all(checked.script_is_covered for checked in checks):
        better = "static-distilled"
    else:
        better = "multilingual-minilm"
    values = {"where": where, "share": share, "better": Message(f"method.{better}.name")}
    if any(checked.foreign for checked in checks):
        return Message("note.foreign", language=Message(f"language.{method.languages[0]}"), **values)
    return Message("note.unknown", **values)


def numbered(rows: Sequence[int]) -> Message:
    """Name sentences by their numbers from 1, as in "sentences 1, 3"."""
    numbers = ", ".join(str(row + 1) for row in rows[:_MOST_LISTED])
    if len(rows) > _MOST_LISTED:
        return Message("note.many_sentences", numbers=numbers, count=len(rows))
    return Message("note.sentences" if len(rows) > 1 else "note.sentence", numbers=numbers)


def spread_rows(total: int, count: int) -> list[int]:
    """Up to `count` row numbers, evenly spaced from the first row to the last."""
    if total <= count:
        return list(range(total))
    return list(np.linspace(0, total - 1, count).round().astype(int).tolist())


def zero_rows(vectors: Vectors) -> list[int]:
    """The rows whose vector is all zeros."""
    if not isinstance(vectors, np.ndarray):
        return list(np.flatnonzero(abs(vectors).sum(1) == 0).tolist())
    candidates = np.flatnonzero(vectors[:, :1] == 0)  # the first number rules out nearly every row
    return list(candidates[~vectors[candidates].any(1)].tolist())


def zeros_among(method: CheckedMethod, sentences: Sequence[str], candidates: Iterable[int]) -> list[int]:
    """Those of a few rows whose vector is zero. If the method gives no vector, those without a word that it knows."""
    rows = list(candidates)
    if not (texts := [sentences[row] for row in rows]):
        return []
    if method.has_vector and not method.needs_fit:
        return [rows[place] for place in zero_rows(method.encode(texts))]
    return [row for row, found in zip(rows, check_each(method, texts), strict=True) if found.tokens == found.unknown]


def _misread_warnings(method: CheckedMethod, checks: Mapping[int, SentenceCheck]) -> list[Message]:
    rows = [row for row, checked in checks.items() if checked.misread]
    return [unknown_warning(method, [checks[row] for row in rows], numbered(rows))] if rows else []


def _cut_warnings(rows: Sequence[int], first_place: Message | None) -> list[Message]:
    return [Message("note.cut", sentences=numbered(rows), number=rows[0] + 1, place=first_place)] if rows else []


def _reasons_for_zeros(method: CheckedMethod, sentences: Sequence[str]) -> list[str]:
    """For each of these sentences, whose vectors are zero, the key of the warning that says why."""
    if not sentences:
        return []
    if not method.recipe.counts_words:
        checks = check_each(method, sentences)
    elif method.recipe.adjustments and not method.needs_fit:  # LSA can lose a word that it knows
        checks = [check(method.languages, sentence, method.read(sentence)) for sentence in sentences]
    else:
        checks = [SentenceCheck(0)] * len(sentences)

    def reason(sentence: str, checked: SentenceCheck) -> str:
        if checked.tokens > checked.unknown:
            return "note.zero_vector"
        return "note.no_known_words" if checked.tokens or has_words(sentence) else "note.no_words"

    return list(map(reason, sentences, checks))
