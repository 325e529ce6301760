"""The server's caches of results and of loaded methods."""

import pytest

import sentemb_core as se
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.models.method import Method
from sentemb_core.runtime.jobs import Cancelled, Progress
from sentemb_core.runtime.memory import MB
from sentemb_core.workspace.results import LoadedMethods, ResultCache


def test_an_edit_encodes_only_the_new_sentence(monkeypatch):
    result_cache, encode, encoded = ResultCache("cpu"), Method.encode, []
    first = result_cache.results_for(BY_ID["sif"], ["red fox", "red hen"])
    expected = se.load("sif").similarity(["blue sky", "red hen", "red fox"])
    monkeypatch.setattr(Method, "encode", lambda self, batch: encoded.extend(batch) or encode(self, batch))
    assert result_cache.results_for(BY_ID["sif"], ["red fox", "red hen"]) is first
    edited = result_cache.results_for(BY_ID["sif"], ["blue sky", "red hen", "red fox"])
    assert encoded == ["blue sky"]
    assert edited.matrix == pytest.approx(expected, abs=1e-5)


def test_a_count_method_is_explained_by_its_own_sentences_and_no_one_elses():
    result_cache = ResultCache("cpu")
    for sentences in (["red fox", "red hen"], ["red fox", "arctic fox"]):
        weights = result_cache.explain(result_cache.results_for(BY_ID["tfidf"], sentences), 0).weights
        assert weights == pytest.approx(se.load("tfidf").fit(sentences).explain("red fox").weights)


def test_a_long_job_reports_its_progress():
    reports, progress = [], Progress()
    progress.report = lambda done, total, stage=None: reports.append((done, total))
    sentences = [f"{number} " + "word " * 999 for number in range(30)]
    ResultCache("cpu").results_for(BY_ID["mean"], sentences, progress)
    assert reports == [(0, 30), (13, 30), (26, 30), (30, 30)]


def test_an_edit_refits_a_count_method_and_a_new_focus_encodes_nothing(monkeypatch):
    result_cache = ResultCache("cpu")
    result_cache.results_for(BY_ID["tfidf"], ["red fox", "red hen"])
    edited = result_cache.results_for(BY_ID["tfidf"], ["red fox", "blue hen"])
    assert (edited.vectors.shape, edited.matrix[0, 1]) == ((2, 4), 0)
    column = result_cache.results_for(BY_ID["sif"], ["red fox", "red hen"])
    monkeypatch.delattr(Method, "encode")
    assert result_cache.results_for(BY_ID["sif"], ["red fox", "red hen"]).neighbours_of(1).order == [0]
    assert len(result_cache.explain(column, 1).tokens) == 2


def test_shared_weights_count_once_and_the_least_recently_used_methods_go():
    loaded = LoadedMethods(80 * MB, "cpu")
    loaded.method(BY_ID["mean"])
    table = loaded.used
    assert 40 * MB < table < 80 * MB
    for name in ("max", "tfidf", "maxsim", "mean"):
        loaded.method(BY_ID[name])
    assert loaded.used == table
    loaded.method(BY_ID["tfidf"])
    loaded.method(BY_ID["static-distilled"])  # over another table
    assert [name for name in BY_ID if loaded.get(name)] == ["tfidf", "static-distilled"]


def test_a_method_over_the_budget_stays_until_another_is_wanted():
    loaded = LoadedMethods(MB, "cpu")
    assert loaded.method(BY_ID["mean"]) is loaded.method(BY_ID["mean"])
    loaded.method(BY_ID["tfidf"])
    assert loaded.used == 0


def test_room_is_made_before_a_large_model_is_loaded(monkeypatch):
    loaded, while_loading = LoadedMethods(450 * MB, "cpu"), []
    mean = loaded.method(BY_ID["mean"])
    monkeypatch.setattr("sentemb_core.workspace.results.load", lambda *_: while_loading.append(loaded.used) or mean)
    loaded.method(BY_ID["bert-cls"])
    assert while_loading == [0]


def test_results_stay_within_the_budget_that_the_environment_sets(monkeypatch):
    monkeypatch.setenv("SENTEMB_MEMORY_MB", "100")
    result_cache, sentences = ResultCache("cpu"), [f"word {number}" for number in range(500)]
    columns = [result_cache.results_for(BY_ID["mean"], [*sentences, "a" * size]) for size in range(1, 12)]
    assert 15 * MB < result_cache.results.used <= 20 * MB
    assert [result_cache.results.get(("", column.key)) for column in columns[::10]] == [None, columns[-1]]


@pytest.mark.parametrize("given", ["2 GB", "-5", "0", "1.5", "9" * 20])
def test_a_budget_that_is_no_size_is_refused(given, monkeypatch):
    monkeypatch.setenv("SENTEMB_MEMORY_MB", given)
    with pytest.raises(se.SentembError, match="SENTEMB_MEMORY_MB must be a whole number"):
        ResultCache("cpu")


def test_a_cancelled_run_keeps_the_sentences_that_it_has_encoded(monkeypatch):
    result_cache, progress, encode, batches = ResultCache("cpu"), Progress(), Method.encode, []
    sentences = [f"{number} " + "word " * 999 for number in range(20)]

    def encode_and_cancel(method, batch):
        batches.append(len(batch))
        progress.cancelled.set()
        return encode(method, batch)

    monkeypatch.setattr(Method, "encode", encode_and_cancel)
    with pytest.raises(Cancelled):
        result_cache.results_for(BY_ID["mean"], sentences, progress)
    result_cache.results_for(BY_ID["mean"], sentences)
    assert batches == [13, 7]


def test_methods_that_stand_side_by_side_are_loaded_once_whatever_the_budget():
    loaded, entries = LoadedMethods(MB, "cpu"), [BY_ID["mean"], BY_ID["static-distilled"]]
    loaded.keep_together(entries)
    assert list(map(loaded.method, entries)) == list(map(loaded.method, entries))
    loaded.keep_together([BY_ID["tfidf"]])
    loaded.method(BY_ID["tfidf"])
    assert loaded.used == 0
