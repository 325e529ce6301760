"""The Workspaces menu in the header of every page: where work is kept, the list of workspaces, and deleting it all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from pages.state import services
from pages.state.tab import autosave, problem, this_tab
from pages.ui.text import ago, literal, say, write
from pages.ui.widgets import mirror
from pages.workspaces import actions
from sentemb_core.messages import Message
from sentemb_core.workspace.store.limits import KEPT_DAYS
from sentemb_core.workspace.store.records import LONGEST_WORKSPACE_NAME, WorkspaceSummary

_KEY = "workspaces"
_SHORT_LIST = 8


@dataclass
class _Unfolded:
    """Which parts of the open menu have been asked for."""

    whole_list: bool = False
    question: bool = False  # whether to delete everything


def draw() -> None:
    name = literal(autosave().name)
    if problem():
        look: dict[str, Any] = {"label": say("workspaces.button_not_saved", name=name), "type": "primary"}
    else:
        look = {"label": say("workspaces.button", name=name), "icon": ":material/folder_open:"}
    if st.session_state.get("workspaces_look") != look:  # Streamlit takes it for another menu, which would be closed
        st.session_state.workspaces_look, st.session_state[_KEY] = look, st.session_state.get(_KEY, False)
    menu = st.popover(**look, wrap=False, key=_KEY, on_change="rerun")
    if not menu.open:
        st.session_state.pop("unfolded", None)
        return
    unfolded, store, owner = st.session_state.setdefault("unfolded", _Unfolded()), services.store(), this_tab().owner
    with menu, st.container(key="workspaces-menu", gap="xsmall"):
        _draw_where_work_is_kept()
        _draw_open_workspace()
        others = [each for each in store.workspaces(owner) if each.id != autosave().workspace_id]
        _draw_list(say("workspaces.others"), others, _draw_other, unfolded)
        _draw_list(say("workspaces.deleted_lately", days=KEPT_DAYS), store.deleted(owner), _draw_deleted, unfolded)
        _draw_erasing(unfolded)


def _draw_where_work_is_kept() -> None:
    access, used = services.access(), _size(services.bytes_held(this_tab().owner))
    if why := problem():
        write(why, "error")
    elif access.shared:
        write(say(f"workspaces.kept.{'stored' if access.store else 'temporary'}", days=access.keep_days), "note")
    else:
        write(say("workspaces.kept.private", folder=services.home()), "note")
    write(say(f"workspaces.{'used_of' if access.shared else 'used'}", used=used, quota=access.quota_mb), "small")


def _draw_open_workspace() -> None:
    current = autosave().workspace_id
    state = mirror(f"workspace-name-{current}", autosave().name, lambda name: actions.request(actions.rename, name))
    st.text_input(say("workspaces.name"), max_chars=LONGEST_WORKSPACE_NAME, **state)
    with st.container(horizontal=True, gap="xsmall"):
        st.button(say("workspaces.start"), key="workspace-start", on_click=_closing(actions.start_afresh))
        st.button(say("workspaces.duplicate"), key="workspace-duplicate", on_click=_asking(actions.duplicate, current))
        # With the id in its key, the second click of a double click cannot delete the workspace that opens next.
        st.button(
            say("workspaces.delete"), key=f"workspace-delete-{current}", on_click=_closing(actions.delete, current)
        )


def _draw_list(
    title: str, listed: list[WorkspaceSummary], draw_buttons: Callable[[str], None], unfolded: _Unfolded
) -> None:
    if listed:
        write(title, "label")
    for each in listed if unfolded.whole_list else listed[:_SHORT_LIST]:
        row = st.container(
            horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall", key=f"workspace-row-{each.id}"
        )
        with row:
            with st.container(gap=None):
                write(each.name, "name")
                write(say("workspaces.details", changed=ago(each.changed_at), size=_size(each.size)), "small")
            draw_buttons(each.id)
    if len(listed) > _SHORT_LIST and not unfolded.whole_list:
        show = partial(setattr, unfolded, "whole_list", True)
        st.button(say("workspaces.show_all", count=len(listed)), key=f"all-{listed[0].id}", on_click=show)


def _draw_other(other: str) -> None:
    st.button(say("workspaces.open"), key=f"workspace-open-{other}", on_click=_closing(actions.switch_to, other))
    for name, action in (("duplicate", actions.duplicate), ("delete", actions.delete)):
        st.button(say(f"workspaces.{name}"), key=f"{name}-{other}", on_click=_asking(action, other), type="tertiary")


def _draw_deleted(deleted: str) -> None:
    st.button(say("workspaces.restore"), key=f"restore-{deleted}", on_click=_asking(actions.restore, deleted))


def _draw_erasing(unfolded: _Unfolded) -> None:
    ask = partial(setattr, unfolded, "question")
    with st.container(key="workspaces-erasing", gap="xsmall"):
        if not unfolded.question:
            st.button(say("workspaces.erase"), key="erase", on_click=ask, args=(True,), icon=":material/delete:")
            write(say("workspaces.erase_about"), "small")
            return
        write(say("workspaces.erase_question"), "warning")
        if services.access().board:
            write(say("class.stays_with_teacher"), "note")
        with st.container(horizontal=True, gap="xsmall"):
            st.button(say("workspaces.erase_no"), key="erase-no", on_click=ask, args=(False,))
            st.button(say("workspaces.erase_yes"), key="erase-yes", on_click=_closing(actions.erase), type="primary")


def _asking(action: Callable[..., None], *arguments: str) -> Callable[[], None]:
    return partial(actions.request, action, *arguments)


def _closing(action: Callable[..., None], *arguments: str) -> Callable[[], None]:
    def close_and_ask() -> None:
        actions.request(action, *arguments)
        st.session_state[_KEY] = False

    return close_and_ask


def _size(count: int) -> Message:
    if count < 10**6:
        return Message("workspaces.kilobytes", size=-(-count // 1000))
    return Message("workspaces.megabytes", size=count / 10**6)
