"""Handing the open page in, or posting it on the class's board, from the Share dialog."""

from functools import partial

from pages.classwork import handing_in
from pages.share import outgoing
from pages.share.incoming import OpenRequest, incoming_work
from pages.state.visitor import workspace
from pages.ui.text import attempt, say, write
from sentemb_core.classroom.hand_ins import POST_HOURS, HandIn
from sentemb_core.classroom.summaries import summary_of
from sentemb_core.messages import Message
from sentemb_core.workspace.snapshots.capture import page_work


def draw() -> None:
    write(say("class.board.about", hours=POST_HOURS), "small")
    if work := outgoing.draw(partial(page_work, workspace())):
        title = say(f"page.{workspace().page}")
        handing_in.draw_form("post", lambda: (work.shared, summary_of(work.shared, title)), ("teacher", "class"))
    write(say("class.view.board"), "name")
    with attempt():
        handing_in.draw_posts(open_work)


def open_work(hand_in: HandIn) -> None:
    """Ask the next run to open a post beside the visitor's work, or a submission in a workspace of its own."""
    read = partial(handing_in.read_work, hand_in)
    if hand_in.audience == "class":
        incoming_work().request = OpenRequest(hand_in.name, read)
    else:
        source = Message("class.submission_name", name=hand_in.name, title=hand_in.summary.title)
        incoming_work().request = OpenRequest(source, read, hand_in)
