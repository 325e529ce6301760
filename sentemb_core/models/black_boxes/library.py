"""A pretrained model that sentence-transformers runs as a whole, because our own steps cannot repeat what it does."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from sentemb_core.layers.part import State, prefixed
from sentemb_core.layers.similarity import Floats, to_numpy
from sentemb_core.layers.sources.base import Reading
from sentemb_core.layers.sources.model_library import LibraryModel, SearchRole, trial_run
from sentemb_core.layers.sources.model_tokens import encodable
from sentemb_core.models.black_boxes.base import BlackBox
from sentemb_core.models.model_steps import reads_by_role
from sentemb_core.models.readers import reader_of
from sentemb_core.models.recipe import Recipe
from sentemb_core.runtime.devices import Footprint
from sentemb_core.runtime.digest import digest
from sentemb_core.text.tokens import has_content


class LibraryMethod(BlackBox):
    """It serves, for example, a model with several poolings, or with different steps for queries and for documents."""

    def __init__(self, name: str, recipe: Recipe, model: LibraryModel) -> None:
        super().__init__(name, recipe, model.device)
        self.model, self.reads_context, self._batch_size = model, True, 32
        self._role: SearchRole = recipe.vectors.settings.get("role")
        self.take_prompts(model.default_prompt, model.search_prompts)
        self._width = self._probe()

    @property
    def width(self) -> int:
        return self._width

    def content_digest(self) -> str:
        return digest([self.model.content_digest, self.prompt, str(self._role)])

    def for_queries(self) -> Self:
        return super().for_queries()._in_role("query")

    def for_documents(self) -> Self:
        return super().for_documents()._in_role("document")

    def read(self, sentence: str) -> Reading:
        """Its words, up to where the model stops reading."""
        words, cut_at = super().read(sentence).tokens, self._cut_at(sentence)
        return Reading([word for word in words if cut_at is None or word.start < cut_at], cut_at)

    def cut_rows(self, sentences: Sequence[str]) -> list[int]:
        return [row for row, sentence in enumerate(sentences) if self._cut_at(sentence) is not None]

    def dependencies(self) -> dict[str, str | int]:
        return {"revision": self.model.revision}

    def state(self) -> State:
        return prefixed({"table": self.model.tuned})

    def footprint(self) -> Footprint:
        return self.model.footprint()

    def _is_empty(self, text: str) -> bool:
        return not has_content(text)

    def _vectors(self, texts: list[str]) -> Floats:
        inputs = list(map(encodable, texts))
        return to_numpy(self.model.encode(inputs, encodable(self.prompt), self._role, self._batch_size))

    def _probe(self) -> int:
        with trial_run(self.model.name):
            if not (vector := self.model.encode(["a"], "", self._role)).isfinite().all():
                raise ValueError("NaN")
        return vector.shape[1]

    def _in_role(self, role: SearchRole) -> Self:
        if role == self._role or not any(map(reads_by_role, self.model.network)):
            return self
        return reader_of(self, f"as {role}", lambda: self._with_role(role))

    def _with_role(self, role: SearchRole) -> Self:
        other, vectors = copy.copy(self), self.recipe.vectors
        other.recipe = replace(self.recipe, vectors=replace(vectors, settings=vectors.settings | {"role": role}))
        other._role = role
        other._width = other._probe()
        return other

    def _cut_at(self, sentence: str) -> int | None:
        """Where the model stops reading. It has done so if more words leave its input as it is."""
        model, role = self.model, {"task": self._role} if self._role else {}
        if model.pieces is None or self._is_empty(sentence):
            return None
        prompt, texts = encodable(self.prompt), model.as_text([encodable(sentence), encodable(f"{sentence} a")])
        with model.calling_library():
            read, longer = (model.network.preprocess([text], prompt, **role).get("input_ids") for text in texts)
        if read is None or not read.equal(longer):
            return None
        with model.tokeniser_lock:
            offsets = model.pieces.encode(encodable(self.prompt + sentence), add_special_tokens=False).offsets
        room = read.numel() - model.pieces.num_special_tokens_to_add(False)
        return max(0, offsets[room - 1][1] - len(self.prompt)) if 0 < room < len(offsets) else None

    def _with_smaller_batches(self) -> Self | None:
        smaller = copy.copy(self)
        smaller._batch_size //= 4
        return smaller if smaller._batch_size else None

    def _on_cpu(self) -> Self:
        moved = super()._on_cpu()
        moved.model = self.model.on_cpu()
        return moved
