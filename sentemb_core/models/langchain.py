"""The calls that LangChain expects of its embeddings. LangChain itself is never imported."""

import asyncio
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np

from sentemb_core.errors import user_error
from sentemb_core.layers.similarity import Vectors
from sentemb_core.models.notices import check_all
from sentemb_core.models.python_warnings import warn_caller
from sentemb_core.models.sentence_checks import CheckedMethod


class LangChainEmbeddings(ABC):
    """The part of `Method` that lets it be handed to LangChain as its embeddings."""

    @abstractmethod
    def encode_query(self, texts: Iterable[str]) -> Vectors: ...

    @abstractmethod
    def encode_document(self, texts: Iterable[str]) -> Vectors: ...

    @abstractmethod
    def for_queries(self) -> CheckedMethod: ...

    @abstractmethod
    def for_documents(self) -> CheckedMethod: ...

    @property  # type: ignore[misc]
    def __class__(self) -> type[Self]:
        """Some vector stores accept only an instance of LangChain's `Embeddings`, which may be imported at any time.

        `isinstance` reads this attribute before it answers, so this is the moment to register as a subclass.
        """
        if embeddings := getattr(sys.modules.get("langchain_core.embeddings"), "Embeddings", None):
            embeddings.register(LangChainEmbeddings)
        return type(self)

    def embed_documents(self, texts: Iterable[str]) -> list[list[float]]:
        """Do what `encode_document` does, in the form that LangChain expects.

        Args:
            texts: The documents.

        Returns:
            A list of floats for each document. A sparse vector is written out in full.

        Raises:
            SentembError: `texts` is not an iterable of strings, or the method needs fitting or has no vector.

        Example:
            >>> import sentemb_core as se
            >>> se.load("one-hot").fit(["red fox"]).embed_documents(["fox", "red"])
            [[1.0, 0.0], [0.0, 1.0]]
        """
        texts = list(texts) if isinstance(texts, Iterator) else texts
        vectors = self.encode_document(texts)
        warn_caller(lambda: check_all(self.for_documents(), list(texts), vectors).warnings())
        return _as_lists(vectors)

    def embed_query(self, text: str) -> list[float]:
        """Do what `encode_query` does for one query, in the form that LangChain expects.

        Args:
            text: The query.

        Returns:
            Its vector, as a list of floats.

        Raises:
            SentembError: `text` is not a string, or the method needs fitting or has no vector.

        Example:
            >>> import sentemb_core as se
            >>> len(se.load("sif").embed_query("When does the shop open?"))
            128
        """
        if not isinstance(text, str):
            raise user_error("not_a_sentence", found=type(text).__name__)
        vectors = self.encode_query([text])
        warn_caller(lambda: check_all(self.for_queries(), [text], vectors).warnings())
        return _as_lists(vectors)[0]

    async def aembed_documents(self, texts: Iterable[str]) -> list[list[float]]:
        """Run `embed_documents` in another thread, so that the event loop is not held up."""
        return await asyncio.to_thread(self.embed_documents, texts)

    async def aembed_query(self, text: str) -> list[float]:
        """Run `embed_query` in another thread, so that the event loop is not held up."""
        return await asyncio.to_thread(self.embed_query, text)


def _as_lists(vectors: Vectors) -> list[list[float]]:
    return (vectors if isinstance(vectors, np.ndarray) else vectors.toarray()).tolist()
