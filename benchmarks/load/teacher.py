"""The teacher of the load test, who holds one vote after another, and counts what the class has sent."""

import asyncio
import csv
import io
import re
import time
from pathlib import Path

from benchmarks.load.tab import Tab, connect_as_new_browser
from benchmarks.load.visitors import Log
from sentemb_core.classroom.export import submissions_csv
from sentemb_core.classroom.room import Classroom
from sentemb_core.lessons.library import library

_VOTING, _BETWEEN = 40, 60  # seconds


async def teach(port: int, secret: str, until: float, log: Log) -> None:
    """Open a lesson, watch its live count, reveal the answer, close the vote, and after a pause do so again."""
    lessons = iter(library().lessons)
    try:
        async with connect_as_new_browser(port) as socket:
            tab = Tab(socket, "en", lambda _: None)
            await tab.open("", f"teacher={secret}")
            await asyncio.sleep(min(_BETWEEN, until - time.monotonic()) / 2)
            while (left := until - time.monotonic()) > _VOTING / 4 and (lesson := next(lessons, None)):
                await tab.open("learn", f"lesson={lesson}")
                await tab.press("vote-open")
                await tab.idle(min(_VOTING, left))
                await tab.press("vote-reveal")
                await tab.idle(min(_BETWEEN / 4, until - time.monotonic()))
                await tab.press("vote-close")
                await tab.idle(min(_BETWEEN * 3 / 4, until - time.monotonic()))
            log.faults += tab.faults
    except Exception as error:  # whatever ends the teaching is the finding
        log.faults.append(f"the teacher: {error!r}")


def find_losses(store: Path, log: Log) -> list[str]:
    """Compare what the students' pages confirmed with what the stopped server has left on disk."""
    room, faults = Classroom(store / "shared"), []
    kept = {poll.id: room.polls.tally(poll) for poll in room.polls.earlier(1000)}
    for poll_id in {*kept, *log.votes}:
        counts, confirmed = kept.get(poll_id, []), list(log.votes[poll_id].values())
        if sum(counts) != len(confirmed) or counts != [confirmed.count(n + 1) for n in range(len(counts))]:
            faults.append(f"poll {poll_id} has the tally {counts}, but {len(confirmed)} votes were confirmed")
    rows = csv.DictReader(io.StringIO(submissions_csv(room.hand_ins.submissions()).decode("utf-8-sig")))
    if sorted((row["name"], row["sentences"]) for row in rows) != sorted(log.submissions):
        faults.append("the exported submissions differ from those that were confirmed")
    room.records.close()
    return faults + ["no vote or no submission was made"] * (not (kept and log.submissions))


def secret_in(output: Path) -> str:
    """The secret in the link that the server has printed."""
    found = re.search(r"teacher=(\w+)", output.read_text())
    assert found, "the server printed no link for the teacher"
    return found[1]
