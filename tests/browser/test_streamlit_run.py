"""The other way to start the app."""

import re
import sys
from copy import copy

from playwright.sync_api import expect

from sentemb_core.catalogue.presets import DEFAULT_METHODS
from tests.support.server import Server


def test_streamlit_run_is_private_until_it_is_opened_under_a_public_name(visit, model_hub, tmp_path, monkeypatch):
    monkeypatch.delenv("SENTEMB_ACCESS")
    monkeypatch.setenv("SENTEMB_FLAGS", "--quota-mb 7")
    server = Server(tmp_path)
    options = [f"--server.port={server.port}", "--server.headless=true"]
    with server.running([sys.executable, "-m", "streamlit", "run", "app.py", *options], model_hub.url):
        app = visit(server)
        app.expect_methods(DEFAULT_METHODS)
        expect(app.page).to_have_title("Sentence Embedding Explorer")
        assert server.url in server.log.read_text()
        app.type(["My private sentence.", "Another."])

        public = copy(server)
        public.url = f"http://public.localhost:{server.port}"  # Chromium finds *.localhost on loopback
        visitor = visit(public, fresh=False)
        expect(visitor.box).to_have_value(re.compile("doctor"))
        expect(visitor.open_workspaces()).to_contain_text("of the 7 MB")
        expect(visitor.page.get_by_role("textbox", name=visitor.say("picker.model"))).to_have_count(0)
        app.enter("More that is private.")
        expect(app.page.get_by_role("alert")).to_have_text(app.say("hosting.became_shared"))
        app.reload()
        expect(app.box).to_have_value(re.compile("doctor"))
