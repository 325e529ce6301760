"""Opening a link, a workspace file, a saved method or a post. It opens whole or not at all, and replaces no work."""

import logging
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any

import streamlit as st

from pages.state import services
from pages.state.visitor import visitor
from pages.ui.text import say
from sentemb_core.classroom.hand_ins import HandIn
from sentemb_core.errors import SentembError, user_error
from sentemb_core.messages import Message
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.documents import to_document
from sentemb_core.workspace.merging import apply_change
from sentemb_core.workspace.parts.classwork import ClassPart
from sentemb_core.workspace.snapshots import PARAMETER
from sentemb_core.workspace.visitor import Visitor

if TYPE_CHECKING:  # these import torch, which a run with nothing to open need not wait for
    from sentemb_core.models.storage import SavedMethod
    from sentemb_core.workspace.snapshots.shared_work import SharedWork

_BYTES_PER_UNIT = 250  # bytes that count as one character of work, so that a file of up to 1 MB is never queued

OpenAsNew = Callable[[str, Workspace, Message], None]  # takes a name, a workspace, and the notice to show there


@dataclass(frozen=True, eq=False)
class OpenRequest:
    """A request to open something. A widget's callback leaves it for the next run to carry out."""

    source: Message | str  # what messages call it
    read: Callable[[], "SharedWork"]
    submission: HandIn | None = None  # if it is one, it always gets a workspace of its own
    size: int = 0  # its bytes, if it may be large


@dataclass
class Incoming:
    """What the visitor is opening, and what came of it."""

    request: OpenRequest | None = None
    outcome: SentembError | Message | None = None  # an opening that can be undone has the notice of Undo instead
    openings: int = 0  # how many have ended, and for how many of them the page has scrolled up to the notice
    noticed: int = 0
    approved: set[str] = field(default_factory=set)  # the models that the visitor has agreed to load
    allowed: set[str] = field(default_factory=set)  # those of them that are now on this computer


def incoming_work() -> Incoming:
    return visitor().state_of(Incoming)


def ask_for_link(payload: Callable[[], str]) -> None:
    """Ask the next run to open a link."""
    from sentemb_core.workspace.snapshots.formats import THE_LINK, read_link

    incoming_work().request = OpenRequest(THE_LINK, lambda: read_link(payload()))


def ask_to_open_file(name: str, content: bytes) -> None:
    """Ask the next run to open a workspace file or a saved method."""
    from sentemb_core.workspace.snapshots.formats import read_file

    incoming_work().request = OpenRequest(name, lambda: read_file(content, name), size=len(content))


def ask_to_open_saved(name: str, read: Callable[[], "SavedMethod"]) -> None:
    """Ask the next run to open a saved method, which `read` finds on this computer."""
    from sentemb_core.workspace.snapshots.saved_method import work_of

    incoming_work().request = OpenRequest(name, lambda: work_of(read()))


def receive(open_as_new: OpenAsNew) -> None:
    """Open what the address or an earlier click asks for. This runs before the page is chosen, as it may change it."""
    if (payload := st.query_params.get(PARAMETER)) is not None:
        ask_for_link(lambda: payload)
    state = incoming_work()
    if request := state.request:
        with st.spinner(say("column.working")):
            try:
                services.require_room(visitor().owner)
                with services.result_cache().costs.paying("open", request.size // _BYTES_PER_UNIT, is_light=True):
                    _open(request, visitor(), state, open_as_new)
            except SentembError as error:
                state.request, state.outcome = None, _without_traceback(error)
            except Exception as error:  # the request outlasts a reload, so it would fail again on every visit
                logging.getLogger(__name__).exception("Shared work could not be opened.")
                state.request = None
                state.outcome = user_error("damaged_work", source=request.source, reason=type(error).__name__)
            incoming_work().openings += 1
            visitor().save()
            if payload is not None:  # only now, so that a reload finds either the link or its work
                del st.query_params[PARAMETER]


def notice_row(name: str) -> Any:
    return st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall", key=f"notice-{name}")


def _open(request: OpenRequest, opener: Visitor, state: Incoming, open_as_new: OpenAsNew) -> None:
    """Streamlit can stop a run wherever it draws or reads its session state, so the changes below do neither."""
    from sentemb_core.workspace.snapshots import opening, waiting

    shared, own, cache = request.read(), deepcopy(opener.workspace), services.result_cache()
    opener.connections.withdraw_all()
    if reason := Message("apart.submission") if request.submission else opening.why_not_beside(own, shared):
        in_use = waiting.models_in_use(own)
        apart = opening.as_workspace(shared, cache, hurry=True, in_use=in_use, language=own.language)
        if sent := request.submission:
            apart.classwork = ClassPart(sent.exercise, sent.id)
        source = request.source
        name = PureWindowsPath(source).stem if isinstance(source, str) else source.render(own.language)
        open_as_new(name, apart, Message("share.opened_apart", source=source, reason=reason))
        state.request, state.outcome = None, None
        return
    after = opening.added(own, shared, cache)
    if state.request is not request:  # a later run has already opened it
        return
    state.request, state.outcome, state.approved, state.allowed = None, None, set(), set()
    if shared.holds("page"):  # the page is left out of Undo, because the address decides it
        opener.going_to, after.page = after.page, own.page
    if (before := to_document(own)) == to_document(after):
        state.outcome = Message("share.had_already", source=request.source)
    with opener.undoable(Message("share.opened", source=request.source)):
        apply_change(opener.workspace, before, to_document(after))


def _without_traceback(error: SentembError) -> SentembError:
    """A traceback would keep the refused file in memory for as long as the error is shown."""
    return SentembError(error.message)
