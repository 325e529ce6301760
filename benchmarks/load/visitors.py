"""What the students do. Each signs their sentences, so that text shown to anybody else is noticed."""

import asyncio
import json
import math
import random
import re
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from secrets import token_hex

from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks.load.tab import PATIENCE, Tab, connect_as_new_browser
from sentemb_core.catalogue.entries import CATALOGUE
from sentemb_core.messages import Message
from sentemb_core.text.reference import reference_sentences

_SIGNATURE = re.compile(rb"visitor(\d+)x")
_BUNDLED = [entry.id for entry in CATALOGUE if not entry.needs_download]
_SENTENCES = 12
_THINKING = (5, 15)  # seconds between two actions
_ARRIVING = 20  # seconds in which the class comes in
_ACTIONS = {"edit": 6, "switch": 2, "compare_maps": 1, "corpus_maps": 1}
_NEWS_PAUSE = 2.5  # seconds, as in assets/page/class_news.js


@dataclass
class Log:
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    faults: list[str] = field(default_factory=list)
    saw_own_text: set[int] = field(default_factory=set)
    # What the pages have confirmed: each visitor's choice by poll, and each submission's name and sentences.
    votes: dict[int, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    submissions: list[tuple[str, str]] = field(default_factory=list)


class Visitor:
    def __init__(self, number: int, language: str, log: Log) -> None:
        self._number, self._language, self._pool, self._log = number, language, reference_sentences(language), log
        self._news: dict[str, str] = {}
        self._random = random.Random(number)
        self._sentences = [self._new_sentence() for _ in range(_SENTENCES)]

    async def visit(self, port: int, until: float, trains: bool) -> None:
        """Vote in each poll, hand one exercise in, and otherwise act at random."""
        await asyncio.sleep(self._random.uniform(0, min(_ARRIVING, (until - time.monotonic()) / 4)))
        hands_in_at, met_polls = self._random.uniform(time.monotonic(), until - _THINKING[1]), set[str]()
        asking = asyncio.create_task(self._keep_asking_for_news(port))
        try:
            async with connect_as_new_browser(port) as socket:
                self._log.seconds["open"].append(await self.enter(Tab(socket, self._language, self._inspect)))
                await self.edit()
                while time.monotonic() < until:
                    await self._think()
                    (action,) = ["train"] if trains else self._random.choices(list(_ACTIONS), list(_ACTIONS.values()))
                    if (poll := self._news.get("poll", "")).endswith("open") and poll not in met_polls:
                        action, met_polls = "vote", {*met_polls, poll}
                    elif time.monotonic() > hands_in_at:
                        action, hands_in_at = "hand_in", math.inf
                    if (taken := await getattr(self, action)()) is not None:
                        self._log.seconds[action].append(taken)
                self._log.faults += self._tab.faults
                if asking.done():
                    asking.result()
        except Exception as error:  # whatever ends a visit is the finding
            self._log.faults.append(f"visitor {self._number}: {error!r}")
        finally:
            asking.cancel()

    async def enter(self, tab: Tab) -> float:
        self._tab, started = tab, time.monotonic()
        await tab.open("")
        return tab.last_panel() - started

    async def vote(self) -> float | None:
        """Follow the teacher, vote, wait for the answer to be revealed, and go back to Compare."""
        tab, poll_id, choice = self._tab, int(self._news["poll"].split()[0]), self._random.randint(1, 2)
        await tab.take_news(self._news)
        taken = None
        with suppress(LookupError):  # the vote has ended meanwhile
            await tab.open("learn", tab.latest("page_link", lambda link: "lesson=" in link.query_string).query_string)
            started = time.monotonic()
            await tab.press(f"lesson-choice-{choice}-vote-{poll_id}")
            if tab.shows(Message("class.vote.counted").render(self._language)):
                taken = time.monotonic() - started
            if taken or not tab.shows(Message("error.class.vote_over").render(self._language)):
                self._log.votes[poll_id][self._number] = choice
            while self._news["poll"] == f"{poll_id} open":
                await self._think()
        await tab.open("")
        return taken

    async def hand_in(self) -> float:
        """Work on an exercise in its own workspace, hand it in, and go back."""
        tab, name = self._tab, f"visitor{self._number}x"
        await tab.open("class")
        await tab.press(r"start-same-words\.\w+")
        await self.edit()
        box, started = tab.latest("text_input", lambda box: box.id.endswith("-exercise-name")), time.monotonic()
        await tab.press("exercise-teacher", WidgetState(id=box.id, string_value=name))
        taken = time.monotonic() - started
        if not tab.shows(Message("class.sent.teacher", name=name).render(self._language)):
            raise RuntimeError("the submission was not confirmed")
        self._log.submissions.append((name, "\n".join(self._sentences)))
        await tab.press("go-back")
        return taken

    async def edit(self) -> float:
        """Like `switch`, until every panel but the maps has arrived."""
        self._sentences[self._random.randrange(_SENTENCES)] = self._new_sentence()
        started = time.monotonic()
        await self._tab.change(
            "text_area", lambda box: box.id.endswith("-text"), string_value="\n".join(self._sentences)
        )
        return self._tab.last_panel() - started

    async def switch(self) -> float:
        picker = self._tab.latest("bidi_component", lambda part: part.id.endswith("-methods"))
        session = json.loads(picker.json)["session"]
        request = {"session": session, "token": token_hex(8), "methods": self._random.sample(_BUNDLED, 4)}
        started = time.monotonic()
        await self._tab.change(
            "bidi_component", lambda part: part is picker, json_value=json.dumps({"request": request})
        )
        return self._tab.last_panel() - started

    async def compare_maps(self) -> float:
        started = time.monotonic()
        await self.edit()
        await self._tab.idle(PATIENCE, until_done=True)
        return time.monotonic() - started

    async def corpus_maps(self) -> float:
        started = time.monotonic()
        await self._tab.open("corpus")
        return await self._finish_and_return(started)

    async def train(self) -> float:
        """The default demonstration, afresh each time. The models of the run before are removed."""
        await self._tab.open("train")
        for key in ("shelf.remove", "shelf.remove", "train.clear"):
            with suppress(LookupError):
                await self._press(key)
        started = time.monotonic()
        await self._press("train.start")
        return await self._finish_and_return(started)

    async def _think(self) -> None:
        until = time.monotonic() + self._random.uniform(*_THINKING)
        while (left := until - time.monotonic()) > 0:
            await self._tab.idle(min(left, _NEWS_PAUSE))
            await self._tab.take_news(self._news)

    async def _keep_asking_for_news(self, port: int) -> None:
        while True:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(b"GET /class-news.json HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n")
            self._news = json.loads((await reader.read()).partition(b"\r\n\r\n")[2])
            writer.close()
            await asyncio.sleep(_NEWS_PAUSE)

    async def _press(self, key: str) -> None:
        label = Message(key).render(self._language)
        await self._tab.change("button", lambda button: button.label == label, trigger_value=True)

    async def _finish_and_return(self, started: float) -> float:
        await self._tab.idle(PATIENCE, until_done=True)
        taken = time.monotonic() - started
        await self._tab.open("")
        return taken

    def _new_sentence(self) -> str:
        return f"visitor{self._number}x {self._random.choice(self._pool)}"

    def _inspect(self, content: bytes) -> None:
        for number in map(int, set(_SIGNATURE.findall(content))):
            if number == self._number:
                self._log.saw_own_text.add(number)
            else:
                self._log.faults.append(f"visitor {self._number} was sent the text of visitor {number}")
