"""A served model and uploaded vectors in Chromium: what is sent when, and where the key does not go."""

from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from sentemb_core.workspace.snapshots.capture import page_work
from sentemb_core.workspace.snapshots.formats import write_link
from tests.support.phones import layout_faults
from tests.support.stand_in_endpoint import vectors_of
from tests.support.visitors import visitor_with

KEY = "sk-typed-in-the-browser"


def add_served(app, endpoint, key):
    app.sidebar.get_by_text(app.say("outside.served_title")).click()
    for box, text in {"url": endpoint.url, "model": "tiny", "key": key}.items():
        app.sidebar.get_by_label(app.say(f"outside.{box}"), exact=True).fill(text)
    app.sidebar.locator(".st-key-add-served button").click()


def send_button(app):
    return app.page.locator("[class*=st-key-head-api] [class*=st-key-send-] button")


def test_a_served_model_sends_only_after_a_click_and_its_key_is_kept_nowhere(visit, server, endpoint, data_folder):
    app, endpoint.key = visit(server), KEY
    app.choose(["sif"])
    add_served(app, endpoint, "a-wrong-key")
    head = app.panel("head", endpoint.id)
    expect(head).to_contain_text(f"to {endpoint.url}, with the key")
    assert endpoint.batches == []
    send_button(app).click()
    expect(head.get_by_role("alert")).to_contain_text("did not accept the key")
    head.get_by_role("button", name=app.say("outside.key_state.typed")).click()
    box = app.page.get_by_test_id("stPopoverBody").get_by_label(app.say("outside.key"), exact=True)
    box.fill(KEY)
    box.press("Enter")
    expect(head).to_contain_text("This will send")
    app.page.keyboard.press("Escape")
    endpoint.faults = ["hang"]
    send_button(app).click()
    expect(head.get_by_role("button", name=app.say("job.cancel"))).to_be_visible()
    expect(app.neighbours("sif", "text").first).to_be_visible()
    app.reload()
    head.get_by_role("button", name=app.say("job.cancel")).click()
    head.get_by_role("button", name=app.say("job.again")).click()  # it is offered while the request still hangs
    endpoint.released.set()
    expect(app.panel("heatmap", endpoint.id)).to_contain_text("There is no heatmap")
    app.settle()

    app.type(["A small edit needs no click.", "Another one."])
    expect(app.neighbours(endpoint.id, "text")).to_have_text(["Another one."])
    stored = app.page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}, document.cookie])")
    assert KEY not in stored + server.log.read_text()
    assert not any(KEY.encode() in path.read_bytes() for path in Path(data_folder).rglob("*") if path.is_file())

    # The visitor has agreed to small sendings, but that does not cover what a link brings.
    sent = visitor_with("from a stranger\nand one more", [endpoint.id, "sif"]).workspace
    app.page.goto(write_link(page_work(sent, for_link=True).shared, f"{server.url}/"))
    expect(head).to_contain_text("This will send 2 texts")
    assert "from a stranger" not in endpoint.texts


def test_uploaded_vectors_are_mapped_on_a_phone_and_come_back(visit, server, tmp_path):
    texts = [f"{colour} {thing}" for colour in ("红", "蓝", "绿", "黑") for thing in ("狐狸", "天空", "茶", "猫", "狗")]
    np.save(tmp_path / "我的.npy", vectors_of(texts))
    (tmp_path / "texts.txt").write_text("\n".join(texts), "gb18030")
    app = visit(server, "zh", path="corpus")
    app.sidebar.get_by_text(app.say("outside.vectors_title")).click()
    for name, outcome in (("我的.npy", "请再上传"), ("texts.txt", "20 条文本的 16 维向量")):
        app.sidebar.locator("[class*=st-key-vectors-upload] input[type=file]").set_input_files(tmp_path / name)
        expect(app.sidebar).to_contain_text(outcome)
        app.settle()
    app.page.set_viewport_size({"width": 390, "height": 844})
    app.reload()
    expect(app.page.locator("[class*=st-key-head-built]")).to_contain_text("16")
    assert layout_faults(app) == []
