"""Makes English examples of which changes of word order change the meaning. The teacher is often wrong about that."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from sentemb_core.training.data.examples import Sentence

_DETERMINERS = {"a", "an", "the", "his", "her", "my", "your", "their", "our", "this", "two", "some"}
_PREPOSITIONS = {"in", "on", "at", "from", "to", "into", "near", "with", "for", "after", "before", "during", "under"}
_LINKS = ("and", "and", "and", "but", "while")
_AFTER_A_NOUN = {*_DETERMINERS, *_PREPOSITIONS, *_LINKS, "is", "are", "was", "were", "has", "have", "will", "of", ""}
_LONGEST_CLAUSE, _LONGEST_PHRASE = 7, 4  # words


class Reordering(NamedTuple):
    """Three orders of the same words."""

    sentence: Sentence
    same: Sentence  # a clause or a phrase has moved
    different: Sentence  # two nouns have changed places


class Reorderings:
    """Puts examples together from short sentences, and from the phrases that end longer ones, such as "in the park"."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._clauses = [each for each in sentences if 3 <= len(each) <= _LONGEST_CLAUSE and _nouns(each)]
        self._with_two_nouns = [each for each in self._clauses if len({each[at] for at in _nouns(each)}) > 1]
        self._with_subject = [each for each in self._clauses if len(each) > 3 and _nouns(each)[0] == 1]
        endings = (each[-length:] for each in sentences for length in range(2, _LONGEST_PHRASE + 1))
        self._phrases = [each for each in endings if each[0] in _PREPOSITIONS and _PREPOSITIONS.isdisjoint(each[1:])]

    def make(self, chance: random.Random) -> Reordering:
        kinds = (
            self._clause_and_phrase,
            self._clause_and_phrase,
            self._two_clauses,
            self._two_clauses,
            self._two_phrases,
        )
        while len(set(made := chance.choice(kinds)(chance))) < 3:
            continue
        return made if chance.random() < 0.6 else Reordering(made.same, made.sentence, made.different)

    def _clause_and_phrase(self, chance: random.Random) -> Reordering:
        clause, phrase = chance.choice(self._with_two_nouns), chance.choice(self._phrases)
        return Reordering(clause + phrase, phrase + clause, _swapped(clause + phrase, *_nouns(clause)[:2]))

    def _two_clauses(self, chance: random.Random) -> Reordering:
        (first, second), link = chance.sample(self._with_subject, 2), (chance.choice(_LINKS),)
        places = (1, len(first) + 2) if chance.random() < 0.75 else (len(first) - 1, -1)  # the subjects, or the ends
        return Reordering(first + link + second, second + link + first, _swapped(first + link + second, *places))

    def _two_phrases(self, chance: random.Random) -> Reordering:
        clause, (first, second) = chance.choice(self._clauses)[:4], chance.sample(self._phrases, 2)
        sentence = clause + first + second
        different = sentence if first[0] == second[0] else clause + first[:1] + second[1:] + second[:1] + first[1:]
        return Reordering(sentence, clause + second + first, different)


def _nouns(sentence: Sentence) -> list[int]:
    """Guess where the nouns are: after a determiner, or one word further if the noun phrase plainly ends there."""
    padded, found = (*sentence, "", "", ""), []
    for at, form in enumerate(sentence):
        if form in _DETERMINERS and padded[at + 1] not in _AFTER_A_NOUN:
            has_adjective = padded[at + 2] not in _AFTER_A_NOUN and padded[at + 3] in _AFTER_A_NOUN - _DETERMINERS
            is_verb = padded[at + 2].endswith(("s", "ed", "ing"))
            found.append(at + 2 if has_adjective and not is_verb else at + 1)
    return found


def _swapped(sentence: Sentence, first: int, second: int) -> Sentence:
    forms = list(sentence)
    forms[first], forms[second] = forms[second], forms[first]
    return tuple(forms)
