import pytest

import sentemb_core as se
from sentemb_core.analysis.cache import Cache, digest
from sentemb_core.analysis.comparison import Workbench
from sentemb_core.methods.catalogue import BY_ID
from sentemb_core.methods.method import Method


def test_a_digest_reads_every_character_and_every_boundary():
    long = "a" * 200_000
    lists = [["ab", "c"], ["a", "bc"], ["abc"], ["\ud800"], [f"{long}x{long}"], [f"{long}y{long}"]]
    assert len({digest(texts) for texts in lists}) == len(lists)


def test_the_least_recently_used_value_is_dropped_to_keep_the_budget():
    cache = Cache(4, len)
    cache.put(1, "aa")
    cache.put(2, "bb")
    cache.get(1)
    cache.put(3, "c")
    assert [cache.get(key) for key in (1, 2, 3)] == ["aa", None, "c"]


def test_a_value_over_the_budget_is_returned_but_not_kept():
    cache = Cache(4, len)
    assert cache.get_or_make("key", lambda: "too large") == "too large"
    assert cache.get("key") is None


def test_an_edit_encodes_only_the_new_sentence(monkeypatch):
    workbench, encode, encoded = Workbench("cpu"), Method.encode, []
    first = workbench.column(BY_ID["sif"], ["red fox", "red hen"])
    expected = se.load("sif").similarity(["blue sky", "red hen", "red fox"])
    monkeypatch.setattr(Method, "encode", lambda self, batch: encoded.extend(batch) or encode(self, batch))
    assert workbench.column(BY_ID["sif"], ["red fox", "red hen"]) is first
    edited = workbench.column(BY_ID["sif"], ["blue sky", "red hen", "red fox"])
    assert encoded == ["blue sky"]
    assert edited.matrix == pytest.approx(expected, abs=1e-5)


def test_a_count_method_is_explained_by_its_own_sentences_and_no_one_elses():
    workbench = Workbench("cpu")
    for sentences in (["red fox", "red hen"], ["red fox", "arctic fox"]):
        weights = workbench.explain(workbench.column(BY_ID["tfidf"], sentences), 0).weights
        assert weights == pytest.approx(se.load("tfidf").fit(sentences).explain("red fox").weights)


def test_a_long_job_reports_its_progress():
    reports = []
    sentences = [f"{number} " + "word " * 900 for number in range(3)]
    Workbench("cpu").column(BY_ID["mean"], sentences, lambda *report: reports.append(report))
    assert reports == [(1, 3), (2, 3)]
