"""The code that uses the winner. It is run on its own examples, and then on the whole data."""

import textwrap
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import sentemb_core as se
from sentemb_core.catalogue.python_code import MethodSource, prompt_edits
from sentemb_core.cli.main import main
from sentemb_core.evaluation.run import EvaluationRun, load_methods
from sentemb_core.evaluation.task import prepare
from sentemb_core.evaluation.usage import python_using
from sentemb_core.files.tables.samples import sample
from sentemb_core.paths import ASSETS
from sentemb_core.runtime.jobs import Progress
from tests.support.made_up_tasks import labelled, pairs
from tests.support.stand_in_endpoint import vectors_of

AWKWARD = "it's \"a\"\n'''\\ \x1b {x} <b>"


def board_of(task, name, metric=None):
    task = prepare(sample(task), Progress()) if isinstance(task, str) else task
    return EvaluationRun(task, metric, (), False, lambda _: None).score(load_methods([name], se.load)).board


def run(code, **data):
    """Runs the code, with `data` in the place of its examples. Gives its variables."""
    imports, examples, calls = code.split("\n\n", 2)
    exec(f"{imports}\n{examples}", variables := {})
    assert data.keys() <= variables.keys()
    exec(calls, variables := variables | data)
    return variables


def code_of(board, language="en"):
    code = python_using(board, board.entrants[0], language)
    exec(code, {})
    return code


@pytest.mark.parametrize("name", ["sif", "lsa", "maxsim"])
def test_the_similarities_are_those_that_were_scored(name):
    board = board_of("rated-zh", name)
    data = board.task.collection
    scores = run(code_of(board, "zh"), firsts=data.texts, seconds=data.partners)["scores"]
    assert 100 * stats.pearsonr(scores, data.scores).statistic == pytest.approx(
        board.entrants[0].result.estimates["pearson"].value, abs=0.01
    )


def test_the_threshold_is_in_the_code_only_if_the_advice_gives_it():
    board = board_of("duplicates-zh", "sif")
    (entrant,), (firsts, seconds) = board.entrants, board.task.sides
    matches = run(code_of(board), firsts=firsts, seconds=seconds)["matches"]
    assert matches == (board.answers(entrant).values >= entrant.result.threshold).tolist()
    assert "matches" not in code_of(board_of("duplicates-zh", "tfidf"))


@pytest.mark.parametrize(
    ("data", "name", "metric"),
    [
        ("tickets-en", "max", None),
        ("tickets-en", "tfidf", None),
        ("tickets-en", "maxsim", "neighbour_accuracy"),
        ("train-inference-en", "mean", None),
        ("train-inference-en", "tf", None),
    ],
)
def test_the_classifier_predicts_what_the_leaderboards_did(data, name, metric):
    board = board_of(data, name, metric)
    task, (train, test) = board.task, board.task.folds()[0]
    given = {"labels": [task.classes[label] for label in task.truth[train]]}
    for variable, side in zip(["texts"] if task.kind == "labelled" else ["firsts", "seconds"], task.sides, strict=True):
        given |= {variable: [side[row] for row in train], f"new_{variable}": [side[row] for row in test]}
    expected = np.array(task.classes)[board.answers(board.entrants[0]).predicted[test]]
    assert np.mean(run(code_of(board), **given)["predicted"] == expected) >= 0.9


@pytest.mark.parametrize("name", ["bm25", "hybrid:bm25+sif"])
def test_the_search_finds_what_was_scored(name):
    board = board_of("faq-en", name)
    search, ranks = board.task.search, board.answers(board.entrants[0]).values
    results = run(code_of(board), queries=search.queries, documents=search.documents)["results"]
    firsts = [
        results[query][0] == search.documents[answer] for query, answer, _ in search.judgements if ranks[query] == 1
    ]
    assert len(firsts) > 40
    assert all(firsts)


def test_a_users_text_stays_text(tmp_path):
    se.load("sif").save(path := tmp_path / "it's.zip")
    texts = [f"{AWKWARD} {word}" for word in ("red", "blue", "tea", "milk")]
    found = run(code_of(board_of(labelled([AWKWARD, AWKWARD, "b", "b"], texts), str(path))))
    assert (found["texts"], found["labels"]) == (texts[::2], [AWKWARD, "b"])


def test_long_examples_are_shortened():
    task = pairs([1, 2, 3])
    texts = tuple(f"{word} " * 2000 for word in ("tea", "left", "right"))
    assert len(code_of(board_of(replace(task, collection=replace(task.collection, texts=texts)), "sif"))) < 600


def test_edited_prompts_are_written_out(bert):
    edited = se.concatenate([se.load("sif"), se.load(f"hf:{bert}")]).with_prompts(AWKWARD, "")
    source = MethodSource(f"hf:{bert}", edited.recipe, prompts=prompt_edits(edited.recipe))
    assert eval(source.call, {"se": se}).prompts == (AWKWARD, "")
    assert source.call.endswith("document_prompt='')")
    assert prompt_edits(se.load(f"hf:{bert}").recipe) == (None, None)


def printed_search_code(capsys, *method):
    main(["evaluate", str(ASSETS / "samples/faq-en.tsv"), "--task", "retrieval", "--method", *method])
    return textwrap.dedent(capsys.readouterr().out.partition("in Python:\n")[2])


def test_the_command_prints_code_that_loads_a_hybrid_of_saved_methods(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    se.build(pooling="sif", name="mine").save("saved.zip")
    found = run(printed_search_code(capsys, "hybrid:bm25+saved.zip"))
    assert [member.id for member in found["method"].members] == ["bm25", "mine"]


def test_the_code_for_a_served_model_has_its_prompt_but_not_its_key(endpoint, monkeypatch, capsys):
    monkeypatch.setenv("SENTEMB_API_KEY", key := "sk-test-1234")
    endpoint.key, endpoint.width = key, 256  # with fewer random dimensions it does not beat guessing
    code = printed_search_code(capsys, endpoint.id, "--query-prompt", "ask: ")
    endpoint.batches.clear()
    found = run(code)
    assert f"ask: {found['queries'][0]}" in endpoint.texts
    assert ("SENTEMB_API_KEY" in code, key in code) == (True, False)


def test_the_code_for_a_function_and_for_a_file_of_vectors(tmp_path, capsys):
    texts = sample("faq-en").sentences
    np.save(tmp_path / "mine.npy", vectors_of(texts))
    (tmp_path / "mine.txt").write_text("\n".join(texts), "utf-8")
    for name in ("python:tests.support.stand_in_endpoint:vectors_of", f"vectors:{tmp_path / 'mine.npy'}"):
        found = run(printed_search_code(capsys, name))
        assert found["method"].encode(found["queries"]) == pytest.approx(vectors_of(found["queries"]))
        assert len(found["results"][0]) == 2
