"""Revisions, mirrors, proxies and refusals, for models and data sets alike. Every server here is on loopback."""

import os
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from huggingface_hub import close_session, constants, file_download
from huggingface_hub.utils import _http

from sentemb_core import SentembError
from sentemb_core.files.hub import client, hub_datasets
from sentemb_core.files.tables.command_line import input_file
from sentemb_core.runtime.jobs import Progress
from tests.support.socks_proxy import SocksProxy
from tests.support.stand_in_hub import COMMIT

NAME, OLDER = "some/thing", "ab" * 20


@pytest.fixture
def served(hub, tmp_path, monkeypatch):
    """A hub on which `NAME` is both a model and a data set, with an older commit that is tagged v1."""
    for folder, files in {"new": {"a.txt": "new", "b.txt": "b" * 3000}, "old": {"a.txt": "old"}}.items():
        (tmp_path / folder).mkdir()
        for name, content in files.items():
            (tmp_path / folder / name).write_text(content)
    hub.models[NAME] = hub.datasets[NAME] = tmp_path / "new"
    hub.revisions[NAME][OLDER], hub.branches[NAME]["v1"] = tmp_path / "old", OLDER
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)  # the default, whatever the environment says
    for module in (_http, file_download):  # the library waits between its own attempts
        monkeypatch.setattr(module, "time", SimpleNamespace(sleep=lambda _: None))
    return hub


def get_model(progress=None):
    with client.translating_errors(NAME, "model"):
        names = list(client.list_files(NAME, "model"))
        return (client.download_files(NAME, names, progress) / "a.txt").read_bytes()


def get_data():
    return input_file(f"hf://datasets/{NAME}/a.txt").read_all()


both_kinds = pytest.mark.parametrize("get", [get_model, get_data])


def refuse(hub, part, status, headers=None):
    """Have the hub refuse each request whose path contains `part`."""

    class Refusing(hub.RequestHandlerClass):
        def do_GET(self):
            return self._answer(status, headers=headers) if part in self.path else super().do_GET()

        do_HEAD = do_GET

    hub.RequestHandlerClass = Refusing


@pytest.mark.parametrize(("revision", "commit"), [(None, COMMIT), (COMMIT, COMMIT), ("v1", OLDER), (OLDER, OLDER)])
def test_a_revision_is_listed_and_downloaded(served, revision, commit):
    assert ("b.txt" in client.list_files(NAME, "model", revision=revision)) == (commit == COMMIT)
    folder = client.download_files(NAME, ["a.txt"], None, revision=revision)
    assert (folder.name, (folder / "a.txt").read_text()) == (commit, "new" if commit == COMMIT else "old")


@both_kinds
def test_a_mirror_that_passes_on_the_headers_of_xet_sends_the_files_itself(served, get):
    class Mirror(served.RequestHandlerClass):
        def end_headers(self):
            self.send_header("X-Xet-Hash", "0" * 64)
            self.send_header("X-Xet-Refresh-Route", f"{served.url}/xet-read-token")
            super().end_headers()

    served.RequestHandlerClass = Mirror
    assert get() == b"new"
    assert "/xet-read-token" not in served.requests


def test_xet_stays_on_for_the_hub_itself(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setenv("HF_ENDPOINT", "https://huggingface.co/")
    client.keep_to_endpoint()  # makes no request
    assert not constants.HF_HUB_DISABLE_XET


def test_progress_never_falls_when_a_file_is_added_or_starts_again(served, monkeypatch):
    cuts, shares, progress = [2000], [], Progress()

    class HangingUpOnce(served.RequestHandlerClass):
        def end_headers(self):
            super().end_headers()
            if self.command == "GET" and self.path.endswith("b.txt") and cuts:
                send, cut = self.wfile.write, cuts.pop()
                self.wfile.write = lambda content: send(content[:cut])

    served.RequestHandlerClass = HangingUpOnce
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 500)
    monkeypatch.setattr(progress, "report", lambda done, total: shares.append(done / total))
    assert get_model(progress) == b"new"
    assert (cuts, shares[0], shares[-1]) == ([], 3 / 3003, 1)
    assert shares == sorted(shares)


@both_kinds
@pytest.mark.parametrize(
    ("part", "status", "code", "message"),
    [
        ("/api/", 429, "", r"too many .*429.*Wait a few minutes"),
        ("/resolve/", 429, "", r"too many .*429.*Wait a few minutes"),
        ("/resolve/", 401, "GatedRepo", rf"is gated.* http://127.0.0.1:\d+/(datasets/)?{NAME} .*HF_TOKEN"),
        ("/resolve/", 403, "GatedRepo", "is gated"),
        ("/resolve/", 403, "", r"refused access .*403.*token is valid"),
        ("/resolve/", 503, "", "503 Service Unavailable"),
    ],
)
def test_a_refusal_gives_its_true_cause(served, get, part, status, code, message):
    refuse(served, part, status, {"X-Error-Code": code})
    with pytest.raises(SentembError, match=message) as caught:
        get()
    assert caught.value.render("zh")


def test_a_429_that_the_library_is_waiting_out_is_not_called_silence(served, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.3)
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: time.sleep(5))
    refuse(served, "/api/", 429)
    with pytest.raises(SentembError, match="429"), client.translating_errors(NAME, "model"):
        client.download_files(NAME, ["a.txt"], None)


def test_a_busy_hub_still_leaves_the_cached_copy(served):
    get_data()
    refuse(served, "/api/", 429)
    assert get_data() == b"new"


@pytest.fixture
def proxy(served, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    proxy = SocksProxy(served.server_address)
    close_session()  # the client reads the proxy's address when it opens a session
    yield proxy
    close_session()
    proxy.stop()


@both_kinds
def test_a_socks_proxy_carries_the_download(proxy, get, monkeypatch):
    monkeypatch.setenv("all_proxy", f"socks5://{proxy.host}")
    assert get() == b"new"
    assert proxy.connections > 2


@both_kinds
@pytest.mark.parametrize(
    ("kind", "message"),
    [("socks5", "through the proxy socks5://{host} "), ("socks", "all_proxy .* Set it to socks5://{host} ")],
)
def test_a_faulty_proxy_is_named_without_its_password(proxy, get, kind, message, monkeypatch):
    proxy.stop()
    monkeypatch.setenv("all_proxy", f"{kind}://someone:secret@{proxy.host}/")
    with pytest.raises(SentembError, match=message.format(host=proxy.host)) as caught:
        get()
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("address", "file"),
    [
        ("hf://datasets/{name}@v1/a.txt", "a.txt"),
        ("hf://datasets/{name}@{older}/a.txt", "a.txt"),
        ("hf://datasets/{name}@refs/convert/parquet/a.txt", "a.txt"),
        ("hf://datasets/{name}@refs%2Fconvert%2Fparquet/a.txt", "a.txt"),
        ("hf://datasets/{name}@~parquet/测试 1.txt", "测试 1.txt"),
        ("hf://datasets/{name}@v1/a%20b.txt", "a%20b.txt"),
        ("{hub}/datasets/{name}/blob/v1/%E6%B5%8B%E8%AF%95%201.txt", "测试 1.txt"),
        ("{hub}/datasets/{name}/resolve/refs%2Fconvert%2Fparquet/a.txt?download=true", "a.txt"),
    ],
)
def test_a_pasted_address_gives_that_file_of_that_revision(served, address, file):
    (served.revisions[NAME][OLDER] / file).write_text("wanted")
    served.branches[NAME]["refs/convert/parquet"] = OLDER
    assert input_file(Path(address.format(name=NAME, older=OLDER, hub=served.url))).read_all() == b"wanted"


def test_a_revision_is_cached_apart_and_a_missing_one_is_named(served):
    older = f"hf://datasets/{NAME}@v1/a.txt"
    assert (get_data(), input_file(older).read_all()) == (b"new", b"old")
    with pytest.raises(SentembError, match=f"has {NAME}, but not that revision"):
        input_file(older.replace("v1", "v2"))
    with pytest.raises(SentembError, match="not that revision"), client.translating_errors(NAME, "model"):
        client.list_files(NAME, "model", revision="v2")
    served.stop()
    assert (get_data(), input_file(older).read_all()) == (b"new", b"old")


def test_only_the_hubs_own_pages_stand_for_files():
    assert hub_datasets.is_address("https://huggingface.co/datasets/a/b/blob/main/c.csv")
    assert not hub_datasets.is_address("https://other.example/datasets/a/b/c.csv")
    assert hub_datasets.parse_address("huggingface.co/datasets/a/b/tree/v1") == ("a/b@v1", "")
