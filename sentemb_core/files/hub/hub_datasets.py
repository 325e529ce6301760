"""Lists and downloads the files of a Hugging Face data set. A data set's loading script is never fetched or run."""

import re
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from sentemb_core.errors import SentembError, user_error
from sentemb_core.files.hub import client
from sentemb_core.files.source import InputFile, Limits
from sentemb_core.messages import first_few

STSB = "PhilipMay/stsb_multi_mt"
_REVISION = r"refs/(?:convert|pr)/[^/?#]+|[^/?#]+"
# Both take any number of slashes after the scheme, because a Path keeps only one of the two.
_ADDRESS = re.compile(rf"hf:/+datasets/([^/]+/[^/@]+)(?:@({_REVISION}))?/?(.*)")
_WEB_PAGE = re.compile(
    rf"(?:https?:/+[^/]+|(?:huggingface|hf)\.co)/datasets/([^/]+/[^/?#]+)"
    rf"(?:/(?:blob|resolve|raw|tree|commit)/({_REVISION})/?([^?#]*))?.*"
)
_REPOSITORY = re.compile(r"(?!.*(\.\.|--))\w[\w.-]{0,95}/\w[\w.-]{0,95}(@\w[\w./+-]{0,199})?", re.ASCII)
_READABLE = re.compile(r".*\.(parquet|xlsx|(csv|tsv|txt|json|jsonl|ndjson)(\.gz)?)", re.IGNORECASE)
_METADATA_FILES = ("dataset_infos.json", "dataset_info.json", "state.json")
_MAX_NAMED = 8  # files in an error message
_FILE_TIMEOUT = 5  # seconds to wait for a file's size and version


class Address(NamedTuple):
    """A data set as OWNER/NAME or OWNER/NAME@REVISION, and the path of one of its files."""

    repository: str
    file: str = ""


def is_address(name: str) -> bool:
    """Whether what was given in place of a file is an hf:// address, or a data set's page on the hub in use."""
    if not _WEB_PAGE.fullmatch(name) or not (site := re.match(r"https?:/+([^/]+)", name)):
        return name.startswith("hf:/")
    return client.is_official(f"https://{site[1]}") or client.endpoint().endswith(f"://{site[1]}")


def parse_address(typed: str) -> Address:
    """Read OWNER/NAME with an optional @REVISION and file path. It may follow hf://datasets/, or be a web address."""
    typed = typed.strip()
    found = _ADDRESS.fullmatch(typed) or _WEB_PAGE.fullmatch(typed) or _ADDRESS.fullmatch(f"hf://datasets/{typed}")
    name, revision, file = (unquote(part or "") for part in found.groups()) if found else ("", "", "")
    if revision == "~parquet":  # the hub's short name for its own conversion of a data set
        revision = "refs/convert/parquet"
    repository = name if revision in ("", "main") else f"{name}@{revision}"
    if not _REPOSITORY.fullmatch(repository):
        raise user_error("data_name", name=typed[:200])
    return Address(repository, file)


def list_files(repository: str, anonymous: bool = False) -> dict[str, int | None]:
    """Return the files that the table reader can read, with their sizes. `anonymous` sends no access token."""
    name, _, revision = repository.partition("@")
    with client.translating_errors(repository, "dataset"):
        listed = client.list_files(name, "dataset", anonymous, revision=revision or None)
    files = {n: size for n, size in listed.items() if _READABLE.fullmatch(n) and Path(n).name not in _METADATA_FILES}
    if not files:
        raise user_error("no_data_files", name=repository)
    return files


def fetch(address: Address, limits: Limits, anonymous: bool = False) -> InputFile:
    """Download a file into the hub's cache, unless it is too large. Without a connection, use the cached copy."""
    try:
        files = list_files(address.repository, anonymous)
    except SentembError as error:
        # An anonymous visitor gets no cached copy, as it may be a private data set of the server's operator.
        if client.is_connection_error(error) and not anonymous and (copy := _cached(address, limits)):
            return copy
        raise
    if address.file not in files:  # `parse_address` also undoes what only looks like an escape
        address = address._replace(file=next((name for name in files if unquote(name) == address.file), ""))
    if address.file not in files:
        raise user_error("no_data_file", name=address.repository, found=first_few(files, _MAX_NAMED))
    return _download(address, files[address.file], limits, anonymous)


def fetch_stsb(language: str, limits: Limits) -> InputFile:
    """Download the test split of STS-B. Its path is looked up in the listing, as the layout may change."""
    try:
        files = list_files(STSB, anonymous=True)
    except SentembError:
        if copy := _cached(Address(STSB, f"{language}/test-00000-of-00001.parquet"), limits):
            return copy
        raise
    found = [name for name in files if {language, "test"} <= set(re.split(r"[/_.-]", name))]
    if not found:
        raise user_error("no_data_file", name=STSB, found=", ".join(list(files)[:_MAX_NAMED]))
    return _download(Address(STSB, found[0]), files[found[0]], limits, anonymous=True)


def _location(address: Address) -> dict[str, Any]:
    """Return the arguments by which the hub's client names a file."""
    name, _, revision = address.repository.partition("@")
    return {"repo_id": name, "filename": address.file, "repo_type": "dataset", "revision": revision or None}


def _cached(address: Address, limits: Limits) -> InputFile | None:
    from huggingface_hub import try_to_load_from_cache

    stays_in_cache = ".." not in address.file and not Path(address.file).is_absolute()
    copy = try_to_load_from_cache(**_location(address)) if stays_in_cache else None
    return InputFile("/".join(address), Path(copy), limits) if isinstance(copy, str) else None


def _download(address: Address, size: int | None, limits: Limits, anonymous: bool) -> InputFile:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    name, hub, token = "/".join(address), client.endpoint(), False if anonymous else None
    with client.translating_errors(address.repository, "dataset"):
        client.keep_to_endpoint()
        if size is None:
            url = hf_hub_url(**_location(address), endpoint=hub)
            size = get_hf_file_metadata(url, token=token, timeout=_FILE_TIMEOUT).size
        InputFile(name, b"", limits).check_size(size or 0)
        path = hf_hub_download(**_location(address), endpoint=hub, token=token, etag_timeout=_FILE_TIMEOUT)
    return InputFile(name, Path(path), limits)
