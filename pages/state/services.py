"""The services that one server shares among all its visitors. Each is made on first use."""

import math
import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from sentemb_core.analysis.maps.umap_service import UmapService
from sentemb_core.catalogue.downloads import Downloads
from sentemb_core.classroom.room import Classroom
from sentemb_core.cli.serve import access_from_flags
from sentemb_core.errors import SentembError, user_error
from sentemb_core.messages import Message
from sentemb_core.runtime.access import Access, access_at, has_announced_access
from sentemb_core.runtime.disk_cache import DiskCache, disk_budget
from sentemb_core.runtime.home import TemporaryHome, lasting_home
from sentemb_core.runtime.jobs import Job, JobQueue
from sentemb_core.workspace.store.limits import StoreLimits
from sentemb_core.workspace.store.pool import VisitorPool
from sentemb_core.workspace.store.store import Store

if TYPE_CHECKING:
    from sentemb_core.workspace.explainer import Explainer
    from sentemb_core.workspace.results import ResultCache
    from sentemb_core.workspace.training.trainings import Trainings

_VISITORS_SHARE_OF_CACHE = 0.15  # by default 300 MB, as much as a shared server lets one visitor's vectors take


@dataclass
class _Keeping:
    """What holds visitors' work. It is not in Streamlit's cache, because any browser can ask for that to be emptied."""

    temporary_home: TemporaryHome | None = None
    pools: dict[Path, VisitorPool] = field(default_factory=dict)  # by folder
    classrooms: dict[Path, Classroom] = field(default_factory=dict)
    lock: "threading.RLock" = field(default_factory=threading.RLock)


_keeping = _Keeping()


@st.cache_resource(show_spinner=False)
def result_cache() -> "ResultCache":
    from sentemb_core.workspace.results import ResultCache  # it imports torch, which the start need not wait for

    return ResultCache(take_turn=_take_turn)


@contextmanager
def _take_turn() -> Iterator[None]:
    """Hold a slot of a shared server's queue. A page shows its place meanwhile, and an edit ends its wait."""
    if not access().shared:
        yield
    elif get_script_run_ctx(suppress_warning=True) is None:
        with jobs().turn():
            yield
    else:
        place, served = st.empty(), st.session_state.visitor

        def show(position: int) -> None:
            place.progress(0.0, Message("job.waiting", position=position).render(served.workspace.language))

        with jobs().turn(served.owner, show):
            place.empty()
            yield


@st.cache_resource(show_spinner=False)
def explainer() -> "Explainer":
    from sentemb_core.workspace.explainer import Explainer

    return Explainer(result_cache())


@st.cache_resource(show_spinner=False)
def umap() -> UmapService:
    return UmapService()


@st.cache_resource(show_spinner=False)
def downloads() -> Downloads:
    return Downloads(jobs())


@st.cache_resource(show_spinner=False)
def jobs() -> JobQueue:
    return JobQueue(access().jobs)


@st.cache_resource(show_spinner=False)
def named_jobs() -> WeakValueDictionary[Hashable, Job[Any]]:
    """The jobs on collections that some tab holds, by their owner and by all that decides their result."""
    return WeakValueDictionary()


def access() -> Access:
    return access_at(st.get_option("server.address") or "")


def settle_access() -> None:
    """Announce the server's rules as it starts. The core, and each worker process, reads them from the environment."""
    host = st.get_option("server.address") or ""
    (access() if has_announced_access() else access_from_flags(host, is_public=False)).save_to_environment()


def become_shared() -> None:
    """Turn a private server into a shared one. From here on, no page can reach the private user's work."""
    access_from_flags("", is_public=True).save_to_environment()
    jobs.clear()  # a shared server's queue has another width


def home() -> Path:
    """The folder in which work, vectors and results are kept. It may be missing or read-only."""
    if folder := lasting_home(access()):
        return folder
    with _keeping.lock:
        _keeping.temporary_home = _keeping.temporary_home or TemporaryHome()
        return _keeping.temporary_home.folder


def disk_cache() -> DiskCache:
    """The vectors and results that are kept on disk. `tasks.disk()` is one visitor's part of it."""
    return _disk_cache(str(home() / "cache"))


@st.cache_resource(show_spinner=False)
def _disk_cache(folder: str) -> DiskCache:
    limits = (_VISITORS_SHARE_OF_CACHE, access().keep_days * 24 * 3600) if access().shared else ()
    cache = DiskCache(Path(folder), disk_budget(), *limits)
    cache.trim()  # the budget may have been lowered, or the disk may have filled
    return cache


def store() -> Store:
    """The workspaces on disk."""
    return visitors().store


def visitors() -> VisitorPool:
    """The workspaces in memory."""
    with _keeping.lock:
        if (folder := home()) not in _keeping.pools:
            rules = access()
            limits = StoreLimits(rules.quota_mb * 10**6, rules.store_mb * 10**6, rules.keep_days)
            _keeping.pools[folder] = VisitorPool(Store(folder, limits if rules.shared else None))
        return _keeping.pools[folder]


def classroom() -> Classroom:
    """The class's votes, exercises and submissions. Its file is made when it is first asked anything."""
    with _keeping.lock:
        if (folder := home()) not in _keeping.classrooms:
            _keeping.classrooms[folder] = Classroom(folder)
        return _keeping.classrooms[folder]


def bytes_held(owner: str) -> int:
    """What counts against an owner's quota: their workspaces, and all that they have handed in."""
    used = store().usage(owner)
    with suppress(SentembError):
        used += classroom().hand_ins.bytes_of(owner) if access().board else 0
    return used


def room_left(owner: str) -> float:
    return access().quota_mb * 10**6 - bytes_held(owner) if access().shared else math.inf


def require_room(owner: str) -> None:
    """Refuse to add to an owner's work if it is past their quota, as what is past it waits in the server's memory."""
    if room_left(owner) < 0:
        raise user_error("store.no_room")


def close_store() -> None:
    """Save what still waits, and remove the temporary folder if there is one. The server does this as it stops."""
    with _keeping.lock:
        while _keeping.pools:
            _keeping.pools.popitem()[1].store.close()
        while _keeping.classrooms:
            _keeping.classrooms.popitem()[1].records.close()
        if _keeping.temporary_home:
            _keeping.temporary_home.remove()
        _keeping.temporary_home = None


def trainings() -> "Trainings":
    """The runs of the Train page that this server is carrying out."""
    return _trainings(str(home() / "runs"), jobs())


@st.cache_resource(show_spinner=False, hash_funcs={JobQueue: id})
def _trainings(folder: str, queue: JobQueue) -> "Trainings":
    from sentemb_core.workspace.training.trainings import Trainings

    return Trainings(queue, Path(folder), access())


def erase(owner: str) -> None:
    """Delete all that the server holds for an owner. Raises a `SentembError` if the disk refuses."""
    trainings().cancel_all(owner)
    closed = visitors().close_all(owner)
    result_cache().forget(owner, [entry for visitor in closed for entry in visitor.user_methods.values()])
    is_forgotten = disk_cache().forget(owner)
    store().erase(owner)
    if access().board:
        classroom().forget(owner)
    if not is_forgotten:
        raise user_error("store.cache_not_erased")


def erase_later(owner: str) -> None:
    """Erase without waiting for the disk. What cannot be erased is left to expire."""

    def try_to_erase() -> None:
        with suppress(SentembError):
            erase(owner)

    threading.Thread(target=try_to_erase, daemon=True).start()
