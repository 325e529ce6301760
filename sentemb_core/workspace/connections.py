"""A visitor's connections to served models. No text is sent before the visitor has seen how many, and has clicked.

Keys and agreements are kept only in memory, so nothing that is stored or shared can bring one with it.
"""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar
from weakref import WeakSet

from sentemb_core.errors import SentembError, user_error
from sentemb_core.files.endpoints import Endpoint, Gate, key_from_environment
from sentemb_core.messages import Message
from sentemb_core.runtime.access import running_access
from sentemb_core.runtime.digest import digest
from sentemb_core.runtime.memory import Cache

if TYPE_CHECKING:  # it imports torch, which the server starts without
    from sentemb_core.models.black_boxes.served import ServedMethod

# After the first click, this many texts are sent at a time without another, unless they are a data set.
MOST_UNASKED = 40

_MEMORY_MB = 20  # for each connection's vectors; the disk cache has them all
_MOST_QUESTIONS = 20


class ServedConnection(Gate):
    """One visitor's use of one endpoint."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.token = uuid.uuid4().hex  # tells its results from another visitor's, and from those of a replaced model
        self.typed_key = ""
        # The operator's key is for the endpoints that they named. Any other may have come from a stranger's link.
        self.sends_operators_key = endpoint.id in running_access().offered
        self._has_agreed, self._agreed_texts = False, set[str]()
        self._failure: Message | str | None = None
        self._questions: Cache[Sequence[str]] = Cache(_MOST_QUESTIONS)  # the texts that each ticket stands for

    @cached_property
    def method(self) -> "ServedMethod":
        from sentemb_core.models.black_boxes.served import ServedMethod, ServedModel

        return ServedMethod(ServedModel(self.endpoint, "", self, _MEMORY_MB))

    @property
    def key(self) -> str:
        return self.typed_key or (key_from_environment() if self.sends_operators_key else "")

    def ask(self, texts: Sequence[str], is_data_set: bool = False) -> None:
        if not running_access().allows_outside(self.endpoint.id):
            raise user_error("api.barred", url=self.endpoint.url, model=self.endpoint.model)
        if self._failure:  # every run of the page would otherwise wait for the server again
            raise self._error_for(self._failure)
        new = [text for text in texts if text not in self._agreed_texts]
        if len(new) > (MOST_UNASKED if self._has_agreed and not is_data_set else 0):
            self._questions.put(ticket := digest([self.token, *new])[:16], new)
            about = {"url": self.endpoint.url, "count": len(new), "characters": sum(map(len, new))}
            key = Message("outside.with_key" if self.key else "outside.without_key")
            values = {"endpoint": self.endpoint.id, "ticket": ticket, "key": key, "most": MOST_UNASKED, **about}
            raise user_error("api.ask_again" if self._has_agreed else "api.ask_first", **values)

    @contextmanager
    def sending(self) -> Iterator[None]:
        served = self.method.served
        served.key, model_token = self.key, served.token
        try:
            yield
        except SentembError as error:
            self._failure = error.message
            if served.token != model_token:
                self.token = uuid.uuid4().hex
                del self.method
                self.method.served.disk = served.disk
            raise self._error_for(error.message) from None

    def go_on(self, ticket: str) -> bool:
        """Answer a click: agree to the texts that the ticket stands for, or try again after a failure.

        Returns False if the server has changed its model, so that earlier results must be dropped.
        """
        is_same_model = getattr(self._failure, "key", "") != "error.api.changed"
        self._failure = None
        if texts := self._questions.get(ticket):
            self._has_agreed = True
            self._agreed_texts.update(texts)
        return is_same_model

    def use_key(self, typed: str) -> None:
        """Take a new key. Texts were agreed to with another or none, so the visitor is asked again."""
        self.typed_key, self._failure = typed, None
        self.withdraw()

    def withdraw(self) -> None:
        self._has_agreed, self._agreed_texts = False, set()

    def _error_for(self, failure: Message | str) -> SentembError:
        return user_error("api.failed", reason=failure, endpoint=self.endpoint.id, ticket=self.token[:16])


@dataclass(frozen=True)
class Question:
    """An error that a click answers."""

    connection: ServedConnection
    ticket: str
    count: int  # the texts that the click would send; 0 if it only tries again after a failure


class Connections:
    """All the connections of one visitor. Get it with `Visitor.connections`."""

    _in_use: ClassVar[WeakSet["Connections"]] = WeakSet()

    def __init__(self) -> None:
        self.owner, self._by_id = "", dict[str, ServedConnection]()
        self._in_use.add(self)

    def to(self, endpoint: Endpoint) -> ServedConnection:
        return self._by_id.get(endpoint.id) or self._by_id.setdefault(endpoint.id, ServedConnection(endpoint))

    def question_in(self, error: SentembError | None) -> Question | None:
        values = getattr(getattr(error, "message", None), "values", {})
        connection = self._by_id.get(values.get("endpoint", "")) if "ticket" in values else None
        return Question(connection, values["ticket"], values.get("count", 0)) if connection else None

    def withdraw_all(self) -> None:
        """Ask again before anything more is sent. The owner's other tabs do too, as they take in the same work."""
        for connections in list(self._in_use):
            for connection in list(connections._by_id.values()) if connections.owner == self.owner else ():
                connection.withdraw()
