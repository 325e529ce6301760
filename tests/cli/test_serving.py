"""How `sentemb` starts Streamlit. The runner is replaced, so that nothing here listens."""

import errno
import os
import sys
import tempfile
from pathlib import Path

import pytest
from streamlit import config, net_util
from streamlit.web import bootstrap, cli

from sentemb_core.cli.main import main
from sentemb_core.runtime.access import Access, access_at, shared_access
from sentemb_core.runtime.home import TemporaryHome, lasting_home, remove_abandoned_homes


@pytest.fixture(autouse=True)
def restore_argv(monkeypatch):
    monkeypatch.setattr(sys, "argv", sys.argv)


@pytest.fixture
def options(monkeypatch):
    """Gives the Streamlit settings for a command line."""

    def start(*line):
        found = {}
        monkeypatch.setattr(cli, "main", lambda **_: found.update(arguments=sys.argv[1:]))
        assert main(line) == 0
        settings = {}
        for name, _, value in (flag.removeprefix("--").partition("=") for flag in found["arguments"][2:]):
            settings.setdefault(name, []).append(value)
        return settings

    return start


def test_by_default_the_app_is_private(options):
    settings = options()
    assert settings["server.address"] == ["127.0.0.1"]
    assert access_at("127.0.0.1") == Access(offered=[])
    assert settings["browser.gatherUsageStats"] == ["false"]
    assert "server.headless" not in settings


def test_the_port_and_the_browser_can_be_chosen(options):
    settings = options("--port", "9000", "--no-browser")
    assert (settings["server.port"], settings["server.headless"]) == (["9000"], ["true"])


@pytest.mark.parametrize(
    ("line", "host", "opened"),
    [
        ("--shared", "0.0.0.0", set()),
        ("--shared --host 127.0.0.1", "127.0.0.1", set()),
        ("--public-url https://classroom.test", "127.0.0.1", set()),
        ("--host classroom.test", "classroom.test", set()),
        ("--shared --allow-paths --allow-board", "0.0.0.0", {"paths", "board"}),
        ("--host 0.0.0.0 --allow-hub-models --allow-hub-data", "0.0.0.0", {"hub_models", "hub_data"}),
    ],
)
def test_a_shared_app_is_closed_but_for_what_its_flags_open(options, line, host, opened):
    settings = options(*line.split())
    assert settings["server.address"] == [host]
    access = access_at(host)
    assert access.shared
    assert access.jobs >= 1
    assert {name for name in ("paths", "hub_models", "hub_data", "board") if getattr(access, name)} == opened


def test_a_shared_app_keeps_work_only_in_a_folder_that_is_named(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    homes = []
    for line in ("", "--store mine", "--shared", "--shared --store room --quota-mb 5 --store-mb 50 --keep-days 0.5"):
        options(*line.split())
        homes.append(lasting_home(access := access_at("127.0.0.1")))
    assert homes == [Path(os.environ["SENTEMB_HOME"]), tmp_path / "mine", None, tmp_path / "room" / "shared"]
    assert (access.quota_mb, access.store_mb, access.keep_days) == (5, 50, 0.5)


@pytest.mark.parametrize(
    "flag", ["--quota-mb=0", "--store-mb=much", "--keep-days=nan", "--base-path=a;b", "--public-url=a.b"]
)
def test_an_impossible_limit_is_refused(options, capsys, flag):
    with pytest.raises(SystemExit):
        options("--shared", flag)
    assert flag.partition("=")[0] in capsys.readouterr().err


def test_a_killed_servers_temporary_folder_is_removed_and_a_running_ones_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    running, killed = TemporaryHome(), TemporaryHome()
    killed._lock.release()  # as the system does when a process dies
    remove_abandoned_homes()
    assert (running.folder.exists(), killed.folder.exists()) == (True, False)
    running.remove()
    assert list(tmp_path.iterdir()) == []


def test_the_address_decides_however_the_app_was_started(options, tmp_path):
    assert (access_at("127.0.0.1"), access_at(""), access_at("0.0.0.0")) == (Access(), shared_access(), shared_access())
    options("--shared", "--jobs", "0", "--allow-hub-models")
    access = access_at("127.0.0.1")
    assert (access.jobs, access.allows_model("owner/model"), access.allows_model(str(tmp_path))) == (0, True, False)


@pytest.mark.parametrize(("host", "shown"), [("0.0.0.0", "localhost"), ("classroom.test", "classroom.test")])
def test_a_shared_app_prints_its_url_without_looking_up_an_address(options, monkeypatch, capsys, host, shown):
    settings = options("--host", host, "--port", "9000", "--no-browser")
    default = config.get_option
    monkeypatch.setattr(config, "get_option", lambda name: settings[name][0] if name in settings else default(name))
    monkeypatch.setattr(config, "is_manually_set", settings.__contains__)
    for lookup in ("get_internal_ip", "get_external_ip"):
        monkeypatch.setattr(net_util, lookup, lambda: pytest.fail("looked up an address"))
    bootstrap._print_url(is_running_hello=False)
    assert f"http://{shown}:9000" in capsys.readouterr().out


@pytest.mark.parametrize(("host", "message"), [("classroom.test", "Cannot listen on"), ("", "--host is empty")])
def test_an_unusable_host_is_refused(monkeypatch, capsys, host, message):
    def fail(*_, **__):
        raise OSError(errno.EADDRNOTAVAIL, "Cannot assign requested address")

    monkeypatch.setattr(cli, "main", fail)
    assert main(["--host", host]) == 1
    assert message in capsys.readouterr().err
