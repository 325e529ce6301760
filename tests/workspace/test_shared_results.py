"""What a shared server works out once for everybody, what it queues, and what it refuses."""

import random
import tracemalloc
from contextlib import nullcontext

import pytest

import sentemb_core as se
from sentemb_core.catalogue.design import design_of
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.runtime.access import shared_access
from sentemb_core.runtime.disk_cache import DiskCache
from sentemb_core.workspace.explainer import Explainer
from sentemb_core.workspace.results import ResultCache
from sentemb_core.workspace.user_methods import from_design

LESSON = ["A red fox.", "A red hen.", "The sky is blue.", "Tea is hot.", "Trains run late.", "Dogs bark."]


def chinese(count, length):
    chance = random.Random(0)
    return ["".join(chr(chance.randrange(0x4E00, 0x5A00)) for _ in range(length)) for _ in range(count)]


@pytest.mark.parametrize("method", ["tfidf", "sif"])
def test_only_published_sentences_are_shared_and_nothing_typed_about_them(tmp_path, method):
    cache, disk = ResultCache("cpu"), DiskCache(tmp_path, 10**7)

    def of_both():
        return [cache.results_for(BY_ID[method], LESSON, disk=disk.of(owner)) for owner in ("ann", "bo")]

    ann, bo = of_both()
    assert ann.vectors is not bo.vectors
    assert cache.explain(ann, 0) is not cache.explain(bo, 0)
    cache.publish(LESSON)
    ann, bo = of_both()
    assert ann.vectors is bo.vectors
    assert ann.umap_request is bo.umap_request
    assert cache.explain(ann, 0) is cache.explain(bo, 0)
    assert cache.search(ann, "my secret") is not cache.search(bo, "my secret")
    assert ann.key_for(LESSON[0], "my edit")[0] == "ann"


def test_long_sentences_and_long_fits_wait_for_a_turn_and_usual_ones_do_not():
    turns = []
    cache = ResultCache("cpu", lambda: nullcontext(turns.append(1)))
    entry, design = BY_ID["paragram-dan"], design_of(BY_ID["sif"]).changed(fits_typed=True)

    def count_turns(sentences):
        counts = [len(turns)]
        results = cache.results_for(entry, sentences)
        for work in (lambda: cache.explain(results, 0), lambda: Explainer(cache).pair(results, 0, 1)):
            counts.append(len(turns))
            work()
        counts.append(len(turns))
        from_design(design, "draft", None, sentences, [], cache.costs)
        return [later - earlier for earlier, later in zip(counts, [*counts[1:], len(turns)], strict=True)]

    assert count_turns(chinese(12, 1500)) == [1, 1, 1, 1]
    assert count_turns(LESSON) == [0, 0, 0, 0]


@pytest.mark.parametrize(("count", "said"), [(500, "over 500,000 different"), (100, "room for only 8. dimensions")])
def test_a_shared_server_refuses_a_huge_lsa_in_little_memory(count, said):
    tokens = se.part("characters", ngrams=[1, 5])
    method = se.build(tokens=tokens, vectors="one-hot", pooling="counts", adjustments=[se.part("lsa", dimensions=300)])
    method.fit(chinese(3, 9))
    shared_access().save_to_environment()
    tracemalloc.start()
    try:
        with pytest.raises(se.SentembError, match=said):
            method.fit(chinese(count, 600))
        assert tracemalloc.get_traced_memory()[1] < 150e6
    finally:
        tracemalloc.stop()
