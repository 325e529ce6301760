"""Keeps a private server's files and work from any request that comes from outside this computer."""

from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from pages.state import classroom, services
from sentemb_core.messages import LANGUAGES, Message
from sentemb_core.runtime.access import is_loopback

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class PublicNameMiddleware:
    """Under a plain `streamlit run`, the first request under a public name makes the server shared until it stops.

    A server that `sentemb` has started as private refuses such a request instead.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] != "lifespan" and not services.access().shared:
            headers = HTTPConnection(scope).headers
            is_public = not _is_local(f"//{headers.get('host')}") or any(name in headers for name in _PROXY_HEADERS)
            if is_public and services.access().may_become_shared:
                services.become_shared()
                classroom.announce()
            elif is_public or not _is_local(headers.get("origin", "//localhost")):  # a proxy may hide all but that
                text = "\n\n".join(map(Message("hosting.private").render, LANGUAGES))
                answer = PlainTextResponse(text, 403) if scope["type"] == "http" else WebSocketClose(1008)
        await answer(scope, receive, send)


def _is_local(address: str) -> bool:
    try:
        return is_loopback(urlsplit(address).hostname or "")
    except ValueError:
        return False
