"""Which requests a private server answers."""

import asyncio

import pytest

from pages.state import services
from pages.state.hosting import PublicNameMiddleware
from sentemb_core.runtime.access import Access, running_access

PUBLIC = [{"host": "class.test"}, {"host": "localhost.class.test"}, {"host": "[bad"}, {"x-forwarded-for": "10.0.0.1"}]


def mode_served_in(kind, headers):
    """Whether the app was reached as "shared" or as "private", or else the first message of the refusal."""
    seen = []

    async def app(*_):
        seen.append("shared" if services.access().shared else "private")

    async def send(message):
        seen.append(message.get("status") or message["type"])

    sent = [(name.encode(), value.encode()) for name, value in ({"host": "127.0.0.1:8501"} | headers).items()]
    asyncio.run(PublicNameMiddleware(app)({"type": kind, "headers": sent}, None, send))
    return seen[0]


@pytest.fixture(autouse=True)
def on_loopback(monkeypatch):
    monkeypatch.setattr(services, "access_at", lambda _: running_access())


@pytest.mark.parametrize("headers", [{}, {"host": "[::1]:80"}, {"host": "LOCALHOST", "origin": "http://localhost:9"}])
def test_this_computers_own_names_are_served_privately(headers):
    Access(may_become_shared=True).save_to_environment()
    assert mode_served_in("websocket", headers) == "private"


@pytest.mark.parametrize("headers", [*PUBLIC, {"origin": "http://10.0.0.5"}])
def test_a_server_started_as_private_refuses_any_other(headers):
    assert (mode_served_in("http", headers), mode_served_in("websocket", headers)) == (403, "websocket.close")


@pytest.mark.parametrize("headers", PUBLIC)
def test_under_a_plain_start_a_public_name_makes_it_shared_for_good(headers):
    Access(may_become_shared=True).save_to_environment()
    assert (mode_served_in("websocket", headers), mode_served_in("http", {})) == ("shared", "shared")
    assert not services.access().paths


def test_another_sites_script_cannot_make_it_shared():
    Access(may_become_shared=True).save_to_environment()
    assert mode_served_in("websocket", {"origin": "https://other.test"}) == "websocket.close"
    assert not services.access().shared
