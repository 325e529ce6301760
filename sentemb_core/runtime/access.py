"""The rules for what a server lets its visitors do. A private server allows nearly all, and a shared one little."""

import ipaddress
import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache

from sentemb_core.runtime.method_ids import API_PREFIX

_ENVIRONMENT_VARIABLE = "SENTEMB_ACCESS"  # carries the command's flags to the pages, which Streamlit starts by itself
EVERY_INTERFACE = ("0.0.0.0", "::")


@dataclass(frozen=True)
class Access:
    """A server's permissions. The defaults are those of a private server, which only its own computer can reach."""

    shared: bool = False
    paths: bool = True  # reading this computer's files and folders by name
    hub_models: bool = True  # naming models outside the catalogue
    hub_data: bool = True  # naming data sets beyond those that the pages offer
    board: bool = False  # a class with a teacher, votes, submissions and a board for posts
    jobs: int = 2  # training runs and large jobs at one time; 0 for no limit
    store: str = ""  # the folder for visitors' work, if the operator has named one
    quota_mb: int = 200  # the work that a shared server keeps for one browser
    store_mb: int = 5000  # and for all browsers together
    keep_days: float = 30  # how long a shared server keeps a browser's work after its last visit
    offered: Sequence[str] = ()  # the ids of the served models and the Python functions that the operator has named
    public_url: str = ""  # the address that visitors use, if the operator has named one
    may_become_shared: bool = False  # whether a request under a public name makes it shared, and is not refused

    @property
    def names_models(self) -> bool:
        """Whether visitors may name any model outside the catalogue, by folder or by hub id."""
        return self.paths or self.hub_models

    def allows_model(self, model: str) -> bool:
        """Whether visitors may load this model. As in loading, a folder wins over a hub id of the same name."""
        return self.paths if os.path.isdir(os.path.expanduser(model)) else self.hub_models

    def allows_outside(self, method_id: str) -> bool:
        """Whether visitors may use this served model or function. Only a private server's user may name an endpoint."""
        return method_id in self.offered or (method_id.startswith(API_PREFIX) and not self.shared)

    def save_to_environment(self) -> None:
        os.environ[_ENVIRONMENT_VARIABLE] = json.dumps(asdict(self))


def shared_access(
    paths: bool = False, hub_models: bool = False, hub_data: bool = False, board: bool = False, jobs: int | None = None
) -> Access:
    """Return a shared server's permissions, which allow only what the arguments turn on."""
    if jobs is None:
        jobs = max(1, (os.cpu_count() or 2) // 2)  # the other half of the cores keeps the pages responsive
    return Access(True, paths, hub_models, hub_data, board, jobs)


def running_access() -> Access:
    """Return the permissions that this process was given. Outside a server, they are those of a private one."""
    return _parsed(os.environ.get(_ENVIRONMENT_VARIABLE, "{}"))


@lru_cache(maxsize=1)
def _parsed(announced: str) -> Access:
    return Access(**json.loads(announced))


def has_announced_access() -> bool:
    """Whether this process was given permissions. Under a plain `streamlit run`, it is not."""
    return _ENVIRONMENT_VARIABLE in os.environ


def access_at(host: str) -> Access:
    """Return the running server's permissions. One that others can reach is shared, however it was started."""
    requested = running_access()
    return requested if requested.shared or is_loopback(host) else shared_access()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
