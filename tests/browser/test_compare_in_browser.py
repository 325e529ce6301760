"""The real app in Chromium. `visit` also checks each test for tracebacks and for requests to other hosts."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import pdist

import sentemb_core as se
from sentemb_core.catalogue.entries import BY_ID, POCKET
from sentemb_core.catalogue.presets import DEFAULT_METHODS, FIRST_METHODS, MAX_METHODS, PRESETS
from sentemb_core.messages import catalogue
from sentemb_core.text.examples import examples
from sentemb_core.text.lines import MAX_CHARACTERS, MAX_SENTENCES
from sentemb_core.workspace.results import ResultCache
from tests.support import tiny_models
from tests.support.browsing import MARKUP, ROUNDING, SENTENCES, fitted, numbers
from tests.support.word_pictures import drawn_values


def check_neighbours(app, method, scores, without=None):
    shown = [int(number) - 1 for number in numbers(app.neighbours(method, "number"))]
    others = [score for index, score in enumerate(scores) if index != without]
    best = sorted((score for score in others if score != 0), reverse=True)[:5]  # a zero cosine makes no neighbour
    assert without not in shown
    assert scores[shown] == pytest.approx(best, abs=1e-4)
    assert numbers(app.neighbours(method, "score")) == pytest.approx(best, abs=ROUNDING)


def check_columns(app, methods, focus):
    """Every number in every column, against the public interface."""
    sentence = SENTENCES[focus - 1]
    app.expect_focus(focus, sentence)
    for name in methods:
        method = fitted(name, SENTENCES)
        matrix, explanation = method.similarity(SENTENCES), method.explain(sentence)
        words = app.panel("words", name)
        expect(words.locator(".se-word")).to_have_text([token.text for token in explanation.tokens])
        assert numbers(words.locator(".se-weight")) == pytest.approx(explanation.weights, abs=ROUNDING)
        check_neighbours(app, name, matrix[focus - 1], without=focus - 1)
        cells = app.plot("cells", name)
        assert numbers(cells.locator(".textpoint text")) == pytest.approx(matrix.ravel(), abs=ROUNDING)
        assert cells.evaluate("plot => plot.layout.shapes[0].y0") == focus - 0.5


def test_markup_is_shown_as_typed(app):
    sentences = [MARKUP, f"{MARKUP} b", "&amp; %{x} #000001 <img src=x.png>"]
    app.type(sentences)
    method = DEFAULT_METHODS[0]
    expect(app.page.get_by_role("combobox", name="Focus")).to_have_value(f"1. {MARKUP}")
    expect(app.neighbours(method, "text")).to_have_text(sentences[1:])
    assert app.panel("neighbours", method).locator("button").first.get_attribute("title").startswith(sentences[1])
    assert (
        "".join(
            app.panel("words", method).evaluate(
                "panel => [...panel.querySelectorAll('.se-word, .se-between')].map(part => part.textContent)"
            )
        )
        == MARKUP
    )
    expect(app.hover("cells", method, 1, 3)).to_contain_text(f"1 {MARKUP}3 {sentences[2]}")
    app.wait_for_map_of(len(sentences), method)
    expect(app.hover("points", method, 3)).to_have_text(f"3 {sentences[2]}")
    app.click("cells", method, 1, 3)
    expect(app.page.locator(".se-typed").last).to_have_text(f"3. {sentences[2]}")
    app.search(MARKUP)
    assert not [url for url in app.requests if "x.png" in url]


def test_a_query_is_ranked_by_every_method_until_a_neighbour_is_clicked(app):
    app.type(SENTENCES)
    app.search("the price of a photo")
    for name in DEFAULT_METHODS:
        check_neighbours(app, name, fitted(name, SENTENCES).similarity(["the price of a photo"], SENTENCES)[0])
    second = int(app.neighbours(DEFAULT_METHODS[-1], "number").nth(1).inner_text())
    app.neighbours(DEFAULT_METHODS[-1], "text").nth(1).click()
    app.expect_focus(second, SENTENCES[second - 1])
    expect(app.page.get_by_role("textbox", name=app.say("neighbours.query"))).to_have_value("")


def test_switching_to_chinese_keeps_the_work_and_leaves_no_english(app):
    sentences = ["猫在睡觉。", "狗在跑步。", "小猫睡着了。"]
    app.type(sentences)
    app.switch_language("zh")
    app.expect_focus(1, sentences[0])
    app.expect_methods(DEFAULT_METHODS)
    expect(app.box).to_have_value("\n".join(sentences))
    shown = app.page.locator("body").inner_text() + app.open_picker().inner_text()
    english = {text for key, text in catalogue("en").items() if text not in "\n".join(catalogue("zh").values())}
    allowed = {"EN", catalogue("en")["workspaces.new_name"]}  # a workspace keeps the name that it was given
    assert {text for text in english if re.search(rf"(?<!\w){re.escape(text)}(?!\w)", shown)} <= allowed


def test_examples_and_presets_leave_typed_sentences_to_come_back_to(app):
    app.type(SENTENCES)
    app.select(app.say("sidebar.examples"), "Word order (Chinese)")
    app.expect_focus(1, examples()["order.zh"].sentences[0])
    app.choose_preset("hashes")
    app.select(app.say("sidebar.examples"), "My own sentences")
    app.expect_focus(1, SENTENCES[0])
    for name in PRESETS["hashes"]:
        drawn = drawn_values(app.plot("tokens", name).locator("[data-dimension]"))
        assert drawn == se.load(name).encode(SENTENCES[:1])[0].tolist()


def test_the_picker_searches_ids_and_both_languages_and_keeps_to_its_limit(visit, server):
    app = visit(server, "zh", path="explain")
    picker = app.open_picker()
    search, names = picker.get_by_role("searchbox"), picker.locator(".name:visible")
    expect(names).to_have_text([app.name(method) for method in FIRST_METHODS])
    searches = {"tfidf": "tfidf", "bert-mean": "bert-mean", "skip thought": "skip-thought", "ＭＡＸ": "max"}
    for query, best in (searches | {"最大池化": "max", "Wavelet": "whash"}).items():
        search.fill(query)
        expect(names.first).to_have_text(app.name(best))
    search.fill(MARKUP)
    expect(picker).to_contain_text(app.say("picker.nothing"))

    search.fill("")
    picker.get_by_role("checkbox", name=app.name(POCKET.id)).first.uncheck()
    picker.locator("summary", has_text=app.say("family.hashes")).click()
    for method in PRESETS["hashes"]:
        picker.get_by_role("checkbox", name=app.name(method)).check()
    one_too_many = picker.get_by_role("checkbox", name=app.name("mean")).first
    one_too_many.click()
    expect(one_too_many).not_to_be_checked()
    app.expect_methods([*(method for method in DEFAULT_METHODS if method != POCKET.id), *PRESETS["hashes"]])
    expect(picker.get_by_role("status")).to_have_text(app.say("picker.full", most=MAX_METHODS))
    picker.get_by_role("checkbox", name=app.name(PRESETS["hashes"][0])).uncheck()
    expect(picker.get_by_role("status")).not_to_contain_class("refused")


def test_a_failed_download_stays_in_its_column_and_can_be_tried_again(app, model_hub, tmp_path):
    model_hub.requests.clear()
    app.choose(["tfidf", "minilm"])
    head = app.panel("head", "minilm")
    chips = app.sidebar.locator(".picker > .chips")
    expect(chips).to_contain_text(f"MiniLM (downloads {BY_ID['minilm'].download_mb} MB)")
    expect(head.get_by_role("alert")).to_contain_text(model_hub.url)
    app.type(["The dog chased the cat.", "The cat saw the dog."])
    expect(app.neighbours("tfidf", "text")).to_have_text(["The cat saw the dog."])
    # No second try unasked, and no usage statistics.
    assert model_hub.requests == ["/", f"/api/models/{BY_ID['minilm'].recipe.model}"]

    # Weights of 26 MB, as the client reports its progress every 10.
    folder = tiny_models.add_settings(tiny_models.write_bert(tmp_path / "model", max_position_embeddings=400_000))
    model_hub.models[BY_ID["minilm"].recipe.model] = folder
    model_hub.flowing.clear()
    head.get_by_role("button", name="Try again").click()
    expect(head).to_contain_text(re.compile(r"Downloading: 1\d of 26 MB"))
    model_hub.flowing.set()

    expect(app.plot("tokens", "minilm")).to_be_visible()
    app.expect_methods(["tfidf", "minilm"])
    expect(chips).not_to_contain_text("downloads")
    expect(app.panel("heatmap", "minilm").locator(".se-illustration")).to_have_attribute("data-kind", "attention-heads")
    app.select(app.say("words.picture_label"), app.say("picture_name.pooling"))
    last_row = app.plot("tokens", "minilm").locator("[data-dimension]")
    expect(last_row.first).to_be_visible()
    pooled = se.load(f"hf:{folder}").pool(["The dog chased the cat."])[0]
    assert drawn_values(last_row) == pytest.approx(pooled[: last_row.count()].tolist(), abs=1e-5)


def test_another_model_is_named_by_its_folder_and_a_bad_name_is_refused(app, tmp_path):
    folder = tiny_models.write_bert(tmp_path / "my_own_model")
    field = app.open_picker().get_by_role("textbox", name=app.say("picker.model"))
    field.fill(MARKUP)
    field.press("Enter")
    expect(app.page.get_by_role("alert")).to_contain_text(MARKUP)
    field.fill(f"hf:{folder}")
    field.press("Enter")
    app.expect_methods([*DEFAULT_METHODS, f"hf:{folder}"])
    expect(app.panel("words", f"hf:{folder}").locator(".se-word").first).to_have_text("[CLS]")


def test_the_limits_are_reached_and_then_refused_with_the_text_kept(app):
    app.choose(["tfidf"])
    sentences = [f"line {number} of group {number % 7}" for number in range(1, MAX_SENTENCES + 1)]
    sentences[-1] = "long " * (MAX_CHARACTERS // 5)
    app.type(sentences)
    app.click("overview", "tfidf", 251, 111)
    app.expect_focus(251, sentences[250])
    app.click("cells", "tfidf", 252, 112)
    score = fitted("tfidf", sentences).similarity([sentences[251]], [sentences[111]]).item()
    expect(app.page.locator(".se-pair")).to_have_text(app.say("matrix.pair", a=252, b=112, score=f"{score:.2f}"))

    for excess, limit in (("\none more", "at most 500"), ("x", "at most 5,000")):
        app.enter("\n".join(sentences) + excess)
        expect(app.page.get_by_role("alert")).to_contain_text(limit)
        app.settle()
        expect(app.page.locator(".js-plotly-plot")).to_have_count(0)
        assert app.box.input_value() == "\n".join(sentences) + excess


def test_pca_is_drawn_at_once_and_umap_takes_its_place(app, server):
    sentences, method = examples()["topics.zh"].sentences, "sif"
    app.choose([method])
    read = "plot => plot.data[0].x.map((x, point) => [x, plot.data[0].y[point]])"
    with server.umap_held_back():
        app.type(sentences)
        expect(app.panel("map", method)).to_contain_text("This is PCA")
        app.settle()
        first = np.array(app.plot("points", method).evaluate(read))
    app.wait_for_umap([method])
    plot = app.plot("points", method).element_handle()  # its caption can arrive a moment before it is drawn again
    app.page.wait_for_function("([plot, x]) => plot.data[0].x[0] !== x", arg=[plot, first[0, 0]])
    second = np.array(plot.evaluate(read))
    pca = ResultCache().results_for(BY_ID[method], sentences).pca.coordinates
    assert np.corrcoef(pdist(first), pdist(pca))[0, 1] > 0.95
    assert np.abs(second - first).max() > 20


def test_clicks_move_the_focus_and_every_number_matches_the_core(app):
    methods = ["tfidf-ngram", "max", "usif"]
    app.type(SENTENCES)
    app.choose(methods)
    app.wait_for_umap(methods)
    check_columns(app, methods, focus=1)

    score = se.load("max").similarity(SENTENCES)[1, 4]
    expect(app.hover("cells", "max", 2, 5)).to_have_text(
        f"2 {SENTENCES[1]}5 {SENTENCES[4]}cosine similarity {score:.3f}"
    )
    app.click("cells", "max", 2, 5)
    check_columns(app, methods, focus=2)
    for name in methods:
        score = fitted(name, SENTENCES).similarity(SENTENCES)[1, 4]
        shown = app.say("matrix.pair", a=2, b=5, score=f"{score:z.2f}").replace("-", "\u2212")
        expect(app.panel("matrix", name).locator(".se-pair")).to_have_text(shown)

    app.click("points", "usif", 6)
    check_columns(app, methods, focus=6)
    app.click("cells", "max", 2, 5)  # a chart would take a second click on one cell as a deselection
    check_columns(app, methods, focus=2)


@pytest.mark.parametrize(
    ("language", "size", "theme", "example", "methods"),
    [
        ("en", (1280, 720), "light", "topics.en", ["tfidf", "max", "sif", "mean", "ahash"]),
        ("zh", (1440, 900), "dark", "topics.both", ["tfidf-ngram", "max-min"]),
    ],
)
def test_no_label_is_clipped_or_covers_another(visit, server, language, size, theme, example, methods):
    app = visit(server, language, size, theme)
    app.choose(methods)
    app.type(["NASA的宇航员 photographed an extraordinarily distant galaxy", *examples()[example].sentences])
    app.wait_for_umap(methods)
    assert app.page.locator(".js-plotly-plot").count() == 2 * len(methods)
    assert app.label_faults() == []
    assert app.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth - main.clientWidth") == 0
