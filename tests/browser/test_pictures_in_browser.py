"""Enlarging and saving a picture, and reading it by keyboard. Most of it is tried on a static page."""

import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import sentemb_core as se
from sentemb_core.analysis.pairs import PairTable
from sentemb_core.catalogue.entries import POCKET
from sentemb_core.corpus.groups import by_label
from sentemb_core.figures.corpus.linked_maps import MethodMap, linked_maps
from sentemb_core.figures.illustration import Illustration
from sentemb_core.figures.sentences.captions import matrix_caption, pair_caption
from sentemb_core.figures.sentences.matrix import similarity_matrix
from sentemb_core.figures.sentences.pair import pair_heatmap
from sentemb_core.sharing.handouts.document import html_document
from sentemb_core.sharing.handouts.surface import HandoutSurface
from tests.support.accessibility import serious_faults
from tests.support.browsing import MARKUP

SENTENCES = ["A cat sleeps.", "A bell\x07 rings.", MARKUP, "一只猫在睡觉。"]
LABELS = [f"topic\x01 {number}" for number in range(16)]
DIAGRAM = '<svg viewBox="0 0 480 200"><text x="20" y="40" font-size="17" fill="currentColor">a\x0bb</text></svg>'
SIDE = 440  # of the place of the matrix and of the diagram

_FITTED = "() => [...document.querySelectorAll('.se-picture')].every(p => p.picture.room.width === p.clientWidth)"
_HEIGHTS = "texts => texts.map(text => text.getBoundingClientRect().height)"
_NAME_BOXES = """place => {
    const {names, fontSize} = place.picture.marks(place.picture.size);
    return names.map(({at: [x, y], underline}) => [x, y - fontSize / 2, +underline.split('H')[1], y + fontSize / 2]);
}"""


@pytest.fixture(scope="module")
def scores():
    return se.load("sif").similarity(SENTENCES)


@pytest.fixture(scope="module")
def static_page(browser, scores):
    """A matrix, a diagram, a table of word pairs, and four maps of 16 groups."""
    surface, random, everyone = HandoutSurface("en"), np.random.default_rng(0), range(len(SENTENCES))
    surface.begin("Pictures")
    surface.html(f'<div style="max-width: {SIDE}px">')
    caption = matrix_caption(surface.say, "Matrix: SIF", scores, SENTENCES, everyone, everyone)
    surface.chart(similarity_matrix(scores, SENTENCES, 0, None, 220, "en"), "matrix", caption)
    surface.illustration(
        Illustration("diagram", {"markup": DIAGRAM}, "A diagram", "It has 2 letters.", "No colours"), ""
    )
    table = PairTable(np.array([[0.5, -0.25], [0.125, 0.75]]), ["red", "fox"], ["blue", "hen"])
    surface.chart(pair_heatmap(table, 220, "en"), "pair", pair_caption(surface.say, "SIF", table, 1.125))
    surface.html("</div>")
    places = [np.tile(random.uniform(size=(16, 2)), (20, 1)) + random.normal(0, 0.02, (320, 2)) for _ in range(4)]
    maps = [MethodMap(f"Method {number}", "PCA", each) for number, each in enumerate(places)]
    texts, groups = [f"row {row}" for row in range(320)], by_label(LABELS * 20)
    surface.corpus_maps(linked_maps(surface.say, maps, texts, np.arange(320), groups, "none", False), "")
    page, errors = browser.new_page(viewport={"width": 1280, "height": 800}), []
    page.on("pageerror", lambda error: errors.append(error))
    page.set_content(html_document(surface))
    page.locator("body.drawn").wait_for()
    yield page
    assert errors == []


@pytest.fixture
def page(static_page):
    resize(static_page, 1280)
    yield static_page
    static_page.keyboard.press("Escape")


def resize(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.wait_for_function(_FITTED)


def place_of(page, kind):
    return page.locator(f".se-picture:has(.se-{kind})").first


def saved(page, place, name):
    with page.expect_download() as download:
        place.get_by_role("button", name=name).click()
    return download.value.suggested_filename, download.value.path().read_bytes()


@pytest.mark.parametrize("kind", ["chart", "illustration", "map"])
def test_a_picture_fills_the_window_with_larger_type_and_gives_the_focus_back(page, kind):
    place = place_of(page, kind)
    drawing, button = place.locator(".se-chart, .se-illustration > svg, canvas"), place.get_by_role("button").first
    before, type_before = drawing.bounding_box(), drawing.locator("text").evaluate_all(_HEIGHTS)
    button.press("Enter")
    dialog = page.get_by_role("dialog", name=place.get_attribute("aria-label"))
    assert dialog.evaluate("dialog => dialog.matches(':modal')")
    box = drawing.bounding_box()
    assert box["height"] > 0.8 * 800 or box["width"] > 0.9 * 1280
    assert (box["x"] + box["width"] <= 1280, box["y"] + box["height"] <= 800) == (True, True)
    assert all(np.array(drawing.locator("text").evaluate_all(_HEIGHTS)) > 2 * np.array(type_before))
    assert serious_faults(page) == []
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    expect(button).to_be_focused()
    assert [drawing.bounding_box()[side] for side in ("width", "height")] == [before["width"], before["height"]]


@pytest.mark.parametrize(
    ("kind", "stem", "texts"),
    [
        ("chart", "matrix-sif", ["Matrix: SIF", "Cosine similarity.", "\u22121", "A bell\ufffd rings.", MARKUP]),
        ("illustration", "a-diagram", ["A diagram", "No colours", "a\ufffdb"]),
        ("map", "map-of-the-corpus-method-0-pca", ["Method 0 · PCA", "Each point is a sentence", "topic\ufffd 15"]),
    ],
)
def test_a_saved_picture_is_valid_and_has_its_title_scale_and_legend(page, kind, stem, texts):
    name, content = saved(page, place_of(page, kind), "SVG")
    root = ElementTree.fromstring(content)
    written = " ".join("".join(text.itertext()) for text in root.iterfind(".//{*}text"))
    assert (name, [text for text in texts if text not in written]) == (f"{stem}.svg", [])
    picture = Image.open(io.BytesIO(saved(page, place_of(page, kind), "PNG")[1]))
    assert picture.size == (2 * int(root.get("width")), 2 * int(root.get("height")))
    assert (picture.getpixel((0, 0))[:3], picture.getcolors(50)) == ((255, 255, 255), None)  # on white, and not blank


def test_the_arrow_keys_read_a_matrix_also_when_it_is_enlarged(page, scores):
    place = place_of(page, "chart")
    place.get_by_role("button", name="Enlarge").press("Shift+Tab")
    for key, cell in (("ArrowDown", (1, 0)), ("ArrowLeft", (1, 0)), ("ArrowRight", (1, 1)), ("End", (3, 3))):
        page.keyboard.press(key)
        expect(place.locator(".se-tip")).to_contain_text(re.compile(rf"^{cell[0] + 1} .*\n{cell[1] + 1} "))
    place.get_by_role("button", name="Enlarge").press("Enter")
    for key in ("Tab", "ArrowUp"):
        page.keyboard.press(key)
    for said in (place.locator(".se-tip"), page.locator("dialog [aria-live]")):
        expect(said).to_contain_text(f"{scores[2, 3]:z.3f}")
        expect(said).to_contain_text(MARKUP)
    ring, number = (each.bounding_box() for each in (place.locator(".se-cursor"), place.locator(".textpoint").nth(11)))
    for start, size in (("x", "width"), ("y", "height")):
        assert ring[start] + ring[size] / 2 == pytest.approx(number[start] + number[size] / 2, abs=8)


def test_the_arrow_keys_read_a_heatmap_that_takes_no_clicks(page):
    chart = page.locator(".se-chart").last
    chart.press("ArrowDown")
    expect(chart.locator(".se-tip")).to_have_text(re.compile(r"^fox × blue\n.*\+0\.125$"))
    chart.press("ArrowRight")
    expect(page.locator("body > [aria-live]")).to_have_text(re.compile(r"^fox × hen\n.*\+0\.750$"))


def test_a_corpus_point_is_reached_read_and_selected_on_every_map(page):
    place, lit = place_of(page, "map"), page.locator(".se-maps figure").last
    place.get_by_role("button", name="Enlarge").press("Shift+Tab")
    for key in ("Home", "PageDown", "Enter"):
        page.keyboard.press(key)
    expect(place.locator(".se-tip")).to_have_text(f"2. row 1\n{LABELS[1]}")
    expect(lit).to_have_attribute("data-lit", "1")
    before = place.locator(".se-cursor").bounding_box()
    for key in ("ArrowRight", "Shift+Enter"):
        page.keyboard.press(key)
    assert place.locator(".se-cursor").bounding_box()["x"] > before["x"]
    expect(lit).to_have_attribute("data-lit", "2")
    page.locator(".se-groups button").first.press("Enter")
    expect(lit).to_have_attribute("data-lit", "20")


@pytest.mark.parametrize(("width", "least"), [(1280, 440), (390, 340)])
def test_maps_of_sixteen_groups_are_large_and_their_names_leave_the_points_in_view(page, width, least):
    resize(page, width)
    place = place_of(page, "map")
    assert min(place.locator("canvas").bounding_box()[side] for side in ("width", "height")) >= least
    assert page.locator(".se-groups").evaluate("list => list.scrollHeight === list.clientHeight")
    assert page.locator(".se-group-name").all_text_contents() == LABELS
    boxes = np.array(place.evaluate(_NAME_BOXES))
    points = np.array(place.evaluate("place => place.picture.targets().map(target => target.at)"))[:, None]
    is_covered = ((points > boxes[:, :2]) & (points < boxes[:, 2:])).all(2).any(1)
    overlaps = ((boxes[:, None, :2] < boxes[:, 2:]) & (boxes[:, :2] < boxes[:, None, 2:])).all(2)
    assert (len(boxes) >= 14, is_covered.mean() < 0.05, overlaps.sum()) == (True, True, len(boxes))


def test_in_the_app_enter_chooses_and_the_focus_and_the_enlarged_view_outlast_the_redraw(app):
    page, sentences = app.page, app.box.input_value().splitlines()
    matrix, chart = app.panel("matrix", POCKET.id), app.panel("matrix", POCKET.id).locator(".se-chart").first
    chart.focus()
    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    app.expect_focus(2, sentences[1])
    expect(matrix.locator(".se-pair")).to_contain_text(app.say("matrix.pair", a=2, b=3, score=""))
    expect(chart).to_be_focused()

    app.wait_for_umap([POCKET.id])
    app.panel("map", POCKET.id).get_by_role("button", name="Enlarge").click()
    for key in ("Tab", "End", "Enter"):
        page.keyboard.press(key)
    app.expect_focus(len(sentences), sentences[-1])
    expect(page.locator("dialog:modal .se-chart")).to_be_focused()
    assert len([url for url in app.requests if "/pictures-" in url]) == 1
