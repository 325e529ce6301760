"""The Train page's own decisions, without a browser."""

import subprocess
import sys
import threading
from copy import deepcopy
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from pages.state import services
from pages.views.train.runs import TrainState
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.loading import load
from sentemb_core.catalogue.presets import MAX_METHODS
from sentemb_core.files.tables.collection import Collection
from sentemb_core.messages import Message
from sentemb_core.paths import APP_FOLDER
from sentemb_core.runtime.jobs import JobQueue
from sentemb_core.training.live.demonstrations import DEMONSTRATIONS
from sentemb_core.training.live.options import TrainingChoice
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.attachments import Attachment
from sentemb_core.workspace.method_files import own_method
from sentemb_core.workspace.parts.methods import MOST_BUILT
from sentemb_core.workspace.training import setup
from tests.support.in_place import add_run, trained
from tests.support.scripts import written
from tests.support.visitors import visitor_with

SHORT = TrainingChoice(steps=100, rate=0.01)


def run(page):
    page.run()
    assert not page.exception
    return page


def show(choice, language="en"):
    page = AppTest.from_file(APP_FOLDER / "pages" / "train.py", default_timeout=600)
    page.session_state.visitor = current = visitor_with("my own text", language=language)
    current.workspace.train.choice = choice
    return run(page), current


def press(page, label):
    next(button for button in page.button if button.label == label).click()
    return run(page)


def names(current):
    return [built.name for built in current.user_methods.values()]


def test_parts_that_cannot_train_get_a_reason_and_no_button():
    page, _ = show(TrainingChoice(pooling="mean"))
    assert "Nothing here can learn" in written(page, "warning")
    assert [button.label for button in page.button] == ["Load"]


@pytest.mark.parametrize("objective", ["nli", "ranking", "pick-neighbour"])
def test_each_shape_of_data_opens_on_the_untrained_pictures_in_the_visitors_language(objective):
    page, _ = show(TrainingChoice(objective, "bilstm", "max"), "zh")
    assert "分布图（PCA）：未训练" in written(page, "label")
    assert page.text_area[0].value.count("。") >= 4


def test_a_run_waits_in_a_visible_place_and_stop_gives_the_place_up(monkeypatch):
    queue, release = JobQueue(1), threading.Event()
    monkeypatch.setattr(services, "jobs", lambda: queue)
    ahead = [queue.submit(lambda _: release.wait()) for _ in range(2)]
    try:
        page, current = show(SHORT)
        press(page, "Start training")
        assert "number 2 in the queue" in page.get("progress")[0].proto.text
        assert all(box.disabled for box in page.selectbox)
        active = services.trainings().active(current, current.workspace.train.running)
        press(page, "Stop")
        assert active.job.is_over
        assert (ahead[1].position, active.job.position, active.live.process_id) == (1, 0, None)
        assert "Start training" in [button.label for button in run(page).button]
    finally:
        release.set()


def test_a_result_waits_for_room_and_a_removed_method_can_be_brought_back():
    page, current = show(SHORT)
    for number in range(MOST_BUILT - 1):
        current.add_method(own_method(load("mean"), f"mine {number}"))
    assert next(button for button in run(page).button if button.label == "Start training").disabled
    add_run(current.workspace, SHORT, stop_at=25, awaits_room=True)
    page = run(page)
    assert len(current.user_methods) == MOST_BUILT - 1
    assert "Remove some" in written(page, "warning")

    current.remove_method(next(iter(current.user_methods)))
    run(page)
    assert names(current)[-2:] == ["Untrained 1: Attention", "Trained 1: Attention"]
    trained_id, before = list(current.user_methods)[-1], deepcopy(current.workspace)
    page.button(f"remove-{trained_id}").click()
    assert "not in your list of methods" in written(run(page), "note")
    current.undo()
    assert current.workspace == before
    current.remove_method(trained_id)
    press(run(page), "Add it")
    assert current.workspace == before


def test_collecting_imports_no_torch_while_nothing_is_trained():
    script = "import sys; from pages.views.train import runs; runs.collect(); print('torch' in sys.modules)"
    found = subprocess.run([sys.executable, "-c", script], cwd=APP_FOLDER, capture_output=True, text=True, check=True)
    assert found.stdout == "False\n"


def test_the_last_free_column_goes_to_the_trained_method():
    page, current = show(SHORT)
    current.workspace.methods = list(BY_ID)[: MAX_METHODS - 1]
    run_id = add_run(current.workspace, SHORT, stop_at=25, awaits_room=True)
    run(page)
    assert current.workspace.methods[MAX_METHODS - 1 :] == [current.workspace.train.runs[run_id].trained_id]
    assert len(current.user_methods) == 2


def test_an_uploaded_file_is_split_once_and_a_refused_one_gets_a_reason():
    def upload_rows(count):
        rows = Collection(
            "mine", tuple(f"dog {n}" for n in range(count)), tuple(range(1, count + 1)), labels=("a", "b") * 30
        )
        data_set = data_sets.data_set_of(replace(rows, labels=rows.labels[:count]))
        data_sets.add(current.workspace.data, data_set, "train-labelled")

    page, current = show(SHORT)
    current.workspace.train.data["labelled"] = "upload"
    upload_rows(60)
    assert "Start training" in [button.label for button in run(page).button]
    first = current.state_of(TrainState).data
    run(page)
    assert current.state_of(TrainState).data is first is not None
    upload_rows(10)
    assert "Start training" not in [button.label for button in run(page).button]
    assert "50" in written(page, "error")


def test_an_earlier_run_is_listed_and_shown_again_and_clearing_it_has_undo():
    page, current = show(SHORT)
    run_id = add_run(current.workspace, SHORT, awaits_room=True)
    current.workspace.train.choice = replace(SHORT, seed=1)
    assert "Run 1: Attention" in written(run(page), "label")
    assert "(PCA), step 100" in written(press(page, "Show"), "label")
    press(page, Message("train.clear").render("en"))
    assert (current.workspace.train.runs, len(current.user_methods)) == ({}, 2)
    current.undo()
    assert list(current.workspace.train.runs) == [run_id]
    assert "“Trained 1: Attention” and its untrained copy" in written(run(page), "note")


def test_a_run_says_why_it_stopped_or_why_it_cannot_be_loaded():
    page, current = show(SHORT)
    run_id = add_run(current.workspace, SHORT, stop_at=25, status="running")
    assert "did not go on by itself" in written(run(page), "warning")
    assert "Continue" in [button.label for button in page.button]
    runs = current.workspace.train.runs
    runs[run_id] = replace(runs[run_id], step_weights={0: Attachment.of(b"not weights")})
    assert "Run 1 cannot be loaded" in written(run(page), "error")
    assert "Start training" in [button.label for button in press(page, "New run").button]


@pytest.mark.parametrize("name", DEMONSTRATIONS)
def test_a_demonstration_sets_every_choice_and_its_model_learns(name):
    page, current = show(TrainingChoice(seed=3))
    assert (page.radio[1].value, "Your own set-up" in written(page, "label")) == (None, True)
    run(page.radio[1].set_value(name).run())
    assert Message(f"train.demonstration.{name}.about").render() in written(page, "note")
    plan = setup.planned_run(current.workspace)
    assert (plan.choice, plan.data) == (DEMONSTRATIONS[name].choice, f"{DEMONSTRATIONS[name].sample}-en")
    (task,) = trained(replace(plan.choice, steps=100), setup.data_of_run(plan)).result.card.tasks
    assert task.after > task.before + 20
