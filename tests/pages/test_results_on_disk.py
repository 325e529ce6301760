"""What a new visitor object, as after a restart, finds on disk of the work on Corpus and Evaluate."""

import threading

import numpy as np
import pytest

from pages.panels import collection_heads
from pages.state import services, tasks
from sentemb_core.analysis.encoding import EncodingCost
from sentemb_core.files.tables.collection import Collection
from sentemb_core.runtime.jobs import JobQueue
from sentemb_core.workspace import saved_results
from sentemb_core.workspace.parts.corpus import CorpusPart
from tests.support.scripts import show, written
from tests.support.visitors import use_data

TEXTS = tuple(f"{colour} {thing}" for colour in ("red", "blue", "old") for thing in ("fox", "hen", "sky", "tea"))


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(tasks, "_PATIENCE", 120)


@pytest.fixture
def computed(monkeypatch):
    """The result of each job that did its work, and did not read it from disk."""
    results, save = [], saved_results.save_result
    monkeypatch.setattr(saved_results, "save_result", lambda *given: results.append(given[2]) or save(*given))
    return results


def collection(texts=TEXTS, labels="aaaabbbbcccc"):
    return Collection("mine.txt", texts, tuple(range(1, len(texts) + 1)), labels=tuple(labels[: len(texts)]))


def jobs_of(page):
    return {key: job for key, (_, job) in page.session_state.visitor.state_of(tasks.CollectionJobs).jobs.items()}


def settle(page):
    while not all(job.is_over for job in jobs_of(page).values()):
        assert all(job.wait(120) for job in jobs_of(page).values())
        assert not page.run().exception
    return page


def visit(name, views, methods=("tfidf", "max")):
    """Open each view of a page, and return the page with all that it drew."""
    page, drawn = settle(show("", methods, page=name, collection=collection())), []
    for view in views:
        getattr(page.session_state.visitor.workspace, name).view = view
        assert not settle(page.run()).exception
        parts = [part.proto for part in page.get("bidi_component")]
        # The picker is left out, because it names the session.
        drawn.append([part.json or part.bytes for part in parts if "picker" not in part.component_name])
    return page, drawn


def press(page, label):
    return next(button for button in page.button if button.label == label).click().run()


def test_every_view_of_corpus_comes_back_without_any_work(umap_job, computed, encoded_texts):
    views = ("maps", "duplicates", "agreement", "downloads")
    umap_job.finish(np.random.default_rng(0).random((len(TEXTS), 2), np.float32))
    first, drawn = visit("corpus", views)
    assert ("encoded in" in written(first), len(umap_job.requests), len(computed)) == (True, 2, 12)
    encoded_texts.clear()
    page, drawn_again = visit("corpus", views)
    assert (drawn_again, len(umap_job.requests), len(computed)) == (drawn, 2, 12)
    np.testing.assert_equal(*(tuple(jobs_of(each)["neighbours", "max"].result) for each in (page, first)))
    assert "128 dimensions, read from disk" in written(page)
    assert "red fox" not in encoded_texts  # TF-IDF gets its vectors while it is fitted

    workspace = page.session_state.visitor.workspace
    workspace.corpus.view, workspace.corpus.clusters = "maps", 3
    settle(page.run())
    assert [len(groups.names) for groups in computed[12:]] == [3]
    workspace.corpus.view = "duplicates"
    use_data(workspace, collection((*TEXTS[1:], "green tea")))
    assert "1 sentence encoded and the rest read from disk" in written(settle(page.run()))
    assert len(computed) == 15
    use_data(workspace, collection(labels="abcabcabcabc"))
    assert (written(settle(page.run()), "error"), len(computed)) == ("", 15)


def test_evaluate_comes_back_with_the_speed_that_was_timed(computed, encoded_texts):
    _, drawn = visit("evaluate", ("errors", "probes", "board"), ["max"])
    assert len(computed) == 3
    encoded_texts.clear()
    page, drawn_again = visit("evaluate", ("errors", "probes", "board"), ["max"])
    assert (drawn_again, len(computed), encoded_texts) == (drawn, 3, [])
    settle(press(page, "Measure speed again"))
    assert (len(computed), set(encoded_texts)) == (4, set(TEXTS))
    use_data(page.session_state.visitor.workspace, collection(labels="abcabcabcabc"))
    settle(page.run())
    assert [type(result).__name__ for result in computed[4:]] == ["MethodScores"]


def test_a_long_job_is_agreed_to_once_unless_it_is_cancelled(monkeypatch):
    def reopen():
        return show("", ["max"], page="corpus", collection=collection(), corpus=CorpusPart(view="search"))

    queue, release = JobQueue(1), threading.Event()
    monkeypatch.setattr(services, "jobs", lambda: queue)
    monkeypatch.setattr(collection_heads, "estimate", lambda *_: EncodingCost(600, 1, 7))
    ahead, page = queue.submit(lambda _: release.wait(120)), reopen()
    assert "Turning 7 sentences" in written(page, "warning")
    press(page, "Start encoding")
    assert jobs_of(reopen())["encode", "max"] is jobs_of(page)["encode", "max"]  # a reload starts no second job
    services.named_jobs.clear()
    restarted = reopen()
    assert jobs_of(restarted)["encode", "max"].state == "waiting"
    press(restarted, "Cancel")
    assert "Turning 7 sentences" in written(reopen(), "warning")
    jobs_of(page)["encode", "max"].cancel()
    release.set()
    assert ahead.wait(120)


def test_a_saved_search_for_duplicates_needs_no_click(monkeypatch):
    monkeypatch.setattr("pages.views.corpus.results.seconds_for_every_pair", lambda _: 600)
    state = {"page": "corpus", "collection": collection((*TEXTS[:5], "red fox"))}
    settle(press(show("", ["max"], corpus=CorpusPart(view="duplicates"), **state), "Find the near-duplicates"))
    assert "of 6 sentences" in written(show("", ["max"], corpus=CorpusPart(view="duplicates"), **state))
