"""Turns English sentences into rough Chinese, word by word. The result keeps the English sentence's target.

There is far less Chinese than English in the public text, and none of some kinds, such as descriptions of pictures.
"""

import random
from collections.abc import Iterable

import torch
from torch.nn.functional import normalize

from sentemb_core.layers.sources.word_table import WordTable
from sentemb_core.text.tokens import is_chinese
from sentemb_core.training.data.examples import Sentence

_CANDIDATES = 6
_LOWEST_COSINE = 0.55  # a word without a nearer Chinese one stays in English, as many names do in Chinese text
_TEMPERATURE = 0.02
_ONE, _BE = ("一个", "一个", "一名", "一只", "一位", "一", "", ""), ("是", "", "", "")
_ONGOING = ("在", "正在", "")
# Nearness in the table says little about function words. "" leaves the word out.
_FUNCTION_WORDS = {
    **dict.fromkeys(("a", "an"), _ONE),
    **dict.fromkeys(("is", "are", "was", "were", "am", "be"), _BE),
    **dict.fromkeys(("do", "does", "did", "been", "it's"), ("",)),
    **dict.fromkeys(("not", "don't", "doesn't", "isn't", "aren't", "didn't"), ("不", "不", "没有", "没")),
    **dict.fromkeys(("in", "on", "at"), ("在", "在", "")),
    "the": ("", "", "", "", "", "", "这个", "那个"),
    "of": ("的", ""),
    "to": ("", "", "到", "向", "去"),
    "and": ("和", "和", "并", ""),
    "with": ("和", "与", "用", "带着", ""),
    "for": ("为", "", "的"),
    "that": ("", "那", "的"),
}
_AFTER_PLACE = {"in": ("里", "中"), "on": ("上",), "at": ("",)}


class Glossary:
    """Holds, for each English word of `forms`, the Chinese words that lie nearest to it in the table."""

    def __init__(self, table: WordTable, forms: Iterable[str]) -> None:
        rows = table.lexicon.rows
        chinese = [form for form in rows if is_chinese(form)]
        english = sorted({form for form in forms if form in rows and form[0].isalpha() and not is_chinese(form)})
        vectors = normalize(normalize(table.vectors.unflatten(1, (2, -1)), dim=2).flatten(1))  # both tables count alike
        chinese_rows = [rows[form] for form in chinese]
        candidates, frequency = vectors[chinese_rows], table.probability[chinese_rows].clamp(min=1e-9)
        nearest = [
            (block @ candidates.T).topk(_CANDIDATES) for block in vectors[[rows[f] for f in english]].split(2048)
        ]
        cosines, numbers = (torch.cat(part) for part in zip(*nearest, strict=True))
        chances = (cosines / _TEMPERATURE + 0.5 * frequency[numbers].log()).softmax(1)
        self._choices = {
            form: ([chinese[number] for number in near], chance)
            for form, near, chance, best in zip(english, numbers.tolist(), chances.tolist(), cosines[:, 0], strict=True)
            if best >= _LOWEST_COSINE
        }

    def sometimes_gloss(self, sentence: Sentence, share: float, chance: random.Random) -> Sentence:
        """Gloss this share of the English sentences, and leave all others as they are."""
        is_chosen = chance.random() < share and not any(map(is_chinese, sentence))
        return self.gloss(sentence, chance) if is_chosen else sentence

    def gloss(self, sentence: Sentence, chance: random.Random) -> Sentence:
        forms, glossed = _in_chinese_order(sentence, chance), []
        for form, following in zip(forms, [*forms[1:], ""], strict=True):
            if _FUNCTION_WORDS.get(form) is _BE and following.endswith("ing"):
                glossed.append(chance.choice(_ONGOING))
            elif form in _FUNCTION_WORDS:
                glossed.append(chance.choice(_FUNCTION_WORDS[form]))
            else:
                glossed.append(chance.choices(*self._choices[form])[0] if form in self._choices else form)
                glossed.append(chance.choice(("的", "的", "了", "着")) if chance.random() < 0.12 else "")
        return tuple(filter(None, glossed)) or sentence


def _in_chinese_order(sentence: Sentence, chance: random.Random) -> list[str]:
    """Chinese names the place before the action: "men sing in a park" becomes "men in a park 里 sing"."""
    action = next((at for at, form in enumerate(sentence) if at and form.endswith("ing")), len(sentence))
    place = max((at for at, form in enumerate(sentence) if form in _AFTER_PLACE), default=0)
    if place <= action or len(sentence) - place > 5:
        return list(sentence)
    ending = chance.choice(_AFTER_PLACE[sentence[place]])
    return [*sentence[:action], *sentence[place:], ending, *sentence[action:place]]
