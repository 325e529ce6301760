"""Loads the methods that a command names. A served model gets the disk cache, and says what it is about to send."""

import os
import sys
from collections.abc import Sequence

from sentemb_core.catalogue.loading import load
from sentemb_core.catalogue.outside import from_vector_file, import_function
from sentemb_core.cli.console import print_note
from sentemb_core.files.endpoints import Endpoint, Gate
from sentemb_core.messages import Message
from sentemb_core.models.black_boxes.served import ServedMethod
from sentemb_core.models.method import Method
from sentemb_core.runtime.access import Access
from sentemb_core.runtime.disk_cache import DiskCache, disk_budget
from sentemb_core.runtime.home import lasting_home
from sentemb_core.runtime.method_ids import FUNCTION_PREFIX, VECTORS_PREFIX
from sentemb_core.runtime.precision import Precision


class _Announcer(Gate):
    """Prints how many texts are about to be sent. Naming the endpoint in the command is the user's agreement."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._announced = endpoint, set[str]()

    def ask(self, texts: Sequence[str], is_data_set: bool = False) -> None:
        if new := {*texts} - self._announced:
            self._announced |= new
            print_note(Message("outside.sending", count=len(new), url=self._endpoint.url))


def load_named(name: str, device: str, texts: Sequence[str] | None = None, precision: Precision = "exact") -> Method:
    """`texts` are the command's own rows, for a file of vectors that has no texts beside it."""
    if name.startswith(FUNCTION_PREFIX):
        sys.path.append(os.getcwd())
        return import_function(name)
    method = from_vector_file(name, texts) if name.startswith(VECTORS_PREFIX) else load(name, device)
    method = method.with_precision(precision)
    if isinstance(method, ServedMethod) and (home := lasting_home(Access())):
        method.served.gate = _Announcer(method.served.endpoint)
        method.served.disk = DiskCache(home / "cache", disk_budget()).of("")
    return method


def announce_stream(method: Method, count: int) -> None:
    """Let a served model speak once for a file that may be too large to hold, and not for each batch."""
    if isinstance(method, ServedMethod):
        method.served.gate = Gate()
        print_note(Message("outside.sending_up_to", count=count, url=method.served.endpoint.url))
