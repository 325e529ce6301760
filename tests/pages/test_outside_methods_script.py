"""A served model, a function and given vectors on every page, without a browser."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from pages.state import tasks
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.samples import sample
from sentemb_core.paths import APP_FOLDER
from sentemb_core.runtime.access import Access, shared_access
from sentemb_core.sharing.handouts.choosing import handout_of
from sentemb_core.sharing.handouts.document import make_file
from sentemb_core.sharing.handouts.work import HandoutWork
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.parts.compare import ComparePart
from sentemb_core.workspace.results import ResultCache
from sentemb_core.workspace.vector_uploads import VectorUpload
from tests.support.scripts import FIVE, show, written
from tests.support.stand_in_endpoint import vectors_of
from tests.support.visitors import visitor_with

FUNCTION = "python:tests.support.stand_in_endpoint:vectors_of"


@pytest.fixture(autouse=True)
def patient(monkeypatch, umap_job):
    monkeypatch.setattr(tasks, "_PATIENCE", 60)


def open_page(name, visitor):
    page = AppTest.from_file(APP_FOLDER / "pages" / f"{name}.py", default_timeout=600)
    page.session_state.visitor, visitor.workspace.page = visitor, name
    assert not page.run().exception
    return page


def questions(page):
    return [button for button in page.button if str(button.key).startswith("send-")]


def answer(page, label):
    assert not next(button for button in questions(page) if button.label == label).click().run().exception


def test_nothing_is_sent_before_the_click_and_a_small_edit_needs_none(endpoint):
    page = show(FIVE, [endpoint.id, "sif"])
    assert f"This will send 5 texts (38 characters) to {endpoint.url}, without a key" in written(page, "warning")
    assert endpoint.batches == []
    answer(page, "Send 5 texts")
    assert endpoint.batches[0] == FIVE.split("\n")
    assert "There is no heatmap" in written(page)
    endpoint.batches.clear()
    page.session_state.visitor.workspace.compare = ComparePart.of(f"{FIVE}\nnew line")
    assert (questions(page.run()), endpoint.batches) == ([], [["new line"]])


def test_a_data_set_is_asked_about_however_small_it_is(endpoint):
    visitor = visitor_with(FIVE, [endpoint.id, "sif"])
    answer(open_page("compare", visitor), "Send 5 texts")
    sent, rows = len(endpoint.texts), tuple(f"private row {number}" for number in range(20))
    labelled = Collection("mine.csv", rows, tuple(range(1, 21)), labels=("a", "b") * 10)
    data_sets.add(visitor.workspace.data, data_sets.data_set_of(labelled))
    page = open_page("evaluate", visitor)
    assert ([button.label for button in questions(page)], len(endpoint.texts)) == (["Send 20 texts"], sent)
    assert "Add another method" not in written(page)


def test_a_named_model_stays_in_the_picker_without_its_column(endpoint):
    workspace = visitor_with(FIVE, [endpoint.id, "hf:someone/model", "sif"]).workspace
    workspace.set_methods(["hf:someone/model"])
    workspace.set_methods([])
    assert workspace.named_methods == ["hf:someone/model", endpoint.id]


def test_a_costly_explanation_asks_first(endpoint):
    page = show(" ".join(f"word{number}" for number in range(50)) + "\nred fox", [endpoint.id], page="explain")
    answer(page, "Send 2 texts")
    assert len(endpoint.texts) == 2
    answer(page, "Send 50 texts")
    assert len(endpoint.texts) == 2 + 50 + 2
    assert len(questions(page)) == 1  # the unrelated sentences, against which the score is judged


def test_another_visitor_of_the_same_owner_reads_the_disk_cache(endpoint):
    answer(show(FIVE, [endpoint.id]), "Send 5 texts")
    sent = len(endpoint.texts)
    assert (questions(show(FIVE, [endpoint.id])), len(endpoint.texts)) == ([], sent)


@pytest.mark.parametrize("fault", [401, 500, "ragged"])
def test_a_failure_stays_in_its_column_and_is_not_repeated_unasked(endpoint, fault):
    page, endpoint.fault = show(FIVE, [endpoint.id, "sif"]), fault
    answer(page, "Send 5 texts")
    requests = len(endpoint.batches)
    page.session_state.visitor.workspace.compare = ComparePart.of(f"{FIVE}\nnew line")
    assert endpoint.url in written(page.run(), "error")
    assert len(endpoint.batches) == requests
    assert written(page, "label").count("SIF") > 0
    endpoint.fault = None
    answer(page, "Try again")
    assert written(page, "error") == ""


def test_the_operators_key_goes_only_to_an_endpoint_that_they_named(endpoint, monkeypatch):
    monkeypatch.setenv("SENTEMB_API_KEY", "secret")
    answer(show("one\ntwo", [endpoint.id]), "Send 2 texts")
    assert {headers.get("authorization") for headers in endpoint.headers} == {None}
    replace(shared_access(), offered=[endpoint.id]).save_to_environment()
    answer(show(FIVE, [endpoint.id]), "Send 5 texts")
    assert endpoint.headers[-1]["authorization"] == "Bearer secret"


def test_a_shared_server_calls_no_other_endpoint_and_no_server_imports_an_unnamed_function(endpoint):
    assert "only the person who starts the app" in written(show(FIVE, [FUNCTION]), "error")
    shared_access(paths=True, hub_models=True).save_to_environment()
    page = show(FIVE, [endpoint.id])
    assert "does not offer the model" in written(page, "error")
    assert (questions(page), endpoint.batches) == ([], [])
    assert [fold.label for fold in page.sidebar.expander] == ["Add vectors computed elsewhere"]


def npy_of(texts):
    np.save(content := io.BytesIO(), vectors_of(texts))
    return content.getvalue()


def upload(visitor, *files):
    box = VectorUpload()
    for name, content in files:
        box.add(name, content)
        box.read_into(visitor)
    return str(box.outcome)


@pytest.mark.parametrize("order", [1, -1])
def test_two_uploads_make_a_method_and_a_data_set(order):
    visitor, files = visitor_with(FIVE, ["sif"]), [("mine.npy", npy_of(FIVE.split("\n"))), ("texts.txt", FIVE.encode())]
    assert "Now upload" in upload(visitor, files[::order][0])
    assert "“mine” now has a column, with vectors of 16 dimensions for 5 texts" in upload(visitor, *files[::order])
    assert data_sets.collection_in_use(visitor.workspace.data).texts == tuple(FIVE.split("\n"))
    assert "only finished vectors" in written(open_page("compare", visitor), "error")
    visitor.workspace.compare = ComparePart.of(f"{FIVE}\nnew line")
    assert "It lacks 1 of those needed here, such as “new line”" in written(open_page("compare", visitor), "error")


def test_labels_that_come_with_the_same_vectors_later_are_used():
    visitor, texts = visitor_with(FIVE, ["sif"]), FIVE.split("\n")
    upload(visitor, ("mine.npy", npy_of(texts)), ("texts.txt", FIVE.encode()))
    rows = zip(texts, "aabba", vectors_of(texts).tolist(), strict=True)
    lines = [json.dumps({"text": text, "label": label, "embedding": vector}) for text, label, vector in rows]
    upload(visitor, ("labelled.jsonl", "\n".join(lines).encode()))
    assert data_sets.collection_in_use(visitor.workspace.data).labels == tuple("aabba")


def test_uploads_of_different_lengths_are_refused_with_both_numbers():
    outcome = upload(visitor := visitor_with(FIVE, []), ("mine.npy", npy_of(["a", "b"])), ("mine.txt", FIVE.encode()))
    assert "2 vectors" in outcome
    assert "5 texts" in outcome
    assert visitor.workspace.own_methods == {}


@pytest.fixture
def all_three(endpoint):
    """A visitor with one model in its three forms, on the sample of questions and answers."""
    Access(offered=[FUNCTION]).save_to_environment()
    visitor, texts = visitor_with(FIVE, [endpoint.id, FUNCTION]), [*sample("faq-en").sentences, *FIVE.split("\n")]
    visitor.workspace.data.in_use["main"], visitor.workspace.corpus.projection = "faq-en", "pca"
    assert "They cover the data" in upload(visitor, ("v.npy", npy_of(texts)), ("v.txt", "\n".join(texts).encode()))
    return visitor


VIEWS = [
    *(("explain", "question", name) for name in ("pair", "inside", "what_if")),
    *(("corpus", "view", name) for name in ("maps", "search", "duplicates", "agreement", "downloads")),
    *(("evaluate", "view", name) for name in ("board", "failures", "shrinking", "probes")),
    ("build", "draft_name", ""),
]


@pytest.mark.parametrize(("name", "choice", "value"), VIEWS)
def test_every_view_and_its_handout_is_drawn(all_three, endpoint, name, choice, value):
    setattr(getattr(all_three.workspace, name), choice, value)
    all_three.workspace.corpus.query = "red fox"
    page = open_page(name, all_three)
    assert endpoint.batches == []
    for _ in range(3):
        if asked := questions(page):
            answer(page, asked[0].label)
    assert questions(page) == []
    assert len(set(endpoint.texts)) == len(endpoint.texts)
    assert all(line.startswith("“v” has") for line in written(page, "error").splitlines())
    assert make_file(handout_of(all_three), HandoutWork(ResultCache()), "en").content


def test_a_search_asks_once_for_its_queries_and_its_documents(all_three, endpoint):
    page = open_page("evaluate", all_three)
    answer(page, f"Send {len(sample('faq-en').sentences)} texts")
    assert (questions(page), sorted(endpoint.texts)) == ([], sorted(sample("faq-en").sentences))
