"""The app as a proxy presents it: under another host name, and under a path. Chromium finds *.localhost on loopback."""

import sys
from pathlib import Path

from playwright.sync_api import expect

from sentemb_core.catalogue.presets import DEFAULT_METHODS
from tests.support.server import Server


def test_a_shared_server_works_under_any_name_and_a_path(visit, model_hub, tmp_path):
    server = Server(tmp_path)
    server.url = f"http://class.localhost:{server.port}/course/explorer"
    flags = ["--shared", "--host", "127.0.0.1", "--base-path", "/course/explorer/", "--port", str(server.port)]
    with server.running([Path(sys.executable).with_name("sentemb"), "--no-browser", *flags], model_hub.url):
        app = visit(server)
        app.expect_methods(DEFAULT_METHODS)
        app.type(["A red fox.", "A blue sky.", "The red hen."])
        app.go_to("explain")
        app.page.reload()
        expect(app.page.locator(".se-pairs")).to_have_count(len(DEFAULT_METHODS))
        expect(app.box).to_have_value("A red fox.\nA blue sky.\nThe red hen.")
        assert app.page.url.startswith(f"{server.url}/explain")
