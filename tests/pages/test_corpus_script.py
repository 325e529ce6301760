"""The Corpus page's own decisions, without a browser."""

import re
import threading
from dataclasses import replace

import numpy as np
import pytest

from pages.panels import collection_heads
from pages.state import services, tasks
from sentemb_core.analysis.encoding import EncodingCost
from sentemb_core.files.tables.collection import Collection
from sentemb_core.panels.corpus.selection import picks_for
from sentemb_core.runtime.access import shared_access
from sentemb_core.runtime.jobs import JobQueue
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.parts.corpus import CorpusPart
from tests.support.scripts import pictures, show, written
from tests.support.tiny_models import write_bert
from tests.support.visitors import use_data

VIEWS = ("maps", "search", "duplicates", "agreement", "downloads")
FIVE = ("red fox", "red hen", "blue sky", "green tea", "old cat")
PATIENCE = 120


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(tasks, "_PATIENCE", PATIENCE)


@pytest.fixture
def encoded(monkeypatch):
    """The id of the method of each encoding that was started."""
    started, works = [], collection_heads.encode_all

    def encode_all(method, *given, **named):
        started.append(method.id)
        return works(method, *given, **named)

    monkeypatch.setattr(collection_heads, "encode_all", encode_all)
    return started


def collection(texts):
    return Collection("mine.txt", tuple(texts), tuple(range(1, len(texts) + 1)))


def corpus(texts, methods=("tfidf", "sif"), **settings):
    return show(
        "", methods, page="corpus", collection=collection(texts), corpus=CorpusPart(projection="pca", **settings)
    )


def pick(page, **picks):
    data = page.session_state.visitor.workspace.data
    data_sets.pick(data, data.in_use["main"], **picks)


def again(page):
    assert not page.run().exception
    return page


def finish(page):
    for _, job in page.session_state.visitor.state_of(tasks.CollectionJobs).jobs.values():
        assert job.wait(PATIENCE)
    return again(page)


def press(page, label):
    next(button for button in page.button if button.label == label).click()
    return again(page)


@pytest.mark.parametrize(
    "texts",
    [
        ["Hi."],
        ["Hi.", "?!"],
        ["Hi."] * 30 + list(FIVE),
        ["Привет", "мир", "a b", "1 2", "。", "我爱猫", "<b>z</b> $a$"],
    ],
    ids=["one", "wordless", "repeats", "scripts"],
)
def test_every_view_works_on_awkward_sentences(texts):
    page = corpus(texts, ["tfidf", "sif", "maxsim"])
    for view in VIEWS:
        page.session_state.visitor.workspace.corpus.view = view
        assert written(again(page), "error") == ""
        assert not re.search(r"\b(nan|inf)\b", written(page), re.IGNORECASE)


def test_encoding_is_repeated_only_for_other_sentences(encoded):
    page = corpus(FIVE)
    current = page.session_state.visitor
    for methods in (["sif"], ["tfidf", "sif", "max"]):
        current.workspace.methods = methods
        use_data(current.workspace, replace(collection(FIVE), labels=tuple("aabbc")))
        again(page)
    assert encoded == ["tfidf", "sif", "max"]
    current.workspace.methods = ["sif"]
    use_data(current.workspace, collection(FIVE[1:]))
    assert "The maps show all 4 different sentences" in written(again(page))
    assert encoded[3:] == ["sif"]


def test_a_slow_method_is_announced_then_queued_and_can_be_cancelled(monkeypatch, encoded):
    queue, release = JobQueue(1), threading.Event()
    monkeypatch.setattr(services, "jobs", lambda: queue)
    monkeypatch.setattr(collection_heads, "estimate", lambda *_: EncodingCost(600, 1))
    ahead = queue.submit(lambda _: release.wait(PATIENCE))
    page = corpus(FIVE, ["sif"])
    assert "will take about 10 min" in written(page, "warning")
    assert "number 1 in the queue" in press(page, "Start encoding").get("progress")[0].proto.text
    assert "Cancelled." in written(finish(press(page, "Cancel")))
    assert (encoded, ahead.state) == ([], "running")
    release.set()
    assert "128 dimensions" in written(finish(press(page, "Start again")))


def test_a_shared_server_bounds_one_visitors_vectors(monkeypatch, encoded):
    monkeypatch.setattr(services, "access", shared_access)
    monkeypatch.setattr(collection_heads, "estimate", lambda *_: EncodingCost(0, 200 << 20))
    page = corpus(FIVE, ["sif", "max"])
    assert "would take 400 MB, and one visitor may hold 300 MB" in written(page, "error")
    page.session_state.visitor.workspace.methods = ["max"]
    assert (written(again(page), "error"), encoded) == ("", ["sif", "max"])


def test_a_large_corpus_is_mapped_on_a_stated_sample_and_searched_in_full():
    texts = [f"item {number}" for number in range(2500)] + ["a needle in the haystack"]
    page = corpus(texts, ["tfidf"], sample_size=2000, query="needle", every_point=False)
    assert "a random 2,000 of the 2,501 different sentences" in written(page)
    page.session_state.visitor.workspace.corpus.view = "search"
    again(page)
    assert [
        hit.row for hit in page.session_state.visitor.state_of(tasks.CollectionJobs).jobs["search", "tfidf"][1].result
    ] == [2500]


def test_a_private_server_places_every_sentence_and_keeps_a_large_selection(monkeypatch):
    texts = [f"{word} {number}" for number in range(6000) for word in ("tea", "dog")] + ["tea 0"]
    page = finish(corpus(texts, ["sif"], sample_size=2000))
    assert "The maps show all 12,000 different sentences. They were made from a random 2,000" in written(page)
    (maps,) = pictures(page, "maps")
    assert (maps["count"], "texts" in maps, "x" in maps["maps"][0]) == (12_000, False, False)
    pick(page, **picks_for(np.arange(11_000)))
    assert "selected 11,001 sentences." in written(again(page))
    monkeypatch.setattr(services, "access", shared_access)
    assert "a random 2,000 of the 12,000" in written(again(page))
    assert "selected sentences are not in the sample" in written(page, "warning")


def test_vectors_on_disk_do_not_count_against_a_private_servers_memory(monkeypatch):
    monkeypatch.setattr(collection_heads, "estimate", lambda *_: EncodingCost(0, 5000 << 20))
    page = corpus(FIVE, ["sif", "tfidf"])
    assert ("128 dimensions" in written(page), "would take 5,000 MB" in written(page, "error")) == (True, True)


def test_a_model_runs_in_fast_precision_until_that_is_switched_off(tmp_path, encoded):
    page = corpus(FIVE, [f"hf:{write_bert(tmp_path)}"])
    assert "It ran in fast precision" in written(page)
    assert re.search("The methods run on (the CPU|a GPU)", written(page))
    next(toggle for toggle in page.toggle if toggle.label == "Fast precision").set_value(False)
    assert ("It ran in fast precision" in written(again(page)), len(encoded)) == (False, 2)
    assert not [toggle for toggle in corpus(FIVE).toggle if toggle.label == "Fast precision"]


def test_a_selection_holds_every_copy_of_its_sentences():
    page = corpus(["Hi."] * 30 + list(FIVE), ["sif"])
    pick(page, selected=(0, *range(30, 35)))
    assert "selected 35 sentences." in written(again(page))


def test_the_focus_belongs_to_its_data_set_and_a_row_that_is_not_there_is_ignored():
    page = corpus(FIVE, ["sif"], view="search")
    current = page.session_state.visitor.workspace
    pick(page, focus=4)
    use_data(current, collection(FIVE[::-1]))
    assert "Nearest to sentence 1: old cat" in written(again(page))
    pick(page, focus=5)
    assert "Nearest to sentence 1: old cat" in written(again(page))
    use_data(current, collection(FIVE))
    assert "Nearest to sentence 5: old cat" in written(again(page))


def test_comparing_every_pair_waits_for_a_click_if_it_is_slow(monkeypatch):
    monkeypatch.setattr("pages.views.corpus.results.seconds_for_every_pair", lambda _: 600)
    page = corpus([*FIVE, "red fox"], ["sif"], view="duplicates")
    assert "take about 10 min" in written(page)
    assert "1 of 6 sentences" in written(finish(press(page, "Find the near-duplicates")))


def test_a_method_that_is_dropped_gives_up_its_place_in_the_queue(monkeypatch):
    queue, release = JobQueue(1), threading.Event()
    monkeypatch.setattr(services, "jobs", lambda: queue)
    ahead, page = queue.submit(lambda _: release.wait(PATIENCE)), corpus(FIVE)
    current = page.session_state.visitor
    current.workspace.corpus.projection = "tsne"
    again(page)
    dropped, kept = (current.state_of(tasks.CollectionJobs).jobs["tsne", name][1] for name in current.workspace.methods)
    current.workspace.methods = ["sif"]
    again(page)
    assert dropped.wait(PATIENCE)
    assert (ahead.state, dropped.state, kept.position) == ("running", "cancelled", 1)
    kept.cancel()
    release.set()
