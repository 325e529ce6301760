"""Makes new sentences from real ones, so that the teacher can be asked about words that the public text lacks."""

import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate

import torch
from torch.nn.functional import normalize

from sentemb_core.layers.sources.word_table import WordTable
from sentemb_core.text.tokeniser import tokenise, words
from sentemb_core.text.tokens import is_chinese
from sentemb_core.training.data.corpora import sentence_key
from sentemb_core.training.pocket.texts import PublicText

_MADE_UP_FOR_EACH_REAL = {"en": 1.0, "zh": 0.8}
_COMMON = 4e-4  # a word at least this frequent is taken for a function word
_NEIGHBOURS = 40
_LONGEST_SPAN = 16  # words; the teacher's time grows with the length, and short texts say more about each word
_NEGATIONS = (  # the first rule that matches is applied
    (re.compile(r" not\b| never\b|不|没(?=有)"), ""),
    (re.compile(r"\b(is|are|was|were|can|will|has|have|did|does|should|would|could)\b(?!')"), r"\1 not"),
    (re.compile(r"(是|会|能|喜欢|想|需要|应该|知道|在)"), r"不\1"),
    (re.compile("有"), "没有"),
    (re.compile("很"), "不"),
)


class Variations:
    """Cuts spans from the sentences of one language, swaps their words, drops function words, and negates them.

    `spell` gives a new word's spelling for the teacher, which reads "Syria" better than "syria".
    """

    def __init__(self, table: WordTable, sentences: Sequence[str], spell: Callable[[str], str], seed: int) -> None:
        self._sentences, self._spell, self._random = sentences, spell, random.Random(seed)
        counts = Counter(form for sentence in sentences for form in words(sentence))
        in_chinese = is_chinese(counts.most_common(1)[0][0])
        frequency = dict(zip(table.lexicon.rows, table.probability.tolist(), strict=False))
        self._common = {form for form in counts if frequency.get(form, 0) >= _COMMON}
        self._forms = [form for form in frequency if is_chinese(form) == in_chinese and frequency[form] < _COMMON]
        self._number_of = {form: number for number, form in enumerate(self._forms)}
        # A word is drawn more often the rarer it is in these sentences than in the language at large.
        total = counts.total()
        self._weights = [(total * frequency[form] / (1 + counts[form])) ** 0.5 + 1e-6 for form in self._forms]
        self._running_weights = list(accumulate(self._weights))
        vectors = normalize(table.vectors[[table.lexicon.rows[form] for form in self._forms]])
        nearest = [(block @ vectors.T).topk(_NEIGHBOURS + 1).indices[:, 1:] for block in vectors.split(2048)]
        self._neighbours = torch.cat(nearest)

    def make(self) -> str:
        """Return one new text. Now and then it is the same as a real one, or has no word."""
        draw = self._random.random
        text = self._span(self._random.choice(self._sentences))
        swap_chance, is_headline = self._random.choice((0, 0.2, 0.35, 0.35, 0.6)), draw() < 0.15
        for token in reversed(tokenise(text)):
            new = token.text
            if token.form in self._common:
                new = "" if is_headline and draw() < 0.7 else new
            elif draw() < swap_chance:
                new = self._spell(self._substitute(token.form))
            text = text[: token.start] + new + text[token.end :]
        return " ".join((negated(text) if draw() < 0.12 else text).split())

    def _span(self, sentence: str) -> str:
        tokens = tokenise(sentence)
        if len(tokens) <= _LONGEST_SPAN:
            return sentence
        length = self._random.randint(3, _LONGEST_SPAN)
        start = self._random.choice((0, self._random.randint(0, len(tokens) - length)))
        return sentence[tokens[start].start : tokens[start + length - 1].end]

    def _substitute(self, form: str) -> str:
        """Mostly a word of similar meaning, which keeps the sentence plausible, and otherwise any word."""
        if form not in self._number_of or self._random.random() < 0.3:
            return self._random.choices(self._forms, cum_weights=self._running_weights)[0]
        near = self._neighbours[self._number_of[form]].tolist()
        return self._forms[self._random.choices(near, [self._weights[number] for number in near])[0]]


def made_up_sentences(
    text: PublicText, language: str, table: WordTable, spell: Callable[[str], str], seed: int
) -> list[str]:
    """Return variations of the real sentences. None equals a real or a held-out sentence."""
    real = text.sentences[language]
    variations = Variations(table, real, spell, seed)
    seen, made = {"", *text.held_out, *map(sentence_key, real)}, list[str]()
    while len(made) < _MADE_UP_FOR_EACH_REAL[language] * len(real):
        if (key := sentence_key(sentence := variations.make())) not in seen:
            seen.add(key)
            made.append(sentence)
    return made


def negated(text: str) -> str:
    """Remove the first negation, or else add one. The teacher judges the result, so it need not be grammatical."""
    for pattern, replacement in _NEGATIONS:
        if pattern.search(text):
            return pattern.sub(replacement, text, count=1)
    return text
