"""What `explain` and `explain_pair` return. Each result draws itself in a notebook, and prints briefly elsewhere."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sentemb_core.layers.sequence import Block, ExplanationKind, Style
from sentemb_core.layers.similarity import Floats
from sentemb_core.messages import Message, first_few, number
from sentemb_core.models.explaining.notebook import heatmap_html, paragraph, words_html, words_line
from sentemb_core.models.explaining.tints import TintedToken, tinted_tokens
from sentemb_core.text.tokens import Token


@dataclass(frozen=True, eq=False)
class View:
    """A labelled array from the forward pass. `numpy.asarray(view)` gives its values.

    Attributes:
        values: The numbers, as a float32 array with two dimensions.
        rows: A label for each row. The rows are the tokens, except in a hash's grid of bits.
        columns: A label for each column.
        style: What kind of numbers they are, such as "signed" or "attention".
        title: A message that names the array.
        marks: For max pooling and its kin, a Boolean array of the cells that were selected. Otherwise None.
        shape: The shape of `values`.

    Example:
        >>> import sentemb_core as se
        >>> view = se.load("max").explain("I enjoy tea.").views["max"]
        >>> view.rows, view.shape
        (['I', 'enjoy', 'tea'], (3, 128))
    """

    values: Floats
    rows: list[str]
    columns: list[str]
    style: Style
    title: Message
    marks: NDArray[np.bool_] | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return f"View({str(self.title)!r}, shape={self.shape})"

    def _repr_html_(self) -> str:
        title = Message("notebook.attention", title=self.title) if self.style == "attention" else self.title
        return paragraph(title, is_bold=True) + heatmap_html(self.values, self.rows, self.columns, self.marks)


@dataclass(frozen=True, eq=False)
class PoolingRecord:
    """What the pooling did with one sentence, for the pages to draw."""

    blocks: list[Block[NDArray[Any]]]
    part: str  # the pooling's name
    mask: NDArray[np.bool_]  # (T,), false at the tokens that have no vector
    of_states: bool = False  # whether an encoder has mixed other words into each token's vector
    later_parts: tuple[str, ...] = ()  # the names of the parts that turn the blocks' results into the sentence vector


@dataclass(frozen=True, eq=False)
class Explanation:
    """How one sentence became a vector, as `Method.explain` returns it.

    Attributes:
        tokens: The sentence's tokens, each a `Token`.
        weights: One number for each token.
        kind: What the weights are: "weights", "selection", "attention" or "leave-one-out".
        views: Arrays from the same forward pass by name, each a `View`.
        meaning: A message that says in words what the weights are.
        cut_at: The offset in the sentence at which the method stopped reading, or None if it read everything.
        pooling: The numbers that the app draws of the pooling, or None. It is for this package, and may change.

    Example:
        >>> import sentemb_core as se
        >>> explanation = se.load("max").explain("I enjoy tea.")
        >>> explanation.kind, len(explanation.weights), list(explanation.views)
        ('selection', 3, ['max'])
    """

    tokens: list[Token]
    weights: Floats
    kind: ExplanationKind
    views: dict[str, View]
    meaning: Message
    cut_at: int | None = None
    pooling: PoolingRecord | None = None

    def __repr__(self) -> str:
        views = first_few(list(map(repr, self.views)), 3)
        head = f"Explanation(kind={self.kind!r}, tokens={len(self.tokens)}, views=[{views}])"
        words = words_line(tinted_tokens(self.tokens, self.weights, self.kind))
        return "\n  ".join(filter(None, [head, words, *map(str, self._notes())]))

    def _repr_html_(self) -> str:
        """Only the first view is drawn, because a transformer has one for every head. Each can draw itself."""
        words = words_html(tinted_tokens(self.tokens, self.weights, self.kind))
        heatmap = next(iter(self.views.values()))._repr_html_() if self.views else ""
        return words + "".join(map(paragraph, self._notes())) + heatmap

    def _notes(self) -> list[Message]:
        return [self.meaning] if self.cut_at is None else [self.meaning, Message("notebook.cut", count=self.cut_at)]


@dataclass(frozen=True, eq=False)
class PairExplanation:
    """Why two sentences got their score, as `Method.explain_pair` returns it.

    Attributes:
        score: The similarity of the two sentences.
        exact: Whether the score could be split exactly over pairs of tokens.
        tokens_a: The tokens of the first sentence.
        tokens_b: The tokens of the second sentence.
        weights_a: If exact, the row sums of `matrix`. Otherwise, how far the score drops without each token's word.
        weights_b: The same for the second sentence, with the column sums.
        matrix: Each pair of tokens' part of the score, with a row for each of `tokens_a`. It is None if not exact.
        remainder: The part of the score that belongs to no pair of tokens. It is 0 if not exact.

    Example:
        >>> import sentemb_core as se
        >>> pair = se.load("sif").explain_pair("I enjoy tea.", "I enjoy coffee.")
        >>> print(pair.exact, f"{pair.score:.2f} = {pair.matrix.sum() + pair.remainder:.2f}")
        True 0.77 = 0.77
    """

    score: float
    exact: bool
    tokens_a: list[Token]
    tokens_b: list[Token]
    weights_a: Floats
    weights_b: Floats
    matrix: Floats | None
    remainder: float

    def __repr__(self) -> str:
        head = f"PairExplanation(score={self.score:z.3f}, exact={self.exact})"
        return "\n  ".join(filter(None, [head, *map(words_line, self._sides()), str(self._meaning())]))

    def _repr_html_(self) -> str:
        score, cells, remainder = (number(value, 3) for value in (self.score, self.weights_a.sum(), self.remainder))
        parts = [paragraph(Message("notebook.score", score=score)), *map(words_html, self._sides())]
        parts.append(paragraph(self._meaning()))
        if self.matrix is not None and self.matrix.size:
            rows, columns = ([token.text for token in tokens] for tokens in (self.tokens_a, self.tokens_b))
            key = "pair.sum" if remainder == number(0, 3) else "pair.sum_with_remainder"
            total = Message(key, cells=cells, remainder=remainder, score=score)
            parts += [paragraph(Message("notebook.cells", total=total)), heatmap_html(self.matrix, rows, columns)]
        return "".join(parts)

    def _sides(self) -> list[list[TintedToken]]:
        """A word's part of the score is as small as a leave-one-out change, so both are written in the same way."""
        sides = (self.tokens_a, self.weights_a), (self.tokens_b, self.weights_b)
        return [tinted_tokens(tokens, weights, "leave-one-out") for tokens, weights in sides]

    def _meaning(self) -> Message:
        if not (self.tokens_a and self.tokens_b):
            return Message("pair.no_words")
        return Message("notebook.sums" if self.exact else "pair.not_exact")


def numbered(count: int) -> list[str]:
    """Return the labels "1", "2" and so on, for rows or columns that have no names."""
    return [str(number) for number in range(1, count + 1)]
