"""A method that calls a user's Python function."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from sentemb_core.errors import first_line, user_error
from sentemb_core.files.vector_arrays import checked_vectors
from sentemb_core.layers.part import State
from sentemb_core.layers.similarity import Floats
from sentemb_core.models.black_boxes.base import BlackBox
from sentemb_core.models.recipe import black_box
from sentemb_core.runtime.devices import CPU


@dataclass
class _Function:
    """What the copies of one method share."""

    call: Callable[[list[str]], Any]
    width: int | None = None
    token: str = field(default_factory=lambda: uuid.uuid4().hex)  # nothing else says whether two functions are alike


class FunctionMethod(BlackBox):
    runs_here = False  # the function may call a service that charges for each text

    def __init__(self, name: str, function: Callable[[list[str]], Any]) -> None:
        super().__init__(name, black_box("function"), CPU)
        self._function = _Function(function)

    @property
    def width(self) -> int | None:
        return self._function.width

    def content_digest(self) -> str:
        return self._function.token

    def state(self) -> State:
        raise user_error("function.not_saved", method=self.id)

    def _vectors(self, texts: list[str]) -> Floats:
        try:
            answer = self._function.call(list(texts))
        except Exception as error:
            raise user_error(
                "function.failed", method=self.id, kind=type(error).__name__, reason=first_line(error)
            ) from error
        vectors = checked_vectors(answer, len(texts), self.id).copy()  # the function may use its array again
        if self.width not in (None, vectors.shape[1]):
            raise user_error("function.width", method=self.id, found=vectors.shape[1], earlier=self.width)
        self._function.width = vectors.shape[1]
        return vectors
