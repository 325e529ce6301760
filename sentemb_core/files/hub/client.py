"""What downloads of models and data sets share: the hub's address, the quick failure and the progress.

`huggingface_hub` is imported inside the functions, because most runs never ask a hub for anything.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

from sentemb_core.errors import SentembError
from sentemb_core.files.hub import failures
from sentemb_core.runtime.jobs import Cancelled, Progress

RepositoryType = Literal["model", "dataset"]
_Returned = TypeVar("_Returned")

_FIRST_ANSWER = 8.0  # seconds within which the hub must answer at all
_MAX_LISTING_WAIT = 300  # seconds; caps HF_HUB_ETAG_TIMEOUT once the hub has answered


def endpoint() -> str:
    """Return the address of the hub: `HF_ENDPOINT` if it is set, or else huggingface.co."""
    from huggingface_hub import constants

    return (os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")


def list_files(
    repository: str, kind: RepositoryType, anonymous: bool = False, *, revision: str | None = None
) -> dict[str, int | None]:
    """Return a repository's file names, each with its size in bytes if the hub gives it.

    Every download starts here. It fails within seconds if the hub is silent, where the library would wait for minutes.
    """
    from huggingface_hub import HfApi, get_session

    # The request's own timeout covers neither looking up the host nor trying each of its addresses in turn.
    answer = _start_thread(lambda: get_session().head(endpoint(), timeout=2 * _FIRST_ANSWER, follow_redirects=False))
    if not wait([answer], _FIRST_ANSWER).done:
        raise TimeoutError(f"no answer in {_FIRST_ANSWER:g} s")
    answer.result()
    api = HfApi(endpoint=endpoint(), token=False if anonymous else None)
    describe = api.model_info if kind == "model" else api.dataset_info
    listing = describe(repository, revision=revision, timeout=_listing_timeout(), files_metadata=True)
    return {file.rfilename: file.size for file in listing.siblings or []}


def download_files(model: str, names: list[str], progress: Progress | None, *, revision: str | None = None) -> Path:
    """Download these files of a model into the cache, and return their folder.

    `progress` is given the bytes received and expected. Without it, a terminal shows a progress bar.
    `revision` is a branch, a tag or a commit. The folder is named after its commit.
    """
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import tqdm

    keep_to_endpoint()
    bar = tqdm(desc=model, unit="B", unit_scale=True, leave=False, disable=True if progress else None)
    progress, listed = progress or Progress(), threading.Event()
    # The library first asks for the revision and the file tree, and neither request can be given a timeout.
    allowed, started = 2 * _listing_timeout(), time.monotonic()
    reporting = _reporting_bar(progress, listed, partial(_bytes_missing, model, revision, names))
    options = {"endpoint": endpoint(), "max_workers": 1, "tqdm_class": reporting}
    download = _start_thread(lambda: Path(snapshot_download(model, revision=revision, allow_patterns=names, **options)))
    try:
        while not wait([download], 0.1).done:
            if not listed.is_set() and time.monotonic() - started > allowed:
                list_files(model, "model", revision=revision)  # raises the cause if the library is waiting out a 429
                raise TimeoutError(f"no answer in {allowed:g} s")
            bar.total = progress.total
            bar.update(progress.done - bar.n)
    except KeyboardInterrupt:
        progress.cancelled.set()  # Python would otherwise wait for the library's thread to finish the file
        raise
    finally:
        bar.close()
    folder = download.result()
    # If the hub fails midway, the library returns whatever the cache already has.
    if missing := [name for name in names if not (folder / name).exists()]:
        raise FileNotFoundError(f"{missing[0]} did not arrive")
    return folder


@contextmanager
def translating_errors(repository: str, kind: RepositoryType) -> Iterator[None]:
    """Turn whatever goes wrong inside the block into a user error that names the cause and the remedy."""
    try:
        yield
    except (SentembError, Cancelled):
        raise
    except Exception as error:  # the library lets through its own errors, those of HTTP and those of the disk
        raise failures.explained(error, repository, kind == "dataset", endpoint()) from error


def is_connection_error(error: SentembError) -> bool:
    """Whether the hub failed to deliver, as opposed to a wrong name or a fault of the cache."""
    return getattr(error.message, "key", None) in failures.NOT_DELIVERED


def is_official(address: str) -> bool:
    """Whether a web address is on Hugging Face's own hub, and not on a mirror."""
    return urlsplit(address).hostname in ("huggingface.co", "hf.co")


def keep_to_endpoint() -> None:
    """Call this before a download, so that a mirror sends the files itself.

    A mirror may pass on the hub's headers for Xet storage. The library would then fetch the bytes from Hugging Face's
    own servers, which the mirror's users often cannot reach. It can be told not to only for the whole process.
    """
    from huggingface_hub import constants

    if not is_official(endpoint()):
        constants.HF_HUB_DISABLE_XET = True


def _bytes_missing(model: str, revision: str | None, names: list[str]) -> int:
    """Add up the sizes of those files that the cache lacks, from the listing that the library has just stored."""
    from huggingface_hub import errors, get_cached_repo_tree, try_to_load_from_cache

    try:
        files = [file for file in get_cached_repo_tree(model, revision=revision) if file.path in names]
    except errors.CachedRepoTreeNotFoundError:  # the cache cannot be written to, as the download is about to say
        return 0
    return sum(f.size for f in files if not isinstance(try_to_load_from_cache(model, f.path, revision=revision), str))


def _listing_timeout() -> float:
    from huggingface_hub import constants

    return min(constants.HF_HUB_ETAG_TIMEOUT, _MAX_LISTING_WAIT)


def _start_thread(call: Callable[[], _Returned]) -> Future[_Returned]:
    """Run a call in a thread that does not keep Python from exiting, so that the caller can stop waiting for it."""
    future: Future[_Returned] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:  # `future.result()` raises it in the caller's thread
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _reporting_bar(progress: Progress, listed: threading.Event, bytes_missing: Callable[[], int]) -> Any:
    """Make a bar class that draws nothing. Once the library has listed the files, it makes three; one counts bytes.

    The library's total grows with each file, and its count falls if a file starts again. Neither is passed on.
    """
    from huggingface_hub.utils import tqdm

    class ReportingBar(tqdm):
        def __init__(self, name: str = "", **_: Any) -> None:
            super().__init__(disable=True)
            listed.set()
            self.counts_bytes = name == "huggingface_hub.snapshot_download"
            self.expected = bytes_missing() if self.counts_bytes else 0
            self.most = 0

        def update(self, n: float | None = 1) -> None:
            if self.counts_bytes:
                self.n += n or 0
                self.most = max(self.most, int(self.n))
                progress.report(self.most, max(self.expected, int(self.total or 0)))

    return ReportingBar
