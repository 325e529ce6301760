"""The visitor whom this run of the page serves. Each browser tab has one, which `pages.state.tab` finds for it."""

import threading
from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from sentemb_core.runtime.access import running_access
from sentemb_core.runtime.page_runs import PAGE_RUNS
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.parts.compare import ComparePart
from sentemb_core.workspace.visitor import Visitor

_this_thread = threading.local()


def visitor() -> Visitor:
    """Whatever this run changes in the visitor's workspace is saved when the run ends."""
    if not hasattr(_this_thread, "visitor"):  # a run asks hundreds of times, and the session's state is slow to read
        take_place_in_line()
        serve(st.session_state.get("visitor") or Visitor(fresh_workspace()))
    found: Visitor = _this_thread.visitor
    return found


def serve(served: Visitor) -> None:
    """Make this the tab's visitor."""
    st.session_state.visitor = served
    if getattr(_this_thread, "visitor", None) is not served:
        _this_thread.visitor = served
        _after_this_run(lambda: served.save())


def take_place_in_line() -> None:
    """On a shared server, wait until the runs of other visitors' pages that came first are over."""
    if not hasattr(_this_thread, "has_waited") and running_access().shared:
        _this_thread.has_waited, context = True, get_script_run_ctx()
        PAGE_RUNS.wait(is_urgent=not (context and context.fragment_ids_this_run))
        _after_this_run(partial(PAGE_RUNS.leave, threading.current_thread()))


def workspace() -> Workspace:
    return visitor().workspace


def fresh_workspace(language: str | None = None) -> Workspace:
    """New work starts on an example, by default in the browser's language."""
    language = language or ("zh" if (st.context.locale or "").lower().startswith("zh") else "en")
    return Workspace(language, compare=ComparePart(chosen=f"paraphrase.{language}"))


def method_name(method_id: str) -> str:
    """The name that the page shows for a method, in the visitor's language."""
    return visitor().entry(method_id).text("name").render(workspace().language)


def _after_this_run(action: Callable[[], None]) -> None:
    """Streamlit runs callbacks, pages and fragments in a thread that ends with them, even if they are interrupted."""
    run = threading.current_thread()

    def wait_and_act() -> None:
        run.join()
        action()

    threading.Thread(target=wait_and_act, daemon=True).start()
