"""`BlackBox`, the base class of the methods whose inner steps cannot be seen."""

from abc import abstractmethod
from typing import Self

import numpy as np

from sentemb_core.layers.part import State
from sentemb_core.layers.similarity import Floats
from sentemb_core.layers.sources.base import Reading
from sentemb_core.messages import Message
from sentemb_core.models.explaining.explanation import Explanation
from sentemb_core.models.readers import PromptedMethod
from sentemb_core.text.tokeniser import tokenise
from sentemb_core.text.tokens import is_blank


class BlackBox(PromptedMethod):
    """Turns whole texts into vectors. It is explained by encoding the text again without each of its words."""

    @property
    @abstractmethod
    def width(self) -> int | None:
        """The number of dimensions, or None until the first vector has been made."""

    @abstractmethod
    def content_digest(self) -> str | None:
        """A digest of all that decides its vectors, or None if that cannot be known."""

    @abstractmethod
    def _vectors(self, texts: list[str]) -> Floats:
        """One row for each of the texts, which are distinct. There is at least one."""

    def _is_empty(self, text: str) -> bool:
        """Whether the text gets a vector of zeros, and is never passed to `_vectors`."""
        return is_blank(text)

    def read(self, sentence: str) -> Reading:
        return Reading(tokenise(sentence))

    def doubtful_rows(self, sentences: object) -> list[int]:
        return []

    def dependencies(self) -> dict[str, str | int]:
        return {}

    def state(self) -> State:
        return {}

    def restore(self, state: State) -> None:
        pass

    def _fit(self, corpus: list[str]) -> Self:
        return self

    def _encode(self, sentences: list[str]) -> Floats:
        texts = [text for text in dict.fromkeys(sentences) if not self._is_empty(text)]
        if not texts:
            width = self.width or (self._vectors(["a"]).shape[1] if sentences else 0)
            return np.zeros((len(sentences), width), np.float32)
        vectors, rows = self._vectors(texts), {text: row for row, text in enumerate(texts)}
        if len(texts) == len(sentences):
            return vectors
        return np.vstack([vectors, np.zeros_like(vectors[:1])])[[rows.get(text, -1) for text in sentences]]

    def _explain(self, sentence: str, reading: Reading) -> Explanation:
        if not reading.tokens:
            return Explanation([], np.zeros(0, np.float32), "leave-one-out", {}, Message("meaning.none"))
        return self._explain_by_leaving_out(sentence, reading)
