"""Names a model behind an OpenAI-compatible server, and checks its address and its key. Nothing here sends anything."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from sentemb_core.errors import user_error
from sentemb_core.runtime.method_ids import API_PREFIX

_KEY_VARIABLE = "SENTEMB_API_KEY"
_LONGEST_NAME = 400


@dataclass(frozen=True)
class Endpoint:
    """A model on a server. It holds no secret, so it may be stored and shared."""

    url: str
    model: str

    @classmethod
    def checked(cls, base_url: object, model: object) -> "Endpoint":
        """Tidy what a user typed. An error never repeats the address, which may hold a password or a key."""
        if not (isinstance(model, str) and 0 < len(model.strip()) <= _LONGEST_NAME and model.isprintable()):
            raise user_error("api.model")
        url = str(base_url).strip().rstrip("/").removesuffix("/embeddings")
        try:
            parts = urlsplit(url)
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address or len(url) > _LONGEST_NAME or not url.isprintable() or " " in url:
            raise user_error("api.address")
        if any(sign in url for sign in "?#") or "@" in parts.netloc:
            raise user_error("api.secret_in_address")
        return cls(url, model.strip())

    @classmethod
    def of_id(cls, method_id: str) -> "Endpoint":
        """Read `api:MODEL@BASE_URL`. A model's name may have an @ of its own."""
        model, at, rest = method_id.removeprefix(API_PREFIX).partition("@http")
        if not at:
            raise user_error("api.id")
        return cls.checked(f"http{rest}", model)

    @property
    def id(self) -> str:
        return f"{API_PREFIX}{self.model}@{self.url}"

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


class Gate:
    """Stands between a served model and its server. This one lets everything through; the app's asks first."""

    def ask(self, texts: Sequence[str], is_data_set: bool = False) -> None:
        """Is told of texts before they are sent, and raises an error if they may not be."""

    @contextmanager
    def sending(self) -> Iterator[None]:
        """Surrounds each request."""
        yield


def checked_key(key: object) -> str:
    """A key without the spaces that pasting adds. Any other odd character would show up in the client's errors."""
    if not (isinstance(key, str) and key.strip().isascii() and key.strip().isprintable()):
        raise user_error("api.key_characters")
    return key.strip()


def key_from_environment() -> str:
    return checked_key(os.environ.get(_KEY_VARIABLE, ""))
