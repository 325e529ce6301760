"""Handing the open page in, or posting it on the class's board, from the Share dialog."""

from functools import partial

from pages.classwork import handing_in
from pages.share import outgoing
from pages.share.incoming import OpenRequest, incoming_work
from pages.state.visitor import workspace
from pages.ui.text import attempt, say, write
from sentemb_core.classroom.hand_ins import POST_HOURS, Audience, HandIn
from sentemb_core.classroom.summaries import summary_of
from sentemb_core.messages import Message
from sentemb_core.workspace.snapshots.capture import page_work


def draw() -> None:
    write(say("class.board.about", hours=POST_HOURS), "small")
    if work := outgoing.draw(partial(page_work, workspace())):
        is_exercise = workspace().page == "compare" and workspace().classwork.exercise
        audiences: tuple[Audience, ...] = ("class",) if is_exercise else ("teacher", "class")
        if is_exercise:
            write(say("class.board.use_exercise"), "note")
        handing_in.draw_form("post", lambda: (work.shared, summary_of(work.shared)), audiences)
    write(say("class.view.board"), "name")
    with attempt():
        handing_in.draw_posts(open_work)


def open_work(hand_in: HandIn) -> None:
    """Ask the next run to open a post beside the visitor's work, or a submission in a workspace of its own."""
    read = partial(handing_in.read_work, hand_in)
    source = Message(f"class.source.{hand_in.audience}", name=hand_in.name, title=handing_in.title_of(hand_in))
    incoming_work().request = OpenRequest(
        source, read, hand_in if hand_in.audience == "teacher" else None, hand_in.size
    )
