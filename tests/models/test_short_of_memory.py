"""Running out of memory. Without a GPU, `cpu:1` stands in for one, and the error is raised on its behalf."""

import pytest
import torch

import sentemb_core as se
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.layers.sources.transformer import Transformer
from sentemb_core.layers.sources.word_table import WordTable
from sentemb_core.models import method as contract
from sentemb_core.models.maxsim import MaxSim
from sentemb_core.runtime.devices import CPU
from sentemb_core.workspace import results
from sentemb_core.workspace.results import ResultCache
from tests.support.common import LONG, SENTENCES, assert_close, ready

pytestmark = pytest.mark.usefixtures("module_hub")

GPU = torch.device("cpu:1")
FULL = "CUDA out of memory. Tried to allocate 2.00 GiB"


@pytest.fixture
def fail(monkeypatch):
    """Makes a function run out of memory whenever `condition` holds of its arguments."""

    def patch(owner, name, condition, error=lambda: torch.OutOfMemoryError(FULL)):
        real = getattr(owner, name)

        def failing(*arguments, **settings):
            if condition(*arguments):
                raise error()
            return real(*arguments, **settings)

        monkeypatch.setattr(owner, name, failing)

    return patch


def on_gpu(part, *_):
    return part.device == GPU


def memory_notes(holder):
    return [note.key for note in holder.notes if note.key in ("note.smaller_batches", "note.moved_to_cpu")]


@pytest.mark.parametrize(("name", "source"), [("max", WordTable), ("minilm", Transformer)])
def test_smaller_batches_come_first_and_are_kept(name, source, fail):
    method, sentences, tried = ready(name, device=GPU), [LONG] * 40, []
    expected = method.encode(sentences)
    fail(source, "embed", lambda _, batch, *__: sum(map(len, batch)) > 600 and not tried.append(1))
    assert_close(method.encode(sentences), expected)
    assert (method.device, memory_notes(method)) == (GPU, ["note.smaller_batches"])
    tried.clear()
    method.encode(sentences)
    assert not tried


USES = {
    "encode": lambda method: method.encode(SENTENCES),
    "similarity": lambda method: method.similarity(SENTENCES),
    "explain": lambda method: method.explain(SENTENCES[0]).weights,
    "explain_pair": lambda method: method.explain_pair(*SENTENCES[:2]).weights_a,
    "fit": lambda method: method.fit(SENTENCES).encode(SENTENCES),
}


@pytest.mark.parametrize(
    ("name", "use"), [*(("sif", use) for use in USES), ("infersent-bilstm-max", "encode"), ("minilm", "explain")]
)
def test_then_the_cpu_takes_over(name, use, fail):
    method, sharer = ready(name, device=GPU), ready(name, device=GPU)
    for source in (WordTable, Transformer):
        fail(source, "embed", on_gpu)
    assert_close(USES[use](method), USES[use](ready(name)))
    assert (method.device, memory_notes(method)) == (CPU, ["note.moved_to_cpu"])
    assert (sharer.device, sharer.source.device, memory_notes(sharer)) == (GPU, GPU, [])


@pytest.mark.parametrize("name", ["tfidf", "maxsim", "joined"])
def test_similarity_leaves_a_full_gpu(name, fail):
    method = (
        se.concatenate([ready("tfidf", device=GPU), ready("sif", device=GPU)])
        if name == "joined"
        else ready(name, device=GPU)
    )
    expected = method.similarity(SENTENCES)
    fail(contract, "cosines", lambda *given: given[2] == GPU, lambda: RuntimeError("MPS backend out of memory"))
    fail(MaxSim, "_best_matches", lambda self, *_: self._table.device == GPU)
    assert_close(method.similarity(SENTENCES), expected)
    assert memory_notes(method) == ["note.moved_to_cpu"]


@pytest.mark.parametrize("name", ["mean", "sif", "minilm", "built"])
def test_a_method_that_does_not_fit_is_loaded_on_the_cpu(name, fail, tmp_path):
    fail(torch.nn.Module, "to", lambda _, device=None: device == GPU)
    method = se.build(encoder="gru-decay", device=GPU) if name == "built" else se.load(name, GPU)
    assert (method.device, memory_notes(method)) == (CPU, ["note.moved_to_cpu"])
    assert method.encode(SENTENCES[:1]).any()
    method.save(tmp_path)
    assert memory_notes(se.load(tmp_path, "cpu")) == []


@pytest.mark.parametrize("name", ["tfidf", "sif"])
def test_the_notice_reaches_the_column_and_searching_still_works(name, fail):
    expected, result_cache = ResultCache("cpu").results_for(BY_ID[name], SENTENCES), ResultCache(str(GPU))
    fail(results, "cosines", lambda *given: given[2] == GPU)
    found = result_cache.results_for(BY_ID[name], SENTENCES)
    assert_close(found.matrix, expected.matrix)
    assert memory_notes(found) == ["note.moved_to_cpu"]
    assert result_cache.search(found, "enjoy tea").ranking.order[0] == SENTENCES.index("I enjoy tea.")


def test_where_nothing_fits_the_error_is_ours_and_the_method_is_unchanged(fail):
    method = ready("mean", device=GPU)
    fail(WordTable, "embed", lambda _, batch, *__: len(batch[0]) > 30, MemoryError)
    with pytest.raises(se.SentembError, match="not enough memory for “mean”"):
        method.encode([LONG])
    assert (method.device, method.notes) == (GPU, [])
    assert method.encode(["tea"]).any()


def test_other_faults_are_not_taken_for_a_lack_of_memory(fail):
    fail(WordTable, "embed", on_gpu, lambda: RuntimeError("shapes differ"))
    with pytest.raises(RuntimeError, match="shapes differ"):
        ready("mean", device=GPU).encode(["tea"])


@pytest.mark.gpu("cuda")
def test_a_real_gpu_that_is_full():
    method, sentences = ready("infersent-bilstm-max", device="cuda"), [LONG * 100] * 4
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(0.0)
    try:
        vectors = method.encode(sentences)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert_close(vectors, ready("infersent-bilstm-max").encode(sentences), 1e-3)
    assert memory_notes(method)
