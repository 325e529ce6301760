"""What a token is, and where words begin and end in English, Chinese and mixed text."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from sentemb_core.text.normalise import HAN_RUN

# Saved methods record this. Raise it whenever some text would split differently, and migrate or refuse older ones.
TOKENISER_VERSION = 1

_ALPHANUMERIC = r"[[\p{L}\p{N}]--\p{Han}]"
_RUN = rf"{_ALPHANUMERIC}[[\p{{L}}\p{{N}}\p{{M}}]--\p{{Han}}]*"
# An apostrophe joins letters (don't); a point or comma joins digits (3.14, 1,000).
_WORD = regex.compile(
    rf"(\p{{Han}}+)|{_RUN}(?:(?:(?<=\p{{L}})'(?=\p{{L}})|(?<=\d)[.,](?=\d)){_RUN})*",
    regex.VERSION1,
)
_CONTENT = regex.compile(r"[[\p{L}\p{N}\p{So}]--\p{Default_Ignorable_Code_Point}]", regex.VERSION1)
_NOT_BLANK = regex.compile(r"[^\s\p{Cc}\p{Default_Ignorable_Code_Point}]")


@dataclass(frozen=True, slots=True)
class Token:
    """A word, a model's piece of one, or a marker.

    `text` is `sentence[start:end]`, as typed; `form` is what the method looked up. A `special` marker such as
    [CLS] has an empty span. `known` says that the method has an entry for this very token. An unknown word lists the
    `pieces` it was built from, and has no vector if there are none. `continues` marks a model's piece that
    carries on the word before it.
    """

    text: str
    start: int
    end: int
    form: str
    known: bool = True
    special: bool = False
    pieces: tuple[str, ...] = ()
    continues: bool = False

    @property
    def unread(self) -> bool:
        """Nothing of this token's meaning reached the method."""
        return not self.known and not self.pieces


def is_blank(sentence: str) -> bool:
    return _NOT_BLANK.search(sentence) is None


def has_content(sentence: str) -> bool:
    """Whether there is anything but spaces and punctuation. Emoji count, as a pretrained model may know them."""
    return _CONTENT.search(sentence) is not None


def is_chinese(text: str) -> bool:
    return HAN_RUN.search(text) is not None


def chinese_words(text: str) -> list[str]:
    """Jieba's guesses at new words are off: they glue neighbours together, and pieces cover such words anyway."""
    import rjieba  # builds its dictionary, which English need not wait for

    return rjieba.cut(text, False)


def word_spans(text: str, start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """The words of a stretch of normalised text, each with its place in that text."""
    for match in _WORD.finditer(text, start, end):
        position = match.start()
        for form in chinese_words(match.group()) if match.group(1) else [match.group()]:
            yield form, position, position + len(form)
            position += len(form)
