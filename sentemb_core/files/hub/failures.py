"""Finds the true cause of a failed download, and words it as an error that names the remedy."""

import errno
import os
import re
from collections.abc import Iterator
from typing import Any
from urllib import request

from sentemb_core.errors import SentembError, first_line, user_error

# After these errors, a copy in the cache is still worth using.
NOT_DELIVERED = tuple(
    f"error.{key}" for key in ("download", "data_download", "hub_busy", "hub_refused", "proxy", "proxy_kind")
)
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT)
_UNWRITABLE = (errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOTDIR, errno.EEXIST)
_PROXY_KINDS = ("http", "https", "socks5", "socks5h")  # those that the hub's client can use
_PROXY = re.compile(r"(?:(\w+)://)?(?:.*@)?(.*?)/?", re.DOTALL)  # leaves out the user's name and password


def explained(error: Exception, repository: str, is_data: bool, endpoint: str) -> SentembError:
    """Create the error to show in place of what the hub's client raised for this model or data set."""
    from huggingface_hub import constants, errors

    answer = next((cause for cause in _causes(error) if isinstance(cause, errors.HfHubHTTPError)), None)
    if answer and (refusal := _refusal(answer, repository, is_data, endpoint)):
        return refusal
    code, cache = getattr(error, "errno", None), constants.HF_HUB_CACHE
    if code in _DISK_FULL or os.strerror(errno.ENOSPC) in str(error):  # its native code gives only the text
        return user_error("cache_full", model=repository, folder=cache)
    if code in _UNWRITABLE:
        return user_error("cache_unwritable", model=repository, folder=cache, reason=os.strerror(code))
    if not answer and (proxy_fault := _proxy_fault(error, endpoint)):
        return proxy_fault
    if is_data:
        return user_error("data_download", name=repository, endpoint=endpoint, reason=first_line(answer or error))
    return user_error("download", model=repository, endpoint=endpoint, reason=first_line(answer or error))


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The client reports most refusals as a file that is missing from the cache, with the hub's answer as the cause."""
    while error:
        yield error
        error = error.__cause__


def _refusal(answer: Any, name: str, is_data: bool, endpoint: str) -> SentembError | None:
    from huggingface_hub import errors

    status = answer.response.status_code
    if isinstance(answer, errors.GatedRepoError):
        page = f"{endpoint}/{'datasets/' if is_data else ''}{name.partition('@')[0]}"
        return user_error("hub_gated", name=name, page=page)
    if isinstance(answer, errors.RevisionNotFoundError):
        return user_error("hub_revision", name=name.partition("@")[0], endpoint=endpoint)
    if isinstance(answer, errors.RepositoryNotFoundError) and is_data:
        return user_error("data_not_found", name=name, endpoint=endpoint)
    if isinstance(answer, errors.RepositoryNotFoundError):
        return user_error("model_not_found", model=name, endpoint=endpoint)
    if status == 429:
        return user_error("hub_busy", name=name, endpoint=endpoint)
    return user_error("hub_refused", name=name, endpoint=endpoint, status=status) if status in (401, 403) else None


def _proxy_fault(error: Exception, endpoint: str) -> SentembError | None:
    """Blame the proxy if the client cannot use its kind, or if a connection through it failed."""
    proxies = {
        name: (found[1] or "http", found[2])
        for name, address in request.getproxies().items()
        if name in ("http", "https", "all") and (found := _PROXY.fullmatch(address))
    }
    for name, (kind, host) in proxies.items():
        if isinstance(error, ValueError) and kind.lower() not in _PROXY_KINDS:
            return user_error("proxy_kind", variable=f"{name}_proxy", kind=kind, host=host)
    scheme, _, site = endpoint.partition("://")
    used = proxies.get(scheme) or proxies.get("all")
    libraries = {type(cause).__module__.partition(".")[0] for cause in _causes(error)}
    is_network = isinstance(error, TimeoutError) or bool(libraries & {"httpx2", "socksio"})
    if used and is_network and not request.proxy_bypass(site.partition("/")[0]):
        return user_error("proxy", endpoint=endpoint, proxy="://".join(used), reason=first_line(error))
    return None
