"""Every selector in `assets/page/streamlit/` still matches something in Streamlit's markup.

One visitor goes through all the pages, while a script in the browser notes each selector that ever matches.
"""

import re
import socket
from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError as BrowserTimeout

from sentemb_core.paths import ASSETS
from tests.support.connections import WATCH_SOCKET
from tests.support.scripts import BUNDLED
from tests.support.server import Server
from tests.support.workspaces import packed, plain
from tools.local_server import app_command

# The selectors that the visit cannot reach, as regular expressions, with the reasons.
EXEMPT = {
    r"st-key-class-follow": "Only a class has this link. test_class_in_browser.py checks that it is styled.",
    r"stToastViewButton": "The only toast is for a training run that ends while another page is open.",
    r'\[data-testid="stMarkdown"\] li$': "Only a teacher's own lesson has lists. The same rule's `p` is checked.",
}
_STATE_PATIENCE = 30_000  # milliseconds

_SELECTORS_OF_SHEET = """text => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    const selectors = (rule, parent) => {
        const own = rule.selectorText?.replaceAll('&', `:is(${parent})`);  // a media rule has none
        return [own ?? [], ...[...rule.cssRules ?? []].map(inner => selectors(inner, own ?? parent))].flat();
    };
    return [...sheet.cssRules].flatMap(rule => selectors(rule));
}"""
_WATCH = """selectors => {
    window.unmatched = new Set(selectors);
    const look = () => unmatched.forEach(selector => document.querySelector(selector) && unmatched.delete(selector));
    new MutationObserver(look).observe(document, {subtree: true, childList: true, attributes: true});
    document.addEventListener('focusin', look);  // moving the focus changes what matches, but may change no markup
    look();
}"""


def alternatives(selector):
    """Spell out each choice of every `:is(a, b)`, so that a live one cannot hide a dead one."""
    before, found, rest = selector.rpartition(":is(")  # the last one holds no other
    if not found:
        return {selector}
    end = next(end for end in range(len(rest)) if rest[: end + 1].count(")") > rest[:end].count("("))
    return {each for part in rest[:end].split(",") for each in alternatives(before + part.strip() + rest[end + 1 :])}


def selectors_to_check(page):
    """What a `:not()` excludes must occur as well. A pseudo-element is checked by the element that it belongs to."""
    sheets = (ASSETS / "page" / "streamlit").glob("*.css")
    rules = [rule for path in sheets for rule in page.evaluate(_SELECTORS_OF_SHEET, path.read_text("utf-8"))]
    written = {each.removesuffix("::after") for rule in rules for each in alternatives(f":is({rule})")}
    return sorted(written | {selector.replace(":not(", ":where(") for selector in written})


def await_match(app, fragment):
    """Wait for the selectors that contain `fragment`. If they never match, the test goes on and names them later."""
    script = "fragment => ![...unmatched].some(selector => selector.includes(fragment))"
    with suppress(BrowserTimeout):
        app.page.wait_for_function(script, arg=fragment, timeout=_STATE_PATIENCE)


@pytest.fixture(scope="module")
def stalled_server(tmp_path_factory):
    """A server whose hub never answers, so that asking for STS-B keeps the page running."""
    app = Server(tmp_path_factory.mktemp("overrides"))
    with socket.create_server(("127.0.0.1", 0)) as hub:
        hub_url = f"http://127.0.0.1:{hub.getsockname()[1]}"
        with app.umap_held_back(), app.running(app_command(app.port), hub_url):
            yield app


def visit_explain_and_compare(app):
    page = app.page
    page.get_by_role("radio", name=app.say("inside.title")).click()
    await_match(app, "st-key-stage-")
    app.settle()
    app.page.get_by_role("combobox", name=app.say("focus.label")).fill("no such sentence")
    await_match(app, "listbox")
    page.mouse.click(640, 10)  # an open list hides the rest of the page until a click outside it
    app.go_to("compare")
    app.click("cells", BUNDLED[0], 2, 1)
    await_match(app, "st-key-explain-link")
    app.choose([])  # the other pages then have nothing to work out
    app.box.press("a")
    await_match(app, "InputInstructions")
    app.box.press("Backspace")
    page.get_by_role("button", name="Main menu").click()
    await_match(app, "stMainMenu")
    page.keyboard.press("Escape")
    app.settle()


def use_a_phone_and_a_keyboard(app):
    page, wide = app.page, app.page.viewport_size
    page.keyboard.press("Shift")  # the focus is only outlined after a key has been pressed
    for control in ("a", "button"):
        page.get_by_test_id("stHeader").locator(f"{control}:visible").first.focus()
        await_match(app, f":root {control}:focus-visible")
    page.set_viewport_size({"width": 390, "height": 844})
    await_match(app, "data-collapsed")
    page.locator(".se-pages").click()
    await_match(app, "stSidebarNav")
    page.set_viewport_size(wide)
    app.settle()


def open_a_damaged_file(app):
    dialog = app.page.get_by_role("dialog")
    app.page.get_by_role("button", name=app.say("share.title"), exact=True).click()
    await_match(app, "st-key-share-")
    dialog.get_by_role("radio", name=app.say("share.open")).click()
    dialog.locator("input[type=file]").set_input_files({"name": "a.json", "mimeType": "text/plain", "buffer": b"{"})
    await_match(app, "st-key-notice-")
    app.settle()


def list_another_workspace(app):
    app.open_workspaces().get_by_role("button", name=app.say("workspaces.duplicate")).first.click()
    await_match(app, "st-key-workspace-row-")
    app.page.keyboard.press("Escape")
    app.settle()


def visit_learn(app):
    app.go_to("learn")
    app.press("learn.skip")
    await_match(app, "st-key-lesson-editor")
    app.settle()
    app.sidebar.get_by_text(app.say("overview.title")).click()
    await_match(app, "st-key-listed-")
    app.settle()


def visit_train(app):
    app.go_to("train")
    app.page.keyboard.press("Shift")
    for control, fragment in (("summary", "summary:focus-visible"), ("input[type=radio]", "data-focus-visible")):
        app.sidebar.locator(control).first.focus()
        await_match(app, fragment)
    app.press("train.start")
    app.page.locator(".st-key-train-controls").get_by_role("slider").wait_for()  # the run and its playback are over
    await_match(app, "st-key-train-controls")
    app.settle()


def add_documents_to_a_search(app):
    app.go_to("evaluate")
    sheet = b"question,answer\nWhat is red?,A fox is red.\nWho lays eggs?,A hen lays eggs.\n"
    app.sidebar.locator("input[type=file]").set_input_files({"name": "a.csv", "mimeType": "text/csv", "buffer": sheet})
    app.page.get_by_role("button", name=app.say("intake.documents.add")).wait_for()
    app.settle()
    app.press("intake.documents.add")
    documents = {"name": "b.txt", "mimeType": "text/plain", "buffer": b"The owl sleeps by day.\n"}
    app.page.locator(".st-key-intake-documents-box input[type=file]").set_input_files(documents)
    await_match(app, "st-key-intake-documents-remove")
    app.settle()


def visit_corpus(app):
    app.go_to("corpus")
    page, upload = app.page, app.sidebar.locator("input[type=file]")
    file = {"name": "*starred*.csv", "mimeType": "text/csv", "buffer": b"text,label\nA red fox.,a\nA red hen.,b\n"}
    upload.set_input_files(file)
    await_match(app, "st-key-intake-data-")
    app.settle()
    page.route("**/upload_file/**", lambda route: route.abort())
    upload.set_input_files(file)
    await_match(app, "aria-invalid")
    app.press("intake.more")
    await_match(app, "st-key-intake-others")
    page.keyboard.press("Escape")
    app.settle()
    app.press("intake.stsb.en")
    await_match(app, "stSpinner")
    await_match(app, "stStatusWidget")


def lose_connection(app):
    app.page.route("**/_stcore/health", lambda route: route.abort())
    app.page.evaluate("latestSocket.close()")
    await_match(app, "stConnectionStatus")


def test_a_list_of_selectors_is_spelt_out():
    spelt = alternatives(":is(:is(.a, .b) p:not(:has(i)), :is(:root:lang(zh)) q)")
    assert spelt == {".a p:not(:has(i))", ".b p:not(:has(i))", ":root:lang(zh) q"}


def test_every_override_matches_something(visit, profiles, stalled_server):
    """In Chinese, which has all the overrides that English has and some more."""
    profiles("zh").add_init_script(WATCH_SOCKET)
    work = plain(page="explain", methods=BUNDLED[:2])
    work["text"] += "\n" + "word " * 450  # so much text gets a place for its progress in the head of each column
    app = visit(stalled_server, "zh", path=f"explain?work={packed(work)}")
    app.page.evaluate(_WATCH, selectors_to_check(app.page))
    for step in (
        visit_explain_and_compare,
        use_a_phone_and_a_keyboard,
        list_another_workspace,
        open_a_damaged_file,
        visit_learn,
        visit_train,
        add_documents_to_a_search,
        visit_corpus,
        lose_connection,
    ):
        step(app)
    unmatched = app.page.evaluate("[...unmatched]")
    dead = [selector for selector in unmatched if not any(re.search(exempt, selector) for exempt in EXEMPT)]
    assert not dead, "These selectors matched nothing:\n" + "\n".join(dead)
    assert all(any(re.search(exempt, selector) for selector in unmatched) for exempt in EXEMPT), (
        "An exemption is unused"
    )
