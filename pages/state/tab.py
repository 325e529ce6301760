"""Which workspace this browser tab has open: finding it again after a reload or a restart, and changing to another."""

from dataclasses import dataclass, field
from secrets import token_hex

import streamlit as st

from pages.state import services
from pages.state.cookie import browser_owner
from pages.state.visitor import fresh_workspace, serve
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message
from sentemb_core.workspace.store.autosave import Autosave
from sentemb_core.workspace.store.pool import OpenWorkspace, VisitorPool


@dataclass
class Tab:
    """What the server knows about one tab, for as long as Streamlit keeps its session."""

    owner: str
    has_cookie: bool  # if not, the owner is made up, and their work is erased when the connection ends
    opened: OpenWorkspace | None = None
    remembered: str | None = None  # the workspace's id as the browser has it: None until it answers, and "" for none
    id: str = field(default_factory=lambda: token_hex(8))  # tells the browser that the session is a new one
    erasures: int = 0  # how often "Delete my work" has been carried out here


@dataclass(eq=False)
class _Connection:
    """Stands for the tab's connection to the server, from when it is made until it is lost."""

    tab: Tab
    pool: VisitorPool

    def end(self) -> None:
        self.pool.release(self)
        if not self.tab.has_cookie:
            services.erase_later(self.tab.owner)


@st.cache_resource(scope="session", on_release=_Connection.end, show_spinner=False)
def _connection_of(tab_id: str) -> _Connection:
    """Streamlit releases what a session has cached as soon as its connection is lost."""
    return _Connection(this_tab(), services.visitors())


def _connection() -> _Connection:
    return _connection_of(this_tab().id)


def this_tab() -> Tab:
    if "tab" not in st.session_state:
        owner = browser_owner()
        st.session_state.tab = Tab(token_hex(16), has_cookie=False) if owner is None else Tab(owner, has_cookie=True)
    found: Tab = st.session_state.tab
    return found


def is_private_on_shared_server() -> bool:
    """Whether this tab was opened while the server was private, and the server has become shared since."""
    return services.access().shared and not this_tab().owner


def autosave() -> Autosave:
    """The open workspace's id, its name, and whether it is being saved."""
    opened = this_tab().opened
    assert opened
    return opened.autosave


def problem() -> Message | None:
    """Why this tab's work is not being kept, and what to do about it."""
    return autosave().problem if this_tab().has_cookie else Message("workspaces.no_cookie")


def restore() -> bool:
    """Give this run its visitor, and save what the callbacks before it have changed. Each full run begins with this.

    Returns False if the owner has several workspaces, and the browser has yet to say which one this tab had open.
    """
    tab = this_tab()
    if earlier := tab.opened:
        is_ours = services.visitors().resume(_connection(), earlier)  # another tab may have taken it up meanwhile
        if is_ours:
            earlier.autosave.sync()
        else:
            earlier.autosave.save()
        if not is_ours or earlier.autosave.closed:
            closed = earlier.autosave.closed
            open_or_fall_back("" if closed else earlier.autosave.workspace_id, earlier.visitor.workspace.language)
            if closed:
                autosave().notices.append(closed)
    elif tab.remembered is None and len(services.store().workspaces(tab.owner)) > 1:
        return False
    else:
        open_or_fall_back(tab.remembered or "")
    return True


def open_workspace(workspace_id: str) -> None:
    """Change to another of the owner's workspaces. The jobs in the one that is left carry on."""
    tab = this_tab()
    if tab.opened:
        tab.opened.autosave.save()
    _use(services.visitors().open(_connection(), tab.owner, workspace_id))
    services.store().note_visit(tab.owner, workspace_id)


def open_or_fall_back(workspace_id: str, language: str | None = None) -> None:
    """Open this workspace, or else the latest, or else a fresh one, and say why the others could not be opened."""
    tab, store, losses = this_tab(), services.store(), list[Message]()
    known = {each.id for each in store.workspaces(tab.owner)}
    for wanted in dict.fromkeys(filter(None, [workspace_id, store.latest(tab.owner)])):
        try:
            open_workspace(wanted)
            break
        except SentembError as error:
            if wanted in known and isinstance(error.message, Message):
                losses.append(error.message)
            elif wanted == tab.remembered:
                losses.append(why_gone())
    else:
        _use(services.visitors().start(_connection(), tab.owner, fresh_workspace(language)))
    st.session_state.visitor.losses += losses


def why_gone() -> Message:
    """What to tell a tab whose workspace the store does not have."""
    access = services.access()
    if not services.store().is_readable(this_tab().owner):
        return Message("workspaces.gone.unreadable")
    if not access.shared:
        return Message("workspaces.gone.private")
    return Message("workspaces.gone.stored" if access.store else "workspaces.gone.temporary", days=access.keep_days)


def _use(opened: OpenWorkspace) -> None:
    tab = this_tab()
    serve(opened.visitor)
    tab.opened = opened
    opened.autosave.sync()
