"""A method whose model runs on a server. Each text is sent once, and its vector is kept."""

import uuid
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from sentemb_core.errors import user_error
from sentemb_core.files.endpoint_client import Answer, EndpointClient
from sentemb_core.files.endpoints import Endpoint, Gate, key_from_environment
from sentemb_core.layers.part import State
from sentemb_core.layers.similarity import Floats
from sentemb_core.layers.sources.model_tokens import encodable
from sentemb_core.models.black_boxes.base import BlackBox
from sentemb_core.models.recipe import black_box
from sentemb_core.runtime.devices import CPU
from sentemb_core.runtime.digest import digest
from sentemb_core.runtime.disk_cache import OwnerCache
from sentemb_core.runtime.memory import MB, Cache
from sentemb_core.text.fast.spacing import batches
from sentemb_core.text.prompts import Prompts

_MOST_TEXTS, _MOST_CHARACTERS = 32, 30_000  # in one request; 32 is the most that TEI takes by default
_STORED = np.dtype("<f4")


class ServedModel:
    """What the copies of one served method share: the key, the client, and the vectors that have been fetched.

    Attributes:
        key: The key to send, or None for that in SENTEMB_API_KEY.
        disk: Where vectors are kept beyond this process, if anywhere.
        token: Changes whenever the server turns out to have another model under the same name.
    """

    def __init__(
        self, endpoint: Endpoint, key: str | None = None, gate: Gate | None = None, memory_mb: int = 500
    ) -> None:
        self.endpoint, self.key, self.gate, self.token = endpoint, key, gate or Gate(), uuid.uuid4().hex
        self.disk: OwnerCache | None = None
        self.width: int | None = None  # known once a vector has been handed out
        self._memory: Cache[Floats] = Cache(memory_mb * MB, lambda vector: vector.nbytes + 500)
        self._client: EndpointClient | None = None
        self._kind: str | None = None  # a digest of the server's name for the model, and of its vectors' width

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle is often written to a file, so a given key is left out. No other key may then take its place."""
        return ServedModel, (self.endpoint, None if self.key is None else "")

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def missing(self, texts: Sequence[str]) -> list[str]:
        """Those of the distinct texts that would have to be sent."""
        rest = [text for text in texts if self._memory.get(digest([text])) is None]
        on_disk = self.disk.present(self._group(), rest) if self.disk else ()
        return [text for row, text in enumerate(rest) if row not in on_disk]

    def vectors(self, texts: list[str]) -> Floats:
        """One row for each of the distinct texts. If a request fails, the answers to earlier ones are still kept."""
        found = {text: vector for text in texts if (vector := self._memory.get(digest([text]))) is not None}
        rest = [text for text in texts if text not in found]
        for row, value in self.disk.read(self._group(), rest) if self.disk else ():
            found[rest[row]] = np.frombuffer(value, _STORED)
            self.width = len(found[rest[row]])
        if rest := [text for text in rest if text not in found]:
            self.gate.ask(rest)
        for batch in batches(rest, _MOST_CHARACTERS, _MOST_TEXTS):
            with self.gate.sending():
                found.update(zip(batch, self._keep(batch, self._connected().embed(batch)), strict=True))
        return np.stack([found[text] for text in texts])

    def _connected(self) -> EndpointClient:
        key = key_from_environment() if self.key is None else self.key
        if self._client is None or self._client.key != key:
            self._client = EndpointClient(self.endpoint, key)
        return self._client

    def _group(self) -> str:
        """The disk cache's group for the vectors of the model that the server had when it last answered."""
        if self._kind is None and self.disk and (kind := self.disk.get(self.endpoint.id, "kind")):
            self._kind = kind.decode()
        return digest([self.endpoint.id, self._kind or ""])

    def _keep(self, texts: list[str], answer: Answer) -> Floats:
        kind = digest([answer.model, str(answer.vectors.shape[1])])
        has_changed = self.width is not None and kind != self._kind
        self._kind, self.width = kind, answer.vectors.shape[1]
        if has_changed:
            self.token = uuid.uuid4().hex
            self._memory.discard_where(lambda _: True)
        for text, vector in zip(texts, answer.vectors, strict=True):
            self._memory.put(digest([text]), vector.copy())
        if self.disk:
            self.disk.write(self.endpoint.id, {"kind": kind.encode()})
            rows = (vector.tobytes() for vector in answer.vectors.astype(_STORED))
            self.disk.write(self._group(), dict(zip(texts, rows, strict=True)))
        if has_changed:
            raise user_error("api.changed", url=self.endpoint.url, width=self.width)
        return answer.vectors


class ServedMethod(BlackBox):
    runs_here = False

    def __init__(self, served: ServedModel) -> None:
        super().__init__(served.endpoint.id, black_box("endpoint"), CPU)
        self.served = served
        self.take_prompts("", Prompts("", ""))

    @property
    def width(self) -> int | None:
        return self.served.width

    def content_digest(self) -> str:
        return digest([self.served.token, self.prompt])

    def before_encoding(self, sentences: Sequence[str], queries: Sequence[str] = (), is_data_set: bool = False) -> None:
        inputs = dict.fromkeys([*self._inputs(sentences), *self.for_queries()._inputs(queries)])
        if missing := self.served.missing(list(inputs)):
            self.served.gate.ask(missing, is_data_set)

    def state(self) -> State:
        raise user_error("api.not_saved", method=self.served.endpoint.id)

    def _inputs(self, texts: Sequence[str]) -> list[str]:
        return [encodable(self.prompt + text) for text in texts if not self._is_empty(text)]

    def _vectors(self, texts: list[str]) -> Floats:
        inputs = self._inputs(texts)
        rows = {text: row for row, text in enumerate(dict.fromkeys(inputs))}
        return self.served.vectors(list(rows))[[rows[text] for text in inputs]]
