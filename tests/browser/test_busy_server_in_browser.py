"""What a shared server leaves for later while other visitors' pages are waiting."""

from playwright.sync_api import expect

from sentemb_core.catalogue.presets import DEFAULT_METHODS
from sentemb_core.text.examples import examples
from tests.support.driver import AppPage
from tests.support.phones import PHONE
from tests.support.server import Server
from tools.local_server import app_command

_ALWAYS_CROWDED = "from sentemb_core.runtime.page_runs import RunOrder; RunOrder.is_crowded = True"


def test_the_maps_are_drawn_once_they_are_scrolled_to(browser, model_hub, tmp_path):
    server = Server(tmp_path, _ALWAYS_CROWDED)
    with server.running(app_command(server.port, "--shared"), model_hub.url):
        page = browser.new_page(viewport={"width": PHONE[0], "height": PHONE[1]})
        app = AppPage(page, server.url, path="?")
        for focus in (2, 1):
            note = page.get_by_text(app.say("map.when_seen"))
            note.wait_for()
            app.settle()
            expect(page.locator("[class*=st-key-points-]")).to_have_count(0)
            note.scroll_into_view_if_needed()
            app.wait_for_umap(DEFAULT_METHODS)
            app.select(app.say("focus.label"), f"{focus}. {examples()['paraphrase.en'].sentences[focus - 1]}")
        page.close()
    assert "Traceback" not in server.log.read_text()
