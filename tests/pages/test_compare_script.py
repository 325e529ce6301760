"""The page's own decisions, without a browser."""

import re
import threading
from types import SimpleNamespace

import pytest

from pages.state import services, tasks
from sentemb_core.catalogue.downloads import Downloads
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.presets import MAX_METHODS
from sentemb_core.errors import SentembError, user_error
from sentemb_core.runtime import costs
from sentemb_core.runtime.access import Access, shared_access
from sentemb_core.runtime.jobs import JobQueue
from sentemb_core.text.lines import MAX_CHARACTERS, MAX_SENTENCES
from sentemb_core.workspace.parts.compare import ComparePart
from sentemb_core.workspace.results import ResultCache
from tests.support.scripts import BUNDLED, FIVE, charts, show, written

pytestmark = pytest.mark.usefixtures("umap_job")


@pytest.mark.parametrize("start", range(0, len(BUNDLED), MAX_METHODS))
def test_every_bundled_method_fills_its_column_from_awkward_sentences(start):
    methods = BUNDLED[start : start + MAX_METHODS]
    text = "the dog saw 我的猫\n?!\n。\nzxqv blorptk\nПривет\nHi.\nHi.\na b\n1 2\nＡＢＣ１２３ don’t"
    page = show(text, methods, language="zh")
    assert written(page, "error") == ""
    assert charts(page) == sum(2 + BY_ID[name].has_vector for name in methods)
    assert not re.search(r"\bnan\b", written(page), re.IGNORECASE)


@pytest.mark.parametrize(
    ("text", "methods", "said"),
    [
        ("", ["sif"], "There are no sentences yet"),
        ("Hi.", [], "No method is chosen"),
        ("red fox\n\n  \n\u3000\nred hen", ["sif"], "2 sentences. 3 blank lines are skipped."),
        ("?!\n。\nHi.", ["sif"], "no words in sentences 1, 2,"),
        ("?!\nHi.", ["sif"], "gives the focus sentence a vector of zeros"),
        ("?!", ["sif"], "No sentence has a vector"),
        ("?!", ["tfidf"], "contain no words"),
        ("Привет\nHi.", ["sif"], "knows none of these words"),
        ("Hi.", ["sif"], "Add a second sentence"),
        ("I enjoy tea.\nI enjoy coffee.", ["sif"], "UMAP needs at least 5 different vectors."),
        ("red fox\nred hen", ["lsa"], "only 2 topics, although 100"),
        (FIVE, ["sif"], "UMAP will replace it in a few seconds"),
        (FIVE, ["hf:not a name"], "neither a folder nor a hub id"),
    ],
)
def test_the_page_says_what_it_lacks(text, methods, said):
    assert said in written(show(text, methods))


def test_a_failed_umap_leaves_pca_and_says_why(umap_job):
    umap_job.fail(user_error("umap", reason="out of memory"))
    page = show(FIVE, ["sif"])
    assert "PCA, because UMAP failed (out of memory)" in written(page)
    assert charts(page) == 3


@pytest.mark.parametrize(("step", "drawn"), [("results_for", 3), ("explain", 5), ("search", 6)])
def test_a_failure_stays_in_its_own_column(monkeypatch, step, drawn):
    works = getattr(ResultCache, step)

    def fails_for_sif(result_cache, subject, *rest):
        if getattr(subject, "entry", subject).id == "sif":
            raise SentembError("SIF broke")
        return works(result_cache, subject, *rest)

    monkeypatch.setattr(ResultCache, step, fails_for_sif)
    page = show(FIVE, query="red")
    assert written(page, "error") == "SIF broke"
    assert charts(page) == drawn


def test_the_largest_input_is_drawn():
    filler = "internationalisation 中华人民共和国 " * 200
    page = show("\n".join(f"{number} {filler}"[:MAX_CHARACTERS] for number in range(MAX_SENTENCES)))
    assert "500 sentences." in written(page)
    assert (written(page, "error"), charts(page)) == ("", 8)


@pytest.mark.parametrize("text", ["a\n" * (MAX_SENTENCES + 1), "a" * (MAX_CHARACTERS + 1)], ids=["many", "long"])
def test_too_much_text_is_refused_before_any_method_runs(monkeypatch, text):
    monkeypatch.setattr(services, "result_cache", None)
    page = show(text)
    assert "takes at most" in written(page, "error")
    assert page.text_area[0].value == text


def test_too_long_a_query_is_refused_and_the_other_panels_stay():
    page = show(FIVE, query="a" * (MAX_CHARACTERS + 1))
    assert "limit is 5,000" in written(page, "error")
    assert charts(page) == 6


@pytest.mark.parametrize(
    ("edited", "focus"), [(["new", "a", "b", "c"], 2), (["a", "changed", "c"], 1), (["c"], 0), (["b", "b"], 1), ([], 0)]
)
def test_after_an_edit_the_focus_stays_with_its_sentence_or_in_its_place(edited, focus):
    part = ComparePart.of(("a", "b", "c"), focus=1, partner=2)
    part.type_text("\n".join(edited))
    assert (part.focus, part.partner) == (focus, None)


def test_a_click_on_a_sentence_that_is_gone_is_ignored():
    part = ComparePart.of(("a", "b"))
    part.move_focus(1, 5)
    part.move_focus(2)
    assert (part.focus, part.partner) == (0, None)


def test_on_a_shared_server_much_new_text_waits_its_turn_and_a_small_edit_does_not(monkeypatch):
    queue, release = JobQueue(1), threading.Event()
    cache = ResultCache(take_turn=queue.turn)
    monkeypatch.setattr(services, "access", shared_access)
    monkeypatch.setattr(services, "jobs", lambda: queue)
    monkeypatch.setattr(services, "result_cache", lambda: cache)
    monkeypatch.setattr(costs, "_UNTIMED_SIZE", 20)
    ahead = queue.submit(lambda _: release.wait(120))
    page = show(FIVE, ["sif"])
    assert (charts(page), "number 1 in the queue" in page.get("progress")[0].proto.text) == (0, True)
    release.set()
    assert page.session_state.visitor.state_of(tasks.JobTable).jobs["column", "sif"].job.wait(120)
    assert (charts(page.run()), ahead.state) == (3, "done")
    monkeypatch.setattr(services, "jobs", None)
    page.text_area[0].set_value(f"{FIVE}s").run()
    assert (charts(page), list(page.exception)) == (3, [])


@pytest.mark.parametrize("shared", [True, False])
def test_the_servers_folders_are_named_only_to_its_own_user(monkeypatch, shared):
    failed = SimpleNamespace(error=user_error("cache_full", model="some/model", folder="/srv/secret"))
    monkeypatch.setattr(services, "access", shared_access if shared else Access)
    monkeypatch.setattr(Downloads, "ensure", lambda *_: failed)
    said = written(show(FIVE, ["sif"]), "error")
    assert ("some/model" in said, "/srv/secret" in said) == (True, not shared)
