"""One browser tab, as the server sees it: Streamlit's own messages over a websocket, with nothing drawn."""

import asyncio
import html
import json
import re
import time
from collections.abc import Callable
from secrets import token_hex
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

from sentemb_core.workspace.store.owners import COOKIE_NAME

PATIENCE = 240  # seconds for one answer
_SLOW_TIMER = 10  # seconds; a slower timer does not wait for a result, and is on every page


def connect_as_new_browser(port: int) -> connect:
    """The connection has a cookie of its own, so the server saves this visitor's work."""
    return connect(
        f"ws://127.0.0.1:{port}/_stcore/stream",
        additional_headers={"Cookie": f"{COOKIE_NAME}={token_hex(32)}"},
        max_size=None,
        proxy=None,
        ping_interval=None,
        compression=None,
    )


class Tab:
    """Each message's bytes are shown to `inspect`."""

    def __init__(self, socket: ClientConnection, locale: str, inspect: Callable[[bytes], None]) -> None:
        self._socket, self._locale, self._inspect = socket, locale, inspect
        self._pages: dict[str, str] = {}
        self._page = self._query = ""
        self._news: tuple[str, dict[str, str]] | None = None  # the fragment that watches for news, and what it has seen
        self._polls: dict[str, float] = {}  # the fragments that ask to be run again, and how often
        self._unseen = ""  # the fragment that waits to be scrolled to
        self._once: set[str] = set()  # those among them that ask anew each time
        self.elements: list[tuple[float, str, Any]] = []  # since the last full run began: when, which kind, and what
        self.faults: list[str] = []

    async def open(self, page: str, query: str = "") -> None:
        self._page, self._query = self._pages.get(page, ""), query
        await self._run()

    async def press(self, key: str, *typed: WidgetState) -> None:
        """Click the button whose key is this regular expression. `typed` is text that goes with the click."""
        button = self.latest("button", lambda found: bool(re.search(f"-{key}$", found.id)))
        await self._run(*typed, WidgetState(id=button.id, trigger_value=True))

    def shows(self, text: str) -> bool:
        return any(kind == "html" and html.escape(text) in found.body for _, kind, found in self.elements)

    async def take_news(self, news: dict[str, str]) -> None:
        """Do what the page's script does with the server's answer."""
        if self._news and any(news.get(name) != mark for name, mark in self._news[1].items()):
            await self._run(fragment=self._news[0])

    def latest(self, kind: str, wanted: Callable[[Any], bool]) -> Any:
        return [found for _, its_kind, found in self.elements if its_kind == kind and wanted(found)][-1]

    async def change(self, kind: str, wanted: Callable[[Any], bool], **value: Any) -> None:
        """Give the latest widget of this kind that is `wanted` a new value."""
        await self._run(WidgetState(id=self.latest(kind, wanted).id, **value))

    async def idle(self, seconds: float, until_done: bool = False) -> None:
        """Keep the page's polling going, as a browser would; with `until_done`, only until nothing is awaited.

        Waiting until it is done also scrolls down to the maps, which a busy server draws only then.
        """
        if until_done and self._unseen:
            await self._run(fragment=self._unseen)
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if until_done and not self._polls:
                return
            await asyncio.sleep(min([left, *self._polls.values()]))
            for fragment in list(self._polls):
                if fragment in self._polls:
                    await self._run(fragment=fragment)
        if until_done and self._polls:
            raise TimeoutError("the page is still waiting for its results")

    def last_panel(self) -> float:
        """When the last picture or list of neighbours arrived, not counting the maps, which follow."""
        parts = [(when, found.id) for when, kind, found in self.elements if kind == "bidi_component"]
        return max(when for when, name in parts if any(key in name for key in ("cells-", "tokens-", "list-")))

    async def _run(self, *widgets: WidgetState, fragment: str = "") -> None:
        if fragment in self._once:
            self._polls.pop(fragment, None)
        request = BackMsg()
        state = request.rerun_script
        state.page_script_hash, state.fragment_id, state.is_auto_rerun = self._page, fragment, bool(fragment)
        state.query_string = self._query
        state.context_info.locale = self._locale
        state.widget_states.widgets.extend(widgets)
        await self._socket.send(request.SerializeToString())
        async with asyncio.timeout(PATIENCE):
            while not self._take(bytes(await self._socket.recv(decode=False))):
                pass

    def _take(self, content: bytes) -> bool:
        """Whether the run is over."""
        self._inspect(content)
        message = ForwardMsg.FromString(content)
        match message.WhichOneof("type"):
            case "navigation":  # which a fragment's run does not send
                self.elements, self._polls, self._unseen = [], {}, ""
                self._pages = {page.url_pathname: page.page_script_hash for page in message.navigation.app_pages}
                self._page = message.navigation.page_script_hash
            case "auto_rerun" if message.auto_rerun.interval < _SLOW_TIMER:
                self._polls[message.auto_rerun.fragment_id] = message.auto_rerun.interval
            case "page_info_changed":
                self._query = message.page_info_changed.query_string
            case "stop_auto_rerun":
                for fragment in message.stop_auto_rerun.fragment_ids:
                    self._polls.pop(fragment, None)
            case "delta" if kind := message.delta.new_element.WhichOneof("type"):
                element = getattr(message.delta.new_element, kind)
                self.elements.append((time.monotonic(), kind, element))
                if kind == "bidi_component" and element.component_name == "sentemb_when_painted":
                    self._polls[message.delta.fragment_id] = json.loads(element.json)["wait"] / 1000
                    self._once.add(message.delta.fragment_id)
                if kind == "bidi_component" and element.component_name == "sentemb_class_news":
                    self._news = message.delta.fragment_id, json.loads(element.json)["seen"]
                if kind == "bidi_component" and element.component_name == "sentemb_when_seen":
                    self._unseen = message.delta.fragment_id
                if kind == "exception" or (kind == "html" and 'class="se-error"' in element.body):
                    self.faults.append(str(element)[:500])
            case "script_finished":
                return bool(message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN)
        return False
