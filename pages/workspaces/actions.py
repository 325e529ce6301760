"""What can be done with whole workspaces: making, opening, renaming, copying and deleting them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from pages.state import services, tab
from pages.state.refusals import carry_out
from pages.state.visitor import fresh_workspace, visitor
from pages.ui import typed_text
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.documents import Document, to_document
from sentemb_core.workspace.store.loading import load
from sentemb_core.workspace.store.store import copy_name
from sentemb_core.workspace.store.tabs import has_other_work

_PARAMETER = "workspace"  # an address that ends in ?workspace=new starts afresh


@dataclass
class Arrival:
    """Why the tab has changed to this workspace, and the one that it came from."""

    description: Message | None = None
    came_from: str | None = None


@dataclass
class Deletion:
    """The workspace that has just been deleted, for Undo."""

    workspace_id: str = ""
    name: str = ""
    was_open: bool = False


def request(action: Callable[..., None], *arguments: str) -> None:
    """Ask the coming run to do something. By then, an edit that came with the click is in the workspace it was for."""
    st.session_state.setdefault("workspace_requests", []).append(partial(action, *arguments))


def carry_out_requests() -> None:
    for action in st.session_state.pop("workspace_requests", []):
        carry_out(action)


def start_afresh_if_asked() -> None:
    if st.query_params.get(_PARAMETER) == "new":
        fresh = fresh_workspace()
        tab.open_workspace(_create(Message("workspaces.new_name").render(fresh.language), to_document(fresh)))
        del st.query_params[_PARAMETER]


def start_afresh() -> None:
    """Change to a new workspace with nothing in it. The earlier one stays in the list."""
    fresh = fresh_workspace(visitor().workspace.language)
    name = Message("workspaces.new_name").render(fresh.language)
    switch_to(_create(name, to_document(fresh)), Message("workspaces.started"))


def open_as_new(name: str, workspace: Workspace, description: Message) -> None:
    """Store a workspace under a free name and change to it. If the owner has the same work already, change to that.

    A submission is the same only if its methods and its focus are too, as it must open as the student left it.

    `description` is then shown above the page, with a button that leads back. `visitor()` is another from here on.
    """
    services.require_room(visitor().owner)
    document = to_document(workspace)
    switch_to(
        _find_same(document, is_exact=bool(workspace.classwork.submission)) or _create(name, document), description
    )
    visitor().going_to = workspace.page


def switch_to(workspace_id: str, description: Message | None = None) -> None:
    """Change to a workspace, on the page where it was left."""
    earlier = tab.autosave()
    tab.open_workspace(workspace_id)
    arrival = visitor().state_of(Arrival)
    arrival.description = description
    arrival.came_from = earlier.workspace_id if earlier.is_stored and earlier.workspace_id != workspace_id else None
    visitor().going_to = visitor().workspace.page


def rename(name: str) -> None:
    """Rename the open workspace."""
    saver = tab.autosave()
    if " ".join(name.split()) != saver.name:
        saver.keep()
        services.store().rename(visitor().owner, saver.workspace_id, _free_name(name))
        saver.sync()


def duplicate(workspace_id: str) -> None:
    services.require_room(visitor().owner)
    name = copy_name(_stored_name(workspace_id), visitor().workspace.language)
    services.store().duplicate(visitor().owner, workspace_id, _free_name(name))


def delete(workspace_id: str) -> None:
    """Delete a workspace, and stop its jobs. If it is the open one, change to the latest of the others."""
    owner, name, was_open = visitor().owner, _stored_name(workspace_id), workspace_id == tab.autosave().workspace_id
    services.store().delete(owner, workspace_id)
    if was_open:
        tab.autosave().close()
        tab.open_or_fall_back("", visitor().workspace.language)
    for closed in services.visitors().close_waiting(owner, workspace_id):
        if run_id := closed.workspace.train.running:
            services.trainings().stop(closed, run_id)
    deletion = visitor().state_of(Deletion)
    deletion.workspace_id, deletion.name, deletion.was_open = workspace_id, name, was_open


def restore(workspace_id: str) -> None:
    """Put a deleted workspace back in the list. If it has just been deleted while it was open, open it again."""
    store, owner, deletion = services.store(), visitor().owner, visitor().state_of(Deletion)
    if was_just_deleted := deletion.workspace_id == workspace_id:
        deletion.workspace_id = ""
    for each in store.deleted(owner):
        if each.id == workspace_id:
            store.rename(owner, workspace_id, _free_name(each.name))
    store.restore(owner, workspace_id)
    if was_just_deleted and deletion.was_open:
        switch_to(workspace_id)


def erase() -> None:
    """Delete all the owner's work for good, and start again with none."""
    owner, language = visitor().owner, visitor().workspace.language
    tab.this_tab().erasures += 1
    typed_text.discard_drafts()
    try:
        services.erase(owner)
    finally:
        tab.open_or_fall_back("", language)
    tab.autosave().notices.append(Message("store.erased"))
    if services.access().board:
        tab.autosave().notices.append(Message("class.stays_with_teacher"))


def _free_name(name: str) -> str:
    return services.store().free_name(tab.this_tab().owner, name)


def _stored_name(workspace_id: str) -> str:
    """A workspace's name. If it is the open one and nothing has been done in it yet, it is stored first."""
    if workspace_id == tab.autosave().workspace_id:
        tab.autosave().keep()
    return services.store().open(visitor().owner, workspace_id).name


def _create(name: str, document: Document) -> str:
    return services.store().create(tab.this_tab().owner, _free_name(name), document)


def _find_same(document: Document, is_exact: bool) -> str | None:
    store, owner = services.store(), tab.this_tab().owner
    visitor().save()
    for each in store.workspaces(owner):
        try:
            stored, losses = load(store.open(owner, each.id))
        except SentembError:
            continue
        found = to_document(stored)
        if not losses and (found == document if is_exact else not has_other_work(found, document)):
            return each.id
    return None
