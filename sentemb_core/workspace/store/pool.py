"""The workspaces that a server has in memory. One whose tab has gone waits for a while, with its jobs and its Undo."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from sentemb_core.messages import Message
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.store.autosave import Autosave
from sentemb_core.workspace.store.store import Store
from sentemb_core.workspace.visitor import Visitor

WAITING_SECONDS = 30 * 60
MOST_WAITING, MOST_WAITING_IN_ALL = 4, 60  # for each owner, and for the server


class OpenWorkspace(NamedTuple):
    """A visitor, with the object that saves their workspace."""

    visitor: Visitor
    autosave: Autosave


@dataclass(eq=False)
class _Place:
    """An open workspace, and the connection that is using it."""

    opened: OpenWorkspace
    holder: object | None
    released_at: float = 0


class VisitorPool:
    """Hands each connection a visitor of its own. A `holder` is any object that stands for one connection."""

    def __init__(self, store: Store, waiting_seconds: float = WAITING_SECONDS) -> None:
        self.store, self._waiting_seconds = store, waiting_seconds
        self._places: list[_Place] = []
        self._lock = threading.Lock()

    def open(self, holder: object, owner: str, workspace_id: str) -> OpenWorkspace:
        """The visitor that waits in this workspace, or else a new one. A `SentembError` says why there is none."""
        if found := self._take(holder, owner, lambda autosave: autosave.workspace_id == workspace_id):
            return found
        visitor = Visitor(Workspace(), owner=owner)
        return self._add(holder, OpenWorkspace(visitor, Autosave(self.store, visitor, workspace_id)))

    def start(self, holder: object, owner: str, workspace: Workspace) -> OpenWorkspace:
        """A visitor in a workspace that is not stored yet. One that waits is preferred, as it may have jobs running."""
        if found := self._take(holder, owner, lambda autosave: not autosave.is_stored):
            return found
        visitor = Visitor(workspace, owner=owner)
        return self._add(holder, OpenWorkspace(visitor, Autosave(self.store, visitor)))

    def resume(self, holder: object, opened: OpenWorkspace) -> bool:
        """Make sure that a visitor is the holder's. Returns False if another has taken it, or if it has been closed."""
        return self._take(holder, opened.visitor.owner, lambda autosave: autosave is opened.autosave) is not None

    def release(self, holder: object) -> None:
        """Let the holder's visitor wait for the next connection. This does not wait for the disk."""
        with self._lock:
            self._release(holder)

    def of_owner(self, owner: str) -> list[tuple[Visitor, bool]]:
        """The owner's visitors in memory, each with whether a tab has it open."""
        with self._lock:
            places = [place for place in self._places if place.opened.visitor.owner == owner]
        return [(place.opened.visitor, place.holder is not None) for place in places]

    def close_waiting(self, owner: str, workspace_id: str) -> list[Visitor]:
        """Close and return the waiting visitors of a deleted workspace. An open tab finds that out for itself."""
        removed = self._remove(
            lambda place: place in self._waiting(owner) and place.opened.autosave.workspace_id == workspace_id
        )
        for opened in removed:
            opened.autosave.close()
            opened.visitor.close()
        return [opened.visitor for opened in removed]

    def close_all(self, owner: str) -> list[Visitor]:
        """Stop an owner's jobs and save nothing more for them, as their work is being erased. Returns the visitors."""
        removed = self._remove(lambda place: place.opened.visitor.owner == owner)
        for opened in removed:
            opened.autosave.closed = Message("store.erased")
            opened.visitor.close()
        return [opened.visitor for opened in removed]

    def clear_away(self) -> None:
        """Close the visitors that have waited too long, and the oldest ones if too many are waiting."""

        def is_abandoned(place: _Place) -> bool:
            newer = [
                other.opened.visitor.owner
                for other in self._places
                if other.holder is None and other.released_at > place.released_at
            ]
            is_surplus = len(newer) >= MOST_WAITING_IN_ALL or newer.count(place.opened.visitor.owner) >= MOST_WAITING
            is_old = time.monotonic() - place.released_at >= self._waiting_seconds
            return place.holder is None and (is_surplus or is_old)

        for opened in self._remove(is_abandoned):
            opened.visitor.close()
            opened.autosave.save()

    def _take(self, holder: object, owner: str, is_wanted: Callable[[Autosave], bool]) -> OpenWorkspace | None:
        with self._lock:
            held = [place for place in self._places if place.holder is holder and place.opened.visitor.owner == owner]
            for place in held + sorted(self._waiting(owner), key=lambda place: -place.released_at):
                if is_wanted(place.opened.autosave) and not place.opened.autosave.closed:
                    self._release(holder)
                    place.holder = holder
                    return place.opened
        return None

    def _add(self, holder: object, opened: OpenWorkspace) -> OpenWorkspace:
        with self._lock:
            self._release(holder)
            self._places.append(_Place(opened, holder))
        return opened

    def _release(self, holder: object) -> None:
        for place in self._places:
            if place.holder is holder:
                place.holder, place.released_at = None, time.monotonic()

    def _waiting(self, owner: str) -> list[_Place]:
        return [place for place in self._places if place.holder is None and place.opened.visitor.owner == owner]

    def _remove(self, condition: Callable[[_Place], bool]) -> list[OpenWorkspace]:
        with self._lock:
            removed = [place for place in self._places if condition(place)]
            self._places = [place for place in self._places if place not in removed]
        return [place.opened for place in removed]
