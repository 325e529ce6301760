"""Links, workspace files, handouts and the class board, in Chromium."""

import sys
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import sentemb_core as se
from sentemb_core.workspace.data import PAGES
from sentemb_core.workspace.snapshots.capture import whole_work
from sentemb_core.workspace.snapshots.formats import write_file
from tests.support.browsing import ROUNDING, download, numbers, share
from tests.support.driver import _LABEL_FAULTS, _PLACE_OF
from tests.support.server import Server
from tests.support.shared_pages import EXPERIMENT, LISTED, work_on_every_page
from tests.support.workspaces import MARKUP, SAMPLES, SENTENCES, design, packed, plain

# What each page draws last, and the elements that hold the results of any page.
_LAST = {
    "compare": "[class*=st-key-points-built] .point",
    "explain": "[class*=st-key-edit-built]",
    "build": "[data-testid=stCode]",
    "corpus": ".st-key-hit-list-1 li",
    "evaluate": ".se-step >> nth=1",
    "train": ".se-shares",
    "learn": ".st-key-lesson-answer",
}
_RESULTS = """:is(.se-name, .se-typed, .se-tinted, .se-step, .se-shares, li, td, [class*=st-key-matrix-] .textpoint,
    [class*=st-key-edit-built], [data-testid=stCode], .st-key-lesson-verdict, .st-key-lesson-answer)"""
# Only the sender has menus of the file's columns: a shared page has the rows in use, and not the file they came from.
_BOXES = "textarea, input[type=text]:not([class*=st-key-intake-guesses-] *)"
_SHOWN = "element => [getComputedStyle(element).fontSize, getComputedStyle(element, '::after').content]"


@pytest.fixture(scope="module")
def room(tmp_path_factory, model_hub):
    """Another server, which has seen nothing of the first one's visitors."""
    app = Server(tmp_path_factory.mktemp("room"))
    flags = ["--no-browser", "--port", str(app.port), "--shared", "--host", "127.0.0.1", "--allow-board"]
    with app.running([Path(sys.executable).with_name("sentemb"), *flags], model_hub.url):
        yield app


def upload(app, path):
    share(app, "open").locator("input[type=file]").set_input_files(path)
    expect(app.page.get_by_role("dialog")).to_have_count(0)


def heads(app):
    return app.page.locator("[class*=st-key-head-] .se-name")


def on_screen(app, page):
    """The page's results as text, with the contents of its boxes, once every result has arrived."""
    app.page.locator(f".st-key-page-{page} {_LAST[page]}").first.wait_for()
    app.settle()
    typed = app.page.locator(_BOXES).evaluate_all("boxes => boxes.map(box => box.value)")
    return app.page.locator(f".st-key-page-{page} {_RESULTS}").all_text_contents(), list(filter(None, typed))


def test_each_page_arrives_in_a_fresh_browser_as_it_was_shared(visit, server, room, profiles, tmp_path):
    backup = whole_work(replace(work_on_every_page().workspace, page="learn")).shared
    (tmp_path / "backup.sentemb").write_bytes(write_file(backup))
    sender = visit(server, path="learn")
    upload(sender, tmp_path / "backup.sentemb")
    expect(sender.page.locator(".st-key-lesson-editor textarea")).to_have_value(EXPERIMENT)
    for page in reversed(PAGES):
        if page != "learn":
            sender.page.get_by_role("link", name=sender.say(f"page.{page}"), exact=True).click()
        else:
            box = sender.page.locator(".st-key-lesson-editor textarea")
            box.fill(f"{EXPERIMENT}\nTyped just now.")
            box.press("Control+Enter")
            expect(sender.page.get_by_role("columnheader", name="4. Typed just now.")).to_be_visible()
        shown, way = on_screen(sender, page), "file" if page in ("evaluate", "train") else "link"
        listed = share(sender, way).locator(".se-contents")
        for item in LISTED[page]:
            expect(listed).to_contain_text(item)
        profiles("en").clear_cookies()  # on a shared server, this makes it another visitor's browser
        if way == "link":
            sender.press("share.make_link")
            link = urlsplit(sender.page.get_by_role("textbox", name=sender.say("share.link")).input_value())
            receiver = visit(room, path=f"{link.path[1:]}?{link.query}", fresh=False)
        else:
            receiver = visit(room, path="learn", fresh=False)
            upload(receiver, download(sender, way, tmp_path / f"{page}.sentemb"))
        sender.page.keyboard.press("Escape")
        assert on_screen(receiver, page) == shown, page
        assert "work=" not in receiver.page.url
        assert "private" not in receiver.page.locator("body").text_content()
        expect(receiver.page.get_by_test_id("stException")).to_have_count(0)
        receiver.page.goto("about:blank")


def test_a_link_is_copied_on_plain_http_and_a_handout_opens_from_disk(visit, server, browser, tmp_path):
    draft = {"start": "mean", "name": "</script>我的", "design": design(pooling="max")}
    work = plain(page="build", text="\n".join(SENTENCES), methods=["sif"], draft=draft)
    teacher = visit(server, path=f"build?work={packed(work)}")
    teacher.press("shelf.keep")
    expect(teacher.page.get_by_role("button", name=teacher.say("shelf.reopen"))).to_be_visible()
    teacher.go_to("compare")
    teacher.click("cells", "sif", 5, 1)
    teacher.expect_focus(5, MARKUP)
    names, expected = ["SIF", draft["name"]], se.load("max").similarity(SENTENCES)

    handout = download(teacher, "handout", tmp_path / "handout.html")
    expect(teacher.page.get_by_role("radio", name=teacher.say("share.board"))).to_have_count(0)
    share(teacher, "link")
    teacher.page.evaluate("delete Navigator.prototype.clipboard")  # as on plain http
    teacher.press("share.make_link")
    teacher.press("share.copy")
    expect(teacher.page.get_by_role("button", name=teacher.say("share.copied"))).to_be_visible()
    box = share(teacher, "open").get_by_role("textbox")
    box.press("Control+V")
    expect(box).not_to_be_empty()
    link = box.input_value()
    assert link.startswith(f"{server.url}/?work=2.")
    assert teacher.page.url == f"{server.url}/"
    assert not any(urlsplit(link).query in url for url in teacher.requests)

    with browser.new_context(offline=True) as offline:
        page, asked, faults = offline.new_page(), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: faults.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(handout.as_uri())
        page.locator("body.drawn").wait_for()
        assert page.locator(".sentences li > :last-child").all_text_contents() == list(SENTENCES)
        assert page.locator(".se-name").all_text_contents() == names
        assert page.locator(".js-plotly-plot").count() == 2 * len(names)
        assert page.locator("#words .se-illustration > svg").count() == len(names)
        assert page.locator("mfrac").first.bounding_box()["height"] > 20
        matrix = page.locator("#matrix .js-plotly-plot").last
        assert numbers(matrix.locator(".textpoint text")) == pytest.approx(expected.ravel(), abs=ROUNDING)
        matrix.hover(position=matrix.evaluate(_PLACE_OF, [4, 0]))
        expect(matrix.locator(".hovertext")).to_contain_text("$a_b$ *x* :red[y]")
        assert page.evaluate(_LABEL_FAULTS) == []
        assert [url for url in asked if not url.startswith("data:")] == [handout.as_uri()]
        assert faults == []


def test_files_the_board_and_undo_in_chinese(visit, room, model_hub, tmp_path):
    asked = len(model_hub.requests)
    work = plain(page="explain", methods=["mpnet", "sif", "hf:/srv/model"])
    ann = visit(room, "zh", path=f"?work={packed(work)}")
    expect(heads(ann)).to_have_text(["SIF"])
    expect(ann.page.locator("html")).to_have_attribute("lang", "zh-CN")
    offers = ann.page.locator("[class*=st-key-allow-] button")
    expect(offers).to_have_text([ann.say("held.download", size=439)])
    expect(ann.page.get_by_text(ann.say("held.barred", names="model", model="/srv/model"))).to_be_visible()
    assert len(model_hub.requests) == asked

    sample = SAMPLES / "workspace-format-1.json"
    (tmp_path / "cut.json").write_bytes(sample.read_bytes()[:-40])
    button = share(ann, "open").get_by_test_id("stFileUploaderDropzone").locator("p")
    assert button.evaluate(_SHOWN) == ["0px", '"选择文件"']
    upload(ann, tmp_path / "cut.json")
    expect(ann.page.get_by_role("alert")).to_contain_text("“cut.json”已损坏")
    expect(ann.box).to_have_value(work["text"])
    upload(ann, sample)
    expect(ann.box).to_have_value("\n".join(SENTENCES))
    expect(heads(ann)).to_have_text(["我的 <b>"])

    share(ann, "board").get_by_role("textbox").first.fill("*第一组*")
    ann.press("class.send.class")
    withdraw = ann.page.get_by_role("button", name=ann.say("class.board.withdraw"))
    expect(withdraw).to_be_visible()

    bo = visit(room, path=f"explain?work={packed(plain(page='explain', methods=['mean']))}")
    expect(bo.page.locator("html")).to_have_attribute("lang", "en")
    bo.enter("Not saved anywhere.")
    expect(bo.page.get_by_text(bo.say("pair.alone"))).to_be_visible()
    post = share(bo, "board").locator("[class*=st-key-post-]").filter(has_text="*第一组*")
    expect(post.get_by_role("button")).to_have_text([bo.say("share.open")])
    post.get_by_role("button").click()
    expect(heads(bo)).to_have_text(["我的 <b>"])
    bo.press("workspaces.undo")
    expect(bo.box).to_have_value("Not saved anywhere.")
    bo.expect_methods(["mean"])
    withdraw.click()
    expect(ann.page.get_by_text(ann.say("class.board.empty"))).to_be_visible()
