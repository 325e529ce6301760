"""The colour behind each token of an explanation and the number under it, on the pages and in notebooks."""

from typing import NamedTuple

from sentemb_core.layers.sequence import ExplanationKind
from sentemb_core.layers.similarity import Floats
from sentemb_core.messages import Message, number
from sentemb_core.models.explaining.colours import BLUE, ORANGE
from sentemb_core.text.tokens import Token

_DEEPEST_TINT = 0.6  # text of either theme stays readable on it


class TintedToken(NamedTuple):
    token: Token
    tint: str  # a translucent colour, as CSS writes it
    caption: str  # its weight

    @property
    def marks(self) -> list[str]:
        """The ways in which it differs from an ordinary known word."""
        token = self.token
        marks = {"special": token.special, "unknown": token.unread, "pieces": token.pieces, "piece": token.continues}
        return [name for name, is_on in marks.items() if is_on]

    def tip(self, language: str) -> str:
        """Explain its marks."""
        pieces = "·".join(self.token.pieces)
        return " ".join(Message(f"token.{name}", pieces=pieces).render(language) for name in self.marks)


def tinted_tokens(
    tokens: list[Token], weights: Floats, kind: ExplanationKind, emphases: Floats | None = None
) -> list[TintedToken]:
    """A tint is orange for a negative weight and otherwise blue. Its depth follows `emphases`, or else the weights."""
    rows = list(zip(tokens, weights.tolist(), (weights if emphases is None else emphases).tolist(), strict=True))
    # Special tokens such as [CLS] often draw most of the attention, and would leave every word pale.
    largest = max((abs(emphasis) for token, _, emphasis in rows if not token.special), default=0) or 1
    decimals = 3 if kind == "leave-one-out" else 2  # one word seldom moves a score by much
    tinted = []
    for token, weight, emphasis in rows:
        tint = f"rgba({ORANGE if weight < 0 else BLUE}, {_DEEPEST_TINT * min(1, abs(emphasis) / largest):.2f})"
        caption = f"{number(100 * weight, 0)}%" if kind == "selection" else number(weight, decimals)
        tinted.append(TintedToken(token, tint, "?" if token.unread and not weight else caption))
    return tinted
