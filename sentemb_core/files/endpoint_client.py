"""Asks an OpenAI-compatible server for embeddings, with the official client, and checks what it answers."""

import os
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentemb_core.errors import first_line, user_error
from sentemb_core.files.endpoints import Endpoint
from sentemb_core.files.vector_arrays import checked_vectors
from sentemb_core.messages import Message

_TIMEOUT_VARIABLE, _DEFAULT_TIMEOUT = "SENTEMB_API_TIMEOUT", 60  # seconds for one answer
_CONNECTING_SECONDS = 5
_RETRIES = 4  # the client waits longer before each, or as long as the server asks
_STATUS_ERRORS = {401: "key", 403: "key", 404: "not_found", 408: "server", 409: "server", 429: "busy"}
# The only headers that are sent. The client would add an organisation and others from OpenAI's own variables.
_HTTP_HEADERS = ("host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent")
_HEADERS = (*_HTTP_HEADERS, "x-stainless-raw-response")  # the client marks a request with this for its own use


class Answer(NamedTuple):
    vectors: NDArray[np.float32]
    model: str  # as the server names it, which may differ from the name that was asked for


class EndpointClient:
    """Sends requests to one endpoint. It follows no redirect, so texts and the key reach no other address."""

    def __init__(self, endpoint: Endpoint, key: str) -> None:
        import openai

        self._endpoint, self.key, self._timeout = endpoint, key, _timeout()
        http_client = openai.DefaultHttpxClient(follow_redirects=False, event_hooks={"request": [self._set_headers]})
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key="unused",  # or the client would take OPENAI_API_KEY, which is not meant for this server
            timeout=openai.Timeout(self._timeout, connect=min(self._timeout, _CONNECTING_SECONDS)),
            max_retries=_RETRIES,
            on_retry=_stop_after_a_timeout,
            http_client=http_client,
        )

    def embed(self, texts: list[str]) -> Answer:
        """One request. The vectors are in the order of the texts, and any fault raises a `SentembError`."""
        import openai

        about: dict[str, object] = {"url": self._endpoint.url, "model": self._endpoint.model}
        longest = max(texts, key=len)
        about["longest"] = Message("outside.longest", count=len(longest), start=" ".join(longest[:40].split()))
        try:
            create = self._client.embeddings.with_raw_response.create
            response = create(model=self._endpoint.model, input=texts, encoding_format="float").http_response
        except (openai.APITimeoutError, CancelledError):
            problem = user_error("api.timeout", seconds=self._timeout, **about)
        except openai.APIStatusError as error:
            kind = _STATUS_ERRORS.get(error.status_code, "server" if error.status_code >= 500 else "refused")
            kind = "redirect" if error.status_code < 400 else "no_key" if kind == "key" and not self.key else kind
            problem = user_error(f"api.{kind}", status=error.status_code, reason=self._reason(error.body), **about)
        except openai.APIError as error:
            problem = user_error("api.connection", reason=self._reason(first_line(error.__cause__ or error)), **about)
        else:
            return self._read(response, len(texts))
        raise problem  # not in a handler, because a traceback would then show the server's words, and any key in them

    def _read(self, response: Any, count: int) -> Answer:
        url = self._endpoint.url
        try:
            body = response.json()
            rows = [(row.get("index", place), row["embedding"]) for place, row in enumerate(body["data"])]
            rows.sort(key=lambda row: row[0])
        except (ValueError, LookupError, TypeError, AttributeError):
            raise user_error("api.not_embeddings", url=url, reason=self._reason(response.text)) from None
        vectors = checked_vectors([vector for _, vector in rows], count, url)
        if [index for index, _ in rows] != list(range(count)):
            raise user_error("api.indexes", url=url)
        return Answer(vectors, self._reason(str(body.get("model") or "")))

    def _reason(self, said: object) -> str:
        """What the server said, shortened and without the key, which some servers repeat."""
        if isinstance(said, dict):
            said = next((said[name] for name in ("message", "error", "detail") if said.get(name)), said)
        text = str(said or "").replace(self.key, "…") if self.key else str(said or "")
        return " ".join(text[:1000].split())[:200].rstrip(".") or "–"

    def _set_headers(self, request: Any) -> None:
        for name in [name for name in request.headers if name.lower() not in _HEADERS]:
            del request.headers[name]
        if self.key:
            request.headers["Authorization"] = f"Bearer {self.key}"


def _stop_after_a_timeout(retry: Any) -> None:
    """A server that hangs would otherwise be waited for five times over. The client lets only this error through."""
    if retry.reason == "timeout":
        raise CancelledError


def _timeout() -> int:
    given = os.environ.get(_TIMEOUT_VARIABLE, "").strip() or str(_DEFAULT_TIMEOUT)
    if not (given.isdecimal() and len(given) < 7 and int(given)):
        raise user_error("api.timeout_setting", found=given[:40])
    return int(given)
