"""From an upload to the files taken away, in Chromium."""

import csv
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import sentemb_core as se
from sentemb_core.catalogue.entries import POCKET
from sentemb_core.catalogue.presets import DEFAULT_METHODS
from sentemb_core.files.tables.samples import sample
from tests.support.common import assert_close

MARKUP = "=$a_b$ *x* :red[y] <b>z</b> ![i](x.png)"
TICKETS = sample("tickets-zh")
TEXTS, LABELS = [*TICKETS.texts[:79], MARKUP], [*TICKETS.labels[:79], "<i>标签</i>"]


def fetch(app, button):
    with app.page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def open_view(app, view):
    app.page.get_by_role("radio", name=app.say(f"corpus.{view}"), exact=True).click()
    app.page.locator(f".st-key-view-{view}").wait_for()
    app.settle()


def lasso_left_half(app, canvas):
    canvas.evaluate("canvas => canvas.scrollIntoView({block: 'center'})")
    box, mouse = canvas.bounding_box(), app.page.mouse
    corners = [
        (box["x"] + x * box["width"], box["y"] + y * box["height"])
        for x, y in ((0.01, 0.01), (0.5, 0.01), (0.5, 0.99), (0.01, 0.99))
    ]
    mouse.move(*corners[0])
    mouse.down()
    for corner in corners[1:]:
        mouse.move(*corner)
    mouse.up()


def test_a_gbk_file_is_mapped_lassoed_searched_compared_and_taken_away(visit, server):
    app, table = visit(server, "zh", path="corpus"), io.StringIO()
    page, button = app.page, lambda key, within=app.page: within.get_by_role("button", name=app.say(key)).first
    csv.writer(table).writerows([("文本", "标签"), *zip(TEXTS, LABELS, strict=True)])
    file = {"name": "工单.csv", "mimeType": "text/csv", "buffer": table.getvalue().encode("gbk")}
    app.sidebar.locator("input[type=file]").set_input_files(file)
    page.get_by_text(app.say("corpus_map.all", count=len(TEXTS))).wait_for()
    expect(page.locator(".se-map-caption", has_text="UMAP")).to_have_count(len(DEFAULT_METHODS))
    app.settle()
    assert set(page.locator(".se-group-name").all_text_contents()) == set(LABELS)

    points = rows_of(fetch(app, button("corpus_map.coordinates")))
    assert [point["text"] for point in points] == [*TEXTS[:-1], f"'{MARKUP}"]
    across = np.array([float(point["袖珍 Transformer umap x"]) for point in points])
    lasso_left_half(app, page.locator("figure canvas").nth(1))
    inside = np.flatnonzero(across < (across.min() + across.max()) / 2)
    page.locator(".st-key-selection-list li").first.wait_for()
    app.settle()
    listed = [int(number) - 1 for number in page.locator(".st-key-selection-list .number").all_text_contents()]
    assert len(set(listed) ^ set(inside)) <= 2 < len(listed)  # a point may lie on the line
    assert [figure.get_attribute("data-lit") for figure in page.locator("figure[data-lit]").all()] == [
        str(len(listed))
    ] * 4

    pocket = se.load(POCKET.id)
    matrix = rows_of(fetch(app, button("corpus.csv", app.panel("chosen", POCKET.id))))
    order = [int(row["sentence"]) - 1 for row in matrix]
    assert sorted(order) == listed
    assert_close(
        [[float(cell) for cell in list(row.values())[2:]] for row in matrix],
        pocket.similarity([TEXTS[n] for n in order]),
        1e-4,
    )
    app.panel("chosen", POCKET.id).locator(".se-chart").press("Home")
    expect(app.panel("chosen", POCKET.id).locator(".se-tip")).to_contain_text(f"{order[0] + 1} {TEXTS[order[0]][:5]}")
    drawing = ElementTree.fromstring(fetch(app, page.locator("figure [data-tool=svg]").first))
    assert len(drawing.findall("{*}g/{*}svg/{*}circle")) == len(TEXTS)
    assert any(LABELS[-1] in text.text for text in drawing.findall("{*}g/{*}g/{*}text") if text.text)
    for place in (page.locator("figure").first, app.panel("chosen", POCKET.id)):
        picture = Image.open(io.BytesIO(fetch(app, place.get_by_role("button", name="PNG"))))
        assert (picture.format, picture.getcolors(50)) == ("PNG", None)  # more than 50 colours, so not blank

    open_view(app, "search")
    box = page.get_by_role("textbox", name=app.say("corpus_search.query", count=len(TEXTS)))
    box.fill(MARKUP)
    box.press("Enter")
    expect(app.panel("hits", POCKET.id).locator("li .text").first).to_have_text(MARKUP)
    app.settle()
    scores = [float(score) for score in app.panel("hits", POCKET.id).locator("li .score").all_text_contents()]
    assert scores == pytest.approx(np.sort(pocket.similarity([MARKUP], TEXTS)[0])[::-1][:10], abs=0.0051)

    open_view(app, "downloads")
    assert_close(
        np.load(io.BytesIO(fetch(app, button("corpus_downloads.npy", app.panel("files", POCKET.id))))),
        pocket.encode(TEXTS),
    )

    open_view(app, "agreement")
    changing = page.locator("[class*=st-key-changing-]").first
    sentence = changing.locator(".se-label").text_content().split(". ", 1)[1]
    assert app.label_faults() == []
    button("corpus.explain", changing).click()
    page.locator(".st-key-partner").wait_for()
    expect(app.box).to_have_value(re.compile(f"^{re.escape(sentence)}\n"))


def test_every_point_of_a_large_corpus_is_hovered_lassoed_and_taken_away(visit, server):
    words = sorted({word for text in sample("topics-en").texts for word in text.lower().split() if word.isalpha()})
    drawn = np.random.default_rng(0).choice(words, (24_000, 3))
    texts = [f"{' '.join(three)} <b>{number}</b>" for number, three in enumerate(drawn)]
    app = visit(server, path="corpus")
    page, canvas = app.page, app.page.locator("figure canvas")
    app.choose(["sif"])
    file = {"name": "many.txt", "mimeType": "text/plain", "buffer": "\n".join(texts).encode()}
    app.sidebar.locator("input[type=file]").set_input_files(file)
    page.wait_for_function("""() => document.querySelector('.se-linked-maps')?.linked.data?.count === 24000
        && document.querySelector('.se-map-caption').textContent.startsWith('UMAP')""")
    app.settle()
    canvas.press("End")  # of so many points, the keyboard visits every second one
    expect(page.locator(".se-map .se-tip")).to_contain_text(f"23999. {texts[-2]}")

    points = rows_of(fetch(app, page.get_by_role("button", name=app.say("corpus_map.coordinates"))))
    across = np.array([float(point["SIF umap x"]) for point in points])
    lasso_left_half(app, canvas)
    page.locator(".st-key-selection-list li").first.wait_for()
    app.reload()
    selected = {int(row["sentence"]) - 1 for row in rows_of(fetch(app, page.locator(".st-key-selection-csv button")))}
    inside = set(np.flatnonzero(across < (across.min() + across.max()) / 2))
    assert len(selected ^ inside) < 0.01 * len(points) < len(selected)  # the mouse moves in whole pixels
    expect(page.locator("figure[data-lit]")).to_have_attribute("data-lit", str(len(selected)))
    picture = Image.open(io.BytesIO(fetch(app, page.locator("figure [data-tool=png]"))))
    assert picture.getcolors(500) is None
    assert page.request.get(f"{server.url}/points-{'0' * 32}").status == 404
