"""The server's side of a class: where students join, the teacher's link, and the news that their pages ask for."""

from contextlib import suppress
from urllib.parse import urlencode

import streamlit as st
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from pages.state import services
from sentemb_core.classroom.joining import join_addresses, local_address, qr_text
from sentemb_core.classroom.teachers import PARAMETER
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message

CLASS_PAGE = "class"
NEWS_PATH = "class-news.json"


def addresses(seen_at: str = "") -> list[str]:
    """Where students can join. `seen_at` is the app's address in the asking browser."""
    host, access = st.get_option("server.address") or "", services.access()
    return join_addresses(host, *_port_and_path(), access.public_url, seen_at) if access.shared else []


def announce() -> None:
    """Print the students' address with its QR code, and the teacher's link."""
    access, found, lines = services.access(), addresses(), list[object]()
    if found:
        lines += [Message("terminal.join", address=found[0]), qr_text(found[0])]
        lines += [Message("terminal.also", addresses="  ".join(found[1:]))] if found[1:] else []
    elif access.shared:
        lines.append(Message("terminal.no_address"))
    if access.board:
        try:
            query = urlencode({PARAMETER: services.classroom().teachers.secret()})
            root = found[0] if found else local_address("localhost", *_port_and_path())
            lines.append(Message("terminal.teacher", link=f"{root}{CLASS_PAGE}?{query}"))
        except SentembError as error:
            lines.append(error)
    for line in lines:
        with suppress(UnicodeEncodeError):  # a terminal without block characters does without the QR code
            print(f"{line}\n", flush=True)


def news() -> dict[str, str]:
    """It says only that something has changed, so anybody may ask for it."""
    with suppress(SentembError):
        if services.access().board:
            return services.classroom().news()
    return {}


def _port_and_path() -> tuple[int, str]:
    return st.get_option("server.port"), st.get_option("server.baseUrlPath")


def _serve_news(_: Request) -> JSONResponse:
    return JSONResponse(news(), headers={"Cache-Control": "no-store"})


# Asking here costs the server far less than running a part of each student's page on a timer would.
NEWS_ROUTE = Route(f"/{{folder:path}}{NEWS_PATH}", _serve_news)
