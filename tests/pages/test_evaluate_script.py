"""Evaluate's own decisions, without a browser."""

import html
import re
from collections import Counter
from dataclasses import replace

import pytest

import sentemb_core as se
from pages.state.tasks import CollectionJobs
from pages.views.evaluate import trial
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.samples import sample
from sentemb_core.models.trained_texts import TrainedTexts
from sentemb_core.panels.evaluation import bundled_trial as trial_panel
from sentemb_core.workspace import bundled_trial
from sentemb_core.workspace import evaluation_steps as steps
from sentemb_core.workspace.method_files import named_file, own_method
from tests.support.handouts import handout_text, section_of, texts
from tests.support.made_up_tasks import searched
from tests.support.scripts import charts, show, written
from tests.support.visitors import visitor_with

TEXTS, LINES = ("red fox", "red hen", "blue sky", "grey sky"), (1, 2, 3, 4)


def settle(page):
    """Runs the page until a run starts no more work."""
    jobs, seen = page.session_state.visitor.state_of(CollectionJobs).jobs, None
    while seen != (seen := dict(jobs)):
        assert all(job.wait(300) for _, job in seen.values())
        page.run()
        assert not page.exception
    return page


def evaluate(collection, methods=("tfidf", "sif"), language="en"):
    return settle(show("", methods, language, "evaluate", collection=collection))


def open_view(page, view):
    page.session_state.visitor.workspace.evaluate.view = view
    return settle(page)


@pytest.mark.parametrize(
    ("name", "language", "error_charts"), [("rated-en", "zh", 2), ("duplicates-zh", "en", 2), ("tickets-en", "zh", 0)]
)
def test_every_view_of_every_kind(name, language, error_charts):
    page = evaluate(sample(name), ("maxsim", "sif"), language)
    assert "SIF" in written(page, "note").splitlines()[-1]
    assert charts(page) == 2
    assert charts(open_view(page, "errors")) == error_charts
    assert sum(button.key.startswith("explain-") for button in page.button if button.key) == 10
    assert charts(open_view(page, "confusions")) == (2 if name == "rated-en" else 1)  # the leaderboard stands in


def test_another_method_or_view_repeats_nothing(monkeypatch):
    calls, score, timing = Counter(), steps.score, steps.sentences_a_second
    monkeypatch.setattr(steps, "score", lambda *given: calls.update([given[1].method.id]) or score(*given))
    monkeypatch.setattr(steps, "sentences_a_second", lambda *given: calls.update([given[0].id]) or timing(*given))
    page = open_view(evaluate(sample("rated-en"), ["sif"]), "errors")
    page.session_state.visitor.workspace.methods.append("mean")
    page.session_state.visitor.workspace.language = "zh"
    open_view(page, "board")
    assert calls == {"sif": 2, "mean": 2}


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({}, "no labels"),
        ({"labels": ("a",) * 4}, "single class"),
        ({"partners": TEXTS[::-1], "scores": (2.0,) * 4}, "the same score"),
    ],
)
def test_data_that_cannot_be_scored_is_explained_above_the_probes(columns, cause):
    page = evaluate(Collection("mine", TEXTS, LINES, **columns), ["sif"])
    assert cause in written(page, "warning")
    assert "0 passed, 16 tied, 0 failed" in written(page, "step")


def test_one_methods_failure_leaves_the_others_scores():
    russian = Collection("mine", ("чай и дом", "мир и сад"), (1, 2), ("чай и лес", "кот"), scores=(4.0, 2.0))
    page = evaluate(russian, ["mean", "tfidf"])
    assert "the same cosine" in written(page, "warning")
    assert "Add more data. TF-IDF" in written(page, "note")


def click(page, label=None, key=None):
    (page.button(key) if key else next(button for button in page.button if button.label == label)).click()
    return settle(page)


def listed_queries(page, side=0):
    keys = (button.key or "" for button in page.button)
    return [int(key.rpartition("-")[2]) for key in keys if key.startswith(f"explain-failures-{side}-")]


def missed_by(name, search):
    """The queries whose first result is wrong, by the public `search` and not by the evaluation."""
    first = se.load(name).search(search.queries, search.documents, k=1).rows[:, 0]
    return {query for query, document, _ in search.judgements if first[query] != document}


def test_every_failed_query_can_be_reached_and_two_methods_compared():
    faq = sample("faq-en")
    page = open_view(evaluate(faq, ("sif", "mean")), "failures")
    choices = page.session_state.visitor.workspace.evaluate
    by_sif, by_mean = missed_by("sif", faq.search), missed_by("mean", faq.search)
    choices.method = "mean"
    seen = listed_queries(settle(page))
    while not next(button for button in page.button if button.label == "Next page").disabled:
        seen += listed_queries(click(page, "Next page"))
    assert sorted(seen) == sorted(by_mean)
    assert choices.failures_page > 1

    next(menu for menu in page.selectbox if menu.label == "Compare with").select("sif")
    settle(page)
    assert choices.failures_page == 1
    assert f"gets {len(by_mean - by_sif)} queries that" in written(page, "step").splitlines()[1]
    assert set() < set(listed_queries(page, side=1)) <= by_mean - by_sif
    assert set(listed_queries(page, side=0)) <= by_sif - by_mean


def test_a_hybrid_and_a_breakdown_are_on_the_page_and_in_its_report():
    page = click(evaluate(sample("faq-zh"), ("bm25", "sif")), "Add the hybrid")
    visitor = page.session_state.visitor
    choices, visitor.workspace.page = visitor.workspace.evaluate, "evaluate"
    assert choices.hybrids == (("bm25", "sif"),)
    choices.grouping = "column:topic"
    fragments = (part.proto.body for part in open_view(page, "breakdown").get("html"))
    (table,) = (fragment for fragment in fragments if fragment.startswith("<table") and "se-breakdown" in fragment)
    assert "BM25 + SIF (hybrid)" in table
    assert sum(map(int, re.findall(r"<tr><td>[^<]*</td><td><span.*?</span>(\d+)", table))) == len(
        sample("faq-zh").search.queries
    )
    report = handout_text(visitor)
    assert table in section_of(report, "breakdowns")
    assert len(texts(report, "step", "failures")) == 3
    visitor.workspace.methods = ["bm25", "mean"]
    assert "(hybrid)" not in "".join(part.proto.body for part in open_view(page, "board").get("html"))


def test_shrinking_is_scored_once_for_all_metrics_and_is_in_the_report(monkeypatch):
    calls, score_forms = [], steps.score_forms
    monkeypatch.setattr(steps, "score_forms", lambda *given: calls.append(given[1].method.id) or score_forms(*given))
    page = open_view(evaluate(sample("faq-en"), ("bm25", "sif")), "shrinking")
    assert charts(page) == 1
    assert "BM25 is not shrunk. Its vectors are sparse." in written(page, "small")
    visitor = page.session_state.visitor
    visitor.workspace.page, visitor.workspace.evaluate.metric = "evaluate", "recall_at_10"
    table = next(part.proto.body for part in settle(page).get("html") if "se-shrinking" in part.proto.body)
    assert ("Recall@10" in table, table.count("<tr>"), calls) == (True, 10, ["sif"])
    assert table in section_of(handout_text(visitor), "shrinking")


def test_a_method_that_cannot_read_the_queries_gets_no_advice_and_goes_in_one_click():
    search = sample("faq-en").search
    russian = replace(search, queries=tuple(f"где мой счёт {row}" for row in range(len(search.queries))))
    page = evaluate(Collection.for_search("mine", russian), ("bm25", "sif"))
    assert "because SIF cannot read" in written(page, "note")
    assert written(page, "warning").startswith("SIF: Among the queries")
    visitor = click(page, key="remove-unable").session_state.visitor
    assert visitor.workspace.methods == ["bm25"]
    visitor.undo()
    assert visitor.workspace.methods == ["bm25", "sif"]


def test_the_best_of_the_trial_is_taken_in_one_click(monkeypatch):
    few = tuple(BY_ID[name] for name in ("ahash", "static-distilled", "last"))
    for module in (bundled_trial, trial, trial_panel):
        monkeypatch.setattr(module, "BUNDLED", few)
    page = click(evaluate(sample("rated-en"), ("tf", "dhash")), "Try every bundled method")
    assert "Of the 3 bundled methods that were ranked" in written(page, "note")
    workspace = click(page, key="take-best").session_state.visitor.workspace
    assert (workspace.methods, workspace.evaluate.view) == (["tf", "dhash", "static-distilled"], "board")


def with_own(page, method, name):
    visitor = page.session_state.visitor
    visitor.workspace.page = "evaluate"
    visitor.choose_method(method_id := visitor.add_method(own_method(method, name)))
    return settle(page), visitor.entry(method_id)


def run_code(page):
    """Runs the code on the page, which must be the same in the handout. Gives its variables."""
    ((code,), variables) = [element.value for element in page.code], {}
    assert f"<pre>{html.escape(code)}</pre>" in section_of(handout_text(page.session_state.visitor), "usage")
    exec(code, variables)
    return variables


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_code_loads_a_visitors_own_winner_from_the_file_that_is_offered(tmp_path, monkeypatch, language):
    monkeypatch.chdir(tmp_path)
    fitted = se.concatenate([se.load("tfidf"), se.load("static-distilled")]).fit(["red fox"])
    page, entry = with_own(evaluate(sample("rated-en"), ["tf"], language), fitted, "It's\n“mine”")
    assert page.get("download_button")[-1].proto.label.replace("\\", "").endswith("It-s-mine.zip")
    (tmp_path / entry.file_name).write_bytes(named_file(entry))
    found = run_code(page)
    assert found["scores"] == pytest.approx(fitted.similarity(found["firsts"], found["seconds"]).diagonal(), abs=1e-5)


def word_search():
    """Each query is its own answer, which even an untrained model finds more often than guessing does."""
    things = ["red fox", "the dog", "old mill", "tea", "hen", "cat saw"]
    asked = tuple(f"{a} {b}" for a in things for b in things)
    search = searched([{row: 1} for row in range(36)], [f"{text} ." for text in asked]).search
    return Collection.for_search("mine", replace(search, queries=asked))


def test_the_code_searches_with_the_edited_prompt(hub):
    se.load("minilm")
    page, found = evaluate(word_search(), ["minilm"]), {}
    page.session_state.visitor.edit_prompt("minilm", "query", "' ")
    exec(settle(page).code[0].value, found)
    assert found["method"].prompts == ("' ", "")


def test_the_code_in_a_handout_names_a_models_folder_but_not_its_path(bert):
    report = handout_text(visitor_with("", [f"hf:{bert}"], page="evaluate", collection=word_search()))
    assert "se.load('hf:bert')" in html.unescape(section_of(report, "usage"))
    assert str(bert.parent) not in report


def test_given_vectors_have_code_and_leave_no_speed_to_wait_for(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    known = sample("faq-en").sentences
    given = se.from_vectors(known, se.load("static-distilled").encode(known), "given")
    page, entry = with_own(evaluate(sample("faq-en"), ["phash"]), given, "given")
    (tmp_path / entry.file_name).write_bytes(named_file(entry))
    assert run_code(page)["results"][0][0] in sample("faq-en").search.documents
    assert "worth trying" not in written(page)
    assert "measur" not in "".join(texts(handout_text(page.session_state.visitor), "note", "leaderboard"))


def test_a_method_that_was_trained_on_the_rows_gets_a_warning_and_no_code():
    rated, trained = sample("rated-en"), se.load("static-distilled")
    trained.trained_on = TrainedTexts.of([*rated.texts[:60], *rated.partners[:60]])
    page, _ = with_own(evaluate(rated, ["tf"]), trained, "Mine")
    warning = "Mine: It was trained on 60 of the 120 scored rows, so it will probably score lower on new data."
    assert warning in written(page, "warning")
    assert "No method is recommended, because Mine" in written(page, "note")
    report = handout_text(page.session_state.visitor)
    assert warning in texts(report, "warning", "leaderboard")
    assert (len(page.code), 'id="usage"' in report) == (0, False)
