"""Makes and remembers the copies of a method that read its texts as queries, as documents or in fast precision."""

import copy
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary

from sentemb_core.models.method import Method
from sentemb_core.text.prompts import Prompts, checked_prompt

Reader = TypeVar("Reader", bound=Method)

# Not an attribute of the method, because `fit` starts from a copy of all its attributes.
_readers: WeakKeyDictionary[Method, dict[tuple[str, str], Any]] = WeakKeyDictionary()


def reader_of(method: Reader, role: str, make: Callable[[], Reader]) -> Reader:
    """Return the result of `make`, which must be a copy. It is made again only if the method has moved to the CPU."""
    made, key = _readers.setdefault(method, {}), (role, str(method.device))
    if key not in made:
        made[key] = make()
    reader: Reader = made[key]
    return reader


class PromptedMethod(Method):
    """A method that may put a prompt in front of its texts. The prompts in its recipe replace the model's own.

    Attributes:
        prompt: What `encode` puts in front of each text.
    """

    prompt = ""
    _own_prompts: Prompts | None = None  # None if it takes no prompts

    def take_prompts(self, default: str, for_search: Prompts) -> None:
        """Set the model's own prompts. One that has none for a search uses the recipe's `prompt` there too."""
        given = {name: checked_prompt(prompt) for name, prompt in self.recipe.prompt_settings.items()}
        self._own_prompts = for_search if any(for_search) else Prompts(*[given.get("prompt", "")] * 2)
        self._use_prompt(given.get("prompt", default))

    @property
    def prompts(self) -> Prompts | None:
        own, given = self._own_prompts, self.recipe.prompt_settings
        return own and Prompts(given.get("query_prompt", own.query), given.get("document_prompt", own.document))

    def with_prompts(self, query: str | None = None, document: str | None = None) -> Self:
        given = {"query_prompt": query, "document_prompt": document}
        prompts = {name: checked_prompt(prompt) for name, prompt in given.items() if prompt is not None}
        return self._with_prompt_settings(prompts) if prompts and self.prompts else self

    def for_queries(self) -> Self:
        return self._reading_with(self.prompts.query) if self.prompts else self

    def for_documents(self) -> Self:
        return self._reading_with(self.prompts.document) if self.prompts else self

    def _use_prompt(self, prompt: str) -> None:
        self.prompt = prompt

    def _reading_with(self, prompt: str) -> Self:
        """The copy's recipe names all three prompts, since those for a search might otherwise follow `prompt`."""
        assert self.prompts
        if prompt == self.prompt:
            return self
        prompts = {"prompt": prompt, "query_prompt": self.prompts.query, "document_prompt": self.prompts.document}
        return reader_of(self, prompt, lambda: self._with_prompt_settings(prompts))

    def _with_prompt_settings(self, prompts: dict[str, str]) -> Self:
        other, vectors = copy.copy(self), self.recipe.vectors
        other.recipe = replace(self.recipe, vectors=replace(vectors, settings=vectors.settings | prompts))
        other._use_prompt(prompts.get("prompt", self.prompt))
        return other
