"""A served model and uploaded vectors in Chromium: what is sent when, and where the key does not go."""

import os
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from tests.support.browsing import share
from tests.support.phones import layout_faults
from tests.support.stand_in_endpoint import vectors_of

KEY = "sk-typed-in-the-browser"


def shot(app, name):
    if folder := os.environ.get("SHOTS"):
        app.page.screenshot(path=f"{folder}/{name}.png")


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
    shot(app, "1-ask")
    assert endpoint.batches == []
    send_button(app).click()
    expect(head.get_by_role("alert")).to_contain_text("did not accept the key")
    head.get_by_role("button", name=app.say("outside.key_state.typed")).click()
    box = app.page.get_by_test_id("stPopoverBody").get_by_label(app.say("outside.key"), exact=True)
    box.fill(KEY)
    shot(app, "2-key")
    box.press("Enter")
    expect(head).to_contain_text("This will send")
    app.page.keyboard.press("Escape")
    endpoint.faults = ["hang"]
    send_button(app).click()
    expect(head.get_by_role("button", name=app.say("job.cancel"))).to_be_visible()
    expect(app.neighbours("sif", "text").first).to_be_visible()
    app.reload()
    shot(app, "3-hang")
    endpoint.released.set()  # the connection is closed without an answer, and the client tries again
    expect(app.panel("heatmap", endpoint.id)).to_contain_text("There is no heatmap")
    app.settle()
    shot(app, "4-done")

    app.type(["A sentence for the link.", "Another one."])
    link = share(app, "link").locator("code").inner_text()
    stored = app.page.evaluate("JSON.stringify([{...localStorage}, {...sessionStorage}, document.cookie])")
    assert KEY not in stored + server.log.read_text()
    assert not any(KEY.encode() in path.read_bytes() for path in Path(data_folder).rglob("*") if path.is_file())

    # The visitor has agreed to small sendings, but that does not cover what a link brings.
    app.page.keyboard.press("Escape")
    app.page.goto(link.replace(link.partition("=")[2], _payload(endpoint)))
    expect(head).to_contain_text("This will send 2 texts")
    assert "from a stranger" not in endpoint.texts


def _payload(endpoint):
    from sentemb_core.workspace.snapshots import formats
    from sentemb_core.workspace.snapshots.capture import page_work
    from tests.support.visitors import visitor_with

    workspace = visitor_with("from a stranger\nand one more", [endpoint.id, "sif"]).workspace
    return formats.payload_of(formats.write_link(page_work(workspace, for_link=True).shared, "http://127.0.0.1/"))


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
    shot(app, "5-vectors")
    app.page.set_viewport_size({"width": 390, "height": 844})
    app.reload()
    expect(app.page.locator("[class*=st-key-head-built]")).to_contain_text("16")
    shot(app, "6-phone")
    assert layout_faults(app) == []
