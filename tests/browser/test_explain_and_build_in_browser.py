"""Explain, Build and the model cards, in Chromium."""

import numpy as np
import pytest
from playwright.sync_api import expect

import sentemb_core as se
from sentemb_core.analysis.calibration import unrelated_scores
from sentemb_core.analysis.pairs import strongest_pairs
from sentemb_core.catalogue.entries import BY_ID, POCKET
from sentemb_core.catalogue.presets import DEFAULT_METHODS
from sentemb_core.figures.sentences.pair import rank_among_unrelated
from tests.support import tiny_models
from tests.support.browsing import MARKUP, ROUNDING, SENTENCES, fitted, numbers
from tests.support.common import write_vectors


def test_a_cell_leads_to_its_explanation(app):
    app.type(SENTENCES)
    app.click("cells", POCKET.id, 3, 1)
    app.expect_focus(3, SENTENCES[2])
    score = se.load(POCKET.id).similarity(SENTENCES)[2, 0]
    is_high = str(rank_among_unrelated(unrelated_scores(se.load(POCKET.id), ("en", "en"), 0), score))
    expect(app.panel("matrix", POCKET.id)).to_contain_text(is_high)

    app.page.get_by_role("link", name=app.say("matrix.explain")).click()
    expect(app.page.locator(".se-pairs")).to_have_count(len(DEFAULT_METHODS))
    app.settle()
    assert app.page.url.endswith("/explain?question=pair")
    expect(app.panel("score", POCKET.id)).to_contain_text(is_high)
    for name in DEFAULT_METHODS:
        pair = fitted(name, SENTENCES).explain_pair(SENTENCES[2], SENTENCES[0])
        assert numbers(app.panel("score", name).locator(".se-score")) == pytest.approx([pair.score], abs=ROUNDING)
        listed = app.panel("strongest", name).locator("td:first-child").all_text_contents()
        assert listed[0] in [f"{a} × {b}" for a, b, _ in strongest_pairs(pair, 2)]
        drawn = app.panel("table", name).locator(".js-plotly-plot").evaluate("p => p.calcdata[0][0].z.map(r => [...r])")
        assert np.array(drawn) == pytest.approx(pair.matrix, abs=1e-5)
    assert app.label_faults() == []


def test_what_if_follows_a_free_edit_and_keeps_markup_as_text(app):
    app.type([MARKUP, *SENTENCES])
    app.go_to("explain")
    expect(app.page.locator(".se-pairs").first).to_be_visible()
    app.page.get_by_role("radio", name=app.say("what_if.title")).click()
    expect(app.panel("shuffle", "attention-pool")).to_have_text("Does not move")
    expect(app.panel("shuffle", "infersent-bilstm-max")).to_contain_text("Moves 0.")
    field = app.page.get_by_role("textbox", name=app.say("edit.title"))
    expect(field).to_have_value(MARKUP)
    field.fill("A red fox.")
    field.press("Enter")
    moved = 1 - se.load(POCKET.id).similarity([MARKUP], ["A red fox."])[0, 0]
    expect(app.panel("edit", POCKET.id)).to_have_text(f"Moves {moved:.3f}")
    assert app.page.locator(".se-typed :is(b, img)").count() == 0


def test_stepping_through_a_transformer_asks_nothing_of_the_server_and_the_chosen_head_is_kept(
    app, model_hub, tmp_path
):
    model = BY_ID["mpnet"].recipe.model  # the server is shared, and another test needs MiniLM to be missing
    model_hub.models[model] = tiny_models.add_settings(tiny_models.write_bert(tmp_path / "model"))
    method, sent = se.load(f"hf:{model_hub.models[model]}"), []
    network = app.page.context.new_cdp_session(app.page)
    network.send("Network.enable")
    for event in ("Network.webSocketFrameSent", "Network.requestWillBeSent"):
        network.on(event, lambda message: sent.append(message))
    app.type(["the dogs saw a teapot"])
    app.choose(["mpnet"])
    expect(app.page.locator("[data-kind=attention-heads]")).to_be_visible()
    app.go_to("explain")
    app.page.get_by_role("radio", name=app.say("inside.title")).click()
    expect(app.page.get_by_text(app.say("inside.attention_caveat"))).to_be_visible()
    expect(app.page.locator("[class*=st-key-stage-] .katex")).to_have_count(4)
    app.settle()
    app.page.evaluate("document.fonts.ready.then(() => null)")
    assert sent
    sent.clear()

    steps, attention = (app.page.locator(f"[data-kind={kind}]") for kind in ("steps", "attention-heads"))
    steps.get_by_role("button", name=app.say("stepper.next")).click()
    for _ in range(5):
        app.page.keyboard.press("ArrowRight")
    drawn = numbers(steps.locator("[data-scene=vectors] [data-table=out] text"))
    assert drawn == pytest.approx(method.encode(["the dogs saw a teapot"])[0, :12], abs=ROUNDING)
    attention.locator("[data-word='2']").hover()
    app.settle()
    assert sent == []

    with app.awaiting_run():
        attention.locator("[data-layer='1'][data-head='2']").click()
    assert sent
    app.reload()
    expect(attention).to_contain_text("layer 1, head 2")
    attention.locator("[data-word='1']").hover()
    shares = attention.locator("[data-share]").evaluate_all("cells => cells.map(cell => +cell.dataset.share)")
    assert shares == pytest.approx(method.explain("the dogs saw a teapot").views["layer 1 head 2"].values[1], abs=1e-4)
    assert app.page.locator(".katex-error").count() == 0


def matrix_of(app, name):
    """The numbers in the matrix under this name."""
    column = app.page.locator("[class*=st-key-matrix-]").filter(has=app.page.get_by_text(name, exact=True))
    expect(column.locator(".textpoint text")).to_have_count(len(SENTENCES) ** 2)
    app.settle()
    return numbers(column.locator(".textpoint text"))


def test_build_name_compare_download_and_reload(visit, server, tmp_path):
    name, app = "*x* :red[y] <b>我的</b>", visit(server)
    app.type(SENTENCES)
    app.go_to("build")
    app.select("Encoder", "Trained: GRU with decay")
    expect(app.page.locator("code")).to_contain_text("gru-decay")
    app.select("Pooling", "Max or min")
    expect(app.page.locator("code")).to_contain_text("'max'")
    app.page.get_by_text("Whiten", exact=True).click()
    expect(app.page.locator("code")).to_contain_text("whiten")
    made = {"sentences": SENTENCES}
    exec(app.page.locator("code").inner_text(), made)
    expected = pytest.approx(made["scores"].ravel(), abs=ROUNDING)
    assert matrix_of(app, "Draft") == expected

    app.page.get_by_role("textbox", name=app.say("shelf.name")).fill(name)
    app.press("shelf.keep")
    with app.page.expect_download() as download:
        app.press("shelf.download")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    assert se.load(tmp_path / "x-red-y-b-我的-b.zip").similarity(SENTENCES).ravel() == expected
    app.go_to("compare")
    assert matrix_of(app, name) == expected
    own = app.open_picker().locator("section", has_text=app.say("picker.own"))
    expect(own.locator(".name")).to_have_text([name])

    other = visit(server, "zh")
    other.type(SENTENCES)
    other.go_to("build")
    upload = other.page.locator("[class*=st-key-method-upload] input[type=file]")
    upload.set_input_files({"name": "cut.zip", "mimeType": "application/zip", "buffer": b"PK not whole"})
    expect(other.page.get_by_role("alert")).to_contain_text("cut.zip")
    other.settle()
    upload.set_input_files(tmp_path / "x-red-y-b-我的-b.zip")
    expect(other.page.locator("[class*=st-key-kept-] .se-label")).to_have_text([name])
    other.go_to("compare")
    assert matrix_of(other, name) == expected


def test_a_faulty_vector_file_leaves_the_loaded_one_in_place(app, tmp_path):
    good = write_vectors(tmp_path / "good.vec")
    (tmp_path / "bad.vec").write_bytes(good.read_bytes()[:-30])
    app.type(SENTENCES)
    app.go_to("build")
    app.select("Vectors", "My own word vectors")
    expected = se.build(vectors=se.read_vectors(good), pooling="sif", adjustments=["remove-components"])
    for path in (good, tmp_path / "bad.vec"):
        app.page.locator("[class*=st-key-vector-upload] input[type=file]").set_input_files(path)
        expect(app.page.locator(".st-key-vector-notes")).to_contain_text(path.name)
        app.settle()
        expect(app.page.get_by_text("words of 16 dimensions")).to_be_visible()
    expect(app.page.get_by_role("alert")).to_contain_text(f"Line {len(good.read_text().splitlines())} of bad.vec")
    app.reload()
    assert matrix_of(app, "Draft") == pytest.approx(expected.similarity(SENTENCES).ravel(), abs=ROUNDING)


def test_a_card_shows_what_its_run_recorded(app):
    app.panel("head", "infersent-bilstm-max").get_by_role("button", name=app.say("card.open")).click()
    dialog, card = app.page.get_by_role("dialog"), se.load("infersent-bilstm-max").card
    expect(dialog.locator(".point")).to_have_count(len(card.curve) + 1)
    assert numbers(dialog.locator("td:last-child")) == [card.tasks[0].after, *card.stsb_after.values()]
    for key in ("card.origin", "card.zero_shot", "card.published", *(f"departure.{key}" for key in card.departures)):
        expect(dialog).to_contain_text(app.say(key))
