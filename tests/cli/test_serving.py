"""How `sentemb` starts Streamlit. The runner is replaced, so that nothing here listens."""

import errno

import pytest
from streamlit import config, net_util
from streamlit.web import bootstrap, cli

from sentemb_core.cli.main import main


@pytest.fixture
def options(monkeypatch):
    """Gives the Streamlit settings for a command line."""

    def start(*line):
        found = {}
        monkeypatch.setattr(cli, "main", lambda arguments, **_: found.update(arguments=arguments))
        assert main(line) == 0
        settings = {}
        for name, _, value in (flag.removeprefix("--").partition("=") for flag in found["arguments"][2:]):
            settings.setdefault(name, []).append(value)
        return settings

    return start


def test_by_default_the_app_is_private(options):
    settings = options()
    assert settings["server.address"] == ["127.0.0.1"]
    assert set(settings["server.allowedHosts"]) == {"127.0.0.1", "localhost"}
    assert settings["browser.gatherUsageStats"] == ["false"]
    assert "server.headless" not in settings


def test_the_port_and_the_browser_can_be_chosen(options):
    settings = options("--port", "9000", "--no-browser")
    assert (settings["server.port"], settings["server.headless"]) == (["9000"], ["true"])


@pytest.mark.parametrize(("host", "shown"), [("0.0.0.0", "localhost"), ("classroom.test", "classroom.test")])
def test_a_shared_app_prints_its_url_without_looking_up_an_address(options, monkeypatch, capsys, host, shown):
    settings = options("--host", host, "--port", "9000", "--no-browser")
    assert settings["server.allowedHosts"] == ["*"]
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
