"""Runs that go on with no page open, and what a second server finds of them. The worker is a thread here."""

import threading
from dataclasses import replace

import pytest

from sentemb_core.errors import SentembError
from sentemb_core.panels.training.shown import shown_training
from sentemb_core.runtime.access import Access
from sentemb_core.runtime.jobs import JobQueue
from sentemb_core.training.live import worker_run
from sentemb_core.training.live.options import SHAPES, TrainingChoice
from sentemb_core.training.objectives.registry import OBJECTIVES
from sentemb_core.workspace.documents import to_document
from sentemb_core.workspace.parts.train import MOST_RUNS, TrainingRun
from sentemb_core.workspace.store.store import Store
from sentemb_core.workspace.training import trainings
from sentemb_core.workspace.training.claims import RunClaim
from sentemb_core.workspace.training.records import restored
from sentemb_core.workspace.training.results import add_methods, problem_of
from sentemb_core.workspace.training.trainings import Trainings
from tests.support.in_place import add_run, sample, trained_once
from tests.support.stores import Tab
from tests.support.worker_thread import WorkerThread

SHORT = TrainingChoice(steps=100, rate=0.01)


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(worker_run, "WorkerProcess", WorkerThread)
    return Store(tmp_path)


@pytest.fixture
def busy_queue():
    """Runs wait in it until the test ends."""
    jobs, release = JobQueue(1), threading.Event()
    ahead = jobs.submit(lambda _: release.wait())
    yield jobs
    release.set()
    assert ahead.wait(60)


def server(store, jobs=None, is_shared=False):
    return Trainings(jobs or JobQueue(0), store.folder / "runs", Access(shared=is_shared))


def cut_off(store, **changes):
    """Leave what a killed server leaves: a run that is saved as running at step 26, and its mark."""
    tab = Tab(store)
    run_id = add_run(tab.workspace, SHORT, stop_at=25, status="running", result=None, **changes)
    tab.sync()
    claim = RunClaim(store.folder / "runs", "", run_id)
    claim.take(), claim.mark()
    claim._lock.release()
    return run_id


def finish(running, tab, run_id):
    if active := running.active(tab.visitor, run_id):
        assert active.job.wait(120)


def test_the_menu_of_objectives_is_the_registry():
    assert {name: objective.shape for name, objective in OBJECTIVES.items()} == SHAPES


def test_a_cut_off_run_resumes_saves_its_progress_and_ends_as_if_it_had_never_stopped(store, monkeypatch):
    monkeypatch.setattr(trainings, "_SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(trainings, "_SAVED_BYTES_PER_SECOND", float("inf"))
    run_id, running, saved_steps = cut_off(store), server(store), []
    tab = Tab(store)
    tab.visitor.save = lambda: (tab.save(), saved_steps.append(tab.workspace.train.runs[run_id].history.step))
    assert running.take_up(tab.visitor, run_id)
    finish(running, tab, run_id)
    assert min(saved_steps) >= 26
    assert any(26 < step < 100 for step in saved_steps)

    found = Tab(Store(store.folder)).workspace
    pictures, _, card = shown_training(found)
    assert pictures.history.curve == card.curve
    assert card.curve[-10:] == trained_once(SHORT, stop_at=None).history.curve[-10:]
    assert [found.own_methods[key].name for key in found.methods[-2:]] == [
        "Untrained 1: Attention",
        "Trained 1: Attention",
    ]
    assert (found.train.running, found.train.runs[run_id].checkpoint) == (None, None)
    assert not list((store.folder / "runs").iterdir())


def test_a_continued_run_takes_its_earlier_results_column_with_undo_and_keeps_another_tabs_work(store):
    tab, running = Tab(store), server(store)
    run_id = add_run(tab.workspace, SHORT, stop_at=25)
    add_methods(tab.visitor, run_id, restored(tab.workspace.train.runs[run_id], sample()))
    before = dict(tab.workspace.own_methods), list(tab.workspace.methods)
    tab.sync()
    other = Tab(store).type("typed meanwhile")
    running.start(tab.visitor, run_id)
    finish(running, tab, run_id)
    other.sync()
    methods = other.workspace.methods
    assert (other.texts, methods[:-1]) == ({"notes": "typed meanwhile"}, before[1][:-1])
    assert methods[-1] == other.workspace.train.runs[run_id].trained_id != before[1][-1]
    assert len(store.workspaces("")) == 1
    tab.visitor.undo()
    assert (tab.workspace.own_methods, tab.workspace.methods) == before


def test_a_run_adds_its_methods_to_those_that_another_tab_chose_meanwhile(store):
    tab, running = Tab(store), server(store)
    run_id = add_run(tab.workspace, SHORT, stop_at=25)
    tab.sync()
    other = Tab(store)
    other.workspace.methods = chosen = ["max", other.build("Built meanwhile")]
    other.type("typed meanwhile")
    running.start(tab.visitor, run_id)
    finish(running, tab, run_id)
    for each in (other, tab):
        each.sync()
        run = each.workspace.train.runs[run_id]
        assert each.workspace.methods == [*chosen, run.untrained_id, run.trained_id]
        assert (each.texts, each.notices) == ({"notes": "typed meanwhile"}, [])


def test_two_servers_never_train_one_run(store, busy_queue):
    run_id, first, second = cut_off(store), server(store, busy_queue), server(store)
    here, there = Tab(store), Tab(store)
    assert first.take_up(here.visitor, run_id)
    assert not second.take_up(there.visitor, run_id)
    assert (second.active(there.visitor, run_id), there.workspace.train.running) == (None, run_id)
    first.stop(here.visitor, run_id)
    assert not second.take_up(there.visitor, run_id)
    assert there.workspace.train.runs[run_id].status == "stopped"


def test_a_run_that_cannot_resume_says_why(store):
    run_id, tab = cut_off(store, checkpoint=None), Tab(store)
    assert not server(store).take_up(tab.visitor, run_id)
    assert "could not be resumed. Run 1 cannot be loaded" in str(tab.visitor.losses[0])
    assert "step 26" in str(problem_of(tab.workspace.train.runs[run_id]))


def test_a_run_that_came_from_elsewhere_does_not_start_by_itself(store):
    tab, running = Tab(store), server(store)
    run_id = add_run(tab.workspace, SHORT, stop_at=25, status="running")
    assert not running.take_up(tab.visitor, run_id)
    assert (running.active(tab.visitor, run_id), tab.workspace.train.runs[run_id].status) == (None, "interrupted")


def test_a_shared_server_gives_each_owner_one_run_and_erasing_ends_it(store, busy_queue):
    running = server(store, busy_queue, is_shared=True)
    first, second, stranger = (Tab(store, owner, is_new=True) for owner in ("ann", "ann", "bob"))
    running.start_new(first.visitor)
    before = to_document(second.workspace)
    with pytest.raises(SentembError, match="one at a time for each visitor"):
        running.start_new(second.visitor)
    assert to_document(second.workspace) == before
    run_id = first.workspace.train.running
    assert running.active(stranger.visitor, run_id) is None
    job = running.active(first.visitor, run_id).job
    running.cancel_all("ann")
    assert (job.state, list((store.folder / "runs").iterdir())) == ("cancelled", [])


def test_the_oldest_run_makes_room_with_undo(store, busy_queue):
    tab, running = Tab(store), server(store, busy_queue)
    old = {f"{n}": TrainingRun(n, replace(SHORT, seed=n), "feelings-en") for n in range(MOST_RUNS)}
    tab.workspace.train.runs = dict(old)
    running.start_new(tab.visitor)
    running.start_new(tab.visitor)  # a double click
    run_id = tab.workspace.train.running
    assert list(tab.workspace.train.runs) == [*list(old)[1:], run_id]
    tab.visitor.undo()
    assert list(tab.workspace.train.runs) == [*old, run_id]
    running.cancel_all("")
