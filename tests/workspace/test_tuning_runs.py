"""Fine-tuning in a workspace: stopping, resuming, a shared server's rules, and what is shared of it."""

import io
import zipfile
from dataclasses import replace

import pytest
from sentence_transformers import SentenceTransformer

from sentemb_core.errors import SentembError
from sentemb_core.runtime.access import Access, shared_access
from sentemb_core.runtime.jobs import JobQueue
from sentemb_core.sharing.contents import contents
from sentemb_core.training.live import worker_run
from sentemb_core.training.tuning.plan import Pace
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.parts.data_sets import TUNING
from sentemb_core.workspace.parts.tuning import TuningChoice
from sentemb_core.workspace.snapshots.capture import page_work
from sentemb_core.workspace.snapshots.checks import checked
from sentemb_core.workspace.snapshots.opening import added
from sentemb_core.workspace.store.store import Store
from sentemb_core.workspace.training import trainings, tuning
from sentemb_core.workspace.training.claims import RunClaim
from sentemb_core.workspace.training.results import problem_of
from sentemb_core.workspace.training.trainings import Trainings
from sentemb_core.workspace.training.tuning_results import model_zip, open_in_evaluate
from tests.support.handouts import handout_text
from tests.support.model_layouts import LAYOUTS
from tests.support.stores import Tab
from tests.support.tuning_data import collection
from tests.support.visitors import use_data
from tests.support.worker_thread import WorkerThread
from tests.support.workspaces import RESULT_CACHE

PACE = Pace(0.01, 0.1, 0.1, 70, 20_000_000)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return f"hf:{LAYOUTS['static'](tmp_path_factory.mktemp('layout') / 'tiny')}"


@pytest.fixture
def tab(tmp_path, monkeypatch, model):
    monkeypatch.setattr(worker_run, "WorkerProcess", WorkerThread)
    opened = Tab(Store(tmp_path / "store"))
    workspace, part = opened.workspace, opened.workspace.train.tuning
    workspace.page, workspace.methods, part.is_open = "train", [model, "sif"], True
    part.choice = TuningChoice(model, rate=0.01)
    use_data(workspace, collection("triplets", 100), TUNING)
    return opened


def server(tmp_path, access=None):
    return Trainings(JobQueue(0), tmp_path / "runs", access)


def finished(running, tab):
    ((run_id, _),) = tab.workspace.train.tuning.runs.items()
    if active := running.active(tab.visitor, run_id):
        assert active.job.wait(120)
    return run_id, tab.workspace.train.tuning.runs[run_id]


def tune(running, tab, **changes):
    running.start_tuning(tab.visitor, replace(tuning.planned_tuning(tab.workspace), **{"pace": PACE} | changes))
    return finished(running, tab)


def test_a_stopped_run_keeps_its_best_and_after_a_restart_goes_on_and_replaces_it(tab, tmp_path, monkeypatch, model):
    monkeypatch.setattr(WorkerThread, "stop_at", 12)
    run_id, stopped = tune(server(tmp_path), tab)
    assert (stopped.ending, stopped.history.step, stopped.is_over) == ("stopped", 12, False)
    assert tab.workspace.methods == [model, stopped.trained_id, "sif"]
    tab.workspace.train.put(run_id, replace(stopped, status="running"))  # as a killed server leaves it
    tab.sync()
    RunClaim(tmp_path / "runs", "", run_id).mark()

    later, running = Tab(Store(tmp_path / "store")), server(tmp_path)
    assert running.take_up(later.visitor, run_id)
    _, run = finished(running, later)
    assert [check.step for check in run.history.curve] == [0, 6, 12, 18, 24, 30]
    assert (run.ending, run.latest, run.best, run.status) == ("finished", None, None, "stopped")
    found = Tab(Store(tmp_path / "store")).workspace
    assert [(key, own.name) for key, own in found.own_methods.items()] == [(run.trained_id, "Tuned 1: tiny")]
    assert found.methods == [model, run.trained_id, "sif"]


def test_the_result_goes_to_evaluate_with_unseen_rows_and_downloads_with_its_prompts(tab, tmp_path, model):
    tab.visitor.edit_prompt(model, "query", "hi: ")
    _, run = tune(server(tmp_path), tab)
    method = RESULT_CACHE.method(tab.visitor.entry(run.trained_id))
    open_in_evaluate(tab.visitor, run)
    rows = data_sets.collection_in_use(tab.workspace.data)
    assert (rows.name, len(rows.search.queries)) == ("rows.tsv (test rows)", 20)
    assert not method.trained_on.holds(rows.sentences).any()
    assert list(run.gains) == method.card.fine_tuning.gains
    zipfile.ZipFile(io.BytesIO(model_zip(method, "mine"))).extractall(tmp_path)
    loaded = SentenceTransformer(str(tmp_path / "mine"))
    assert loaded.prompts["query"] == "hi: "
    assert loaded.encode_query(["red fox"]) == pytest.approx(method.encode_query(["red fox"]), abs=1e-5)

    tab.workspace.train.tuning.choice = TuningChoice(run.trained_id, rate=0.01)
    _, again = tune(server(tmp_path), tab)
    assert again.history.curve[0].dev == run.history.curve[run.history.best].dev
    assert len(tab.workspace.own_methods) == 2


def test_a_shared_server_ends_a_turn_early_enough_to_score_it(tab, tmp_path, monkeypatch):
    monkeypatch.setattr(trainings, "SHARED_TIME_LIMIT", 101.5)
    tab.workspace.train.tuning.choice = replace(tab.workspace.train.tuning.choice, minutes=60)
    _, run = tune(server(tmp_path, shared_access(paths=True)), tab, pace=replace(PACE, test_seconds=50))
    assert (run.status, run.is_over) == ("out-of-time", False)
    assert run.history.seconds < 30
    assert "Press Continue" in str(problem_of(run))


def test_a_barred_or_absent_model_starts_no_worker(tab, tmp_path, hub):
    with pytest.raises(SentembError) as refusal:
        tune(server(tmp_path, shared_access()), tab)
    assert refusal.value.message.key == "error.own_model_barred"
    with pytest.raises(SentembError) as refusal:
        tune(server(tmp_path), tab, choice=TuningChoice("minilm"))
    assert (refusal.value.message.key, tab.workspace.train.running) == ("error.own_model_absent", None)


def test_a_run_that_would_not_fit_a_shared_servers_turn_or_quota_is_refused(tab):
    def refusal(access, used=0, **pace):
        run = replace(tuning.planned_tuning(tab.workspace), pace=replace(PACE, **pace))
        return tuning.why_not_start(tab.workspace, run, access, used)

    assert refusal(shared_access()) is refusal(Access(), 10**9, test_seconds=999) is None
    assert "needs 60 MB, but this server has only 50 MB" in str(refusal(shared_access(), 150_000_000))
    assert "leaves too little" in str(refusal(shared_access(), test_seconds=40))


def test_a_shared_page_has_the_set_up_and_the_method_but_no_folder_unless_asked(tab, tmp_path, model):
    _, run = tune(server(tmp_path), tab)
    assert f"{run.gains[0].after:.2f}" in (handout := handout_text(tab.visitor))
    folder = model.removeprefix("hf:")
    assert folder not in handout
    assert folder not in str(page_work(tab.workspace).shared.document.content)
    shared = checked(page_work(tab.workspace, with_folders=True).shared, "file")
    assert "The set-up for fine-tuning “tiny”" in map(str, contents(shared))
    assert [own.file for own in shared.workspace.own_methods.values()] == [run.result]
    received = added(Workspace(), shared, RESULT_CACHE)
    assert (received.train.shows_tuning, received.train.tuning.runs) == (True, {})
    assert tuning.planned_tuning(received).data_set.rows == run.data_set.rows
    in_link = page_work(tab.workspace, for_link=True, with_folders=True)
    assert (in_link.shared.workspace.own_methods, in_link.left_out[0].key) == ({}, "left.large.weights")
    tab.workspace.train.tuning.is_open = False
    assert folder not in str(page_work(tab.workspace, with_folders=True).shared.document.content)
