"""The Train page's choices: a demonstration or a set-up of one's own, and the sentences to watch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from pages import upload
from pages.state.visitor import workspace
from pages.ui.layout import fold
from pages.ui.text import attempt, say, write
from pages.ui.widgets import apply_button, choose, mirror, widget_key
from pages.views.train import runs
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message
from sentemb_core.training.data.examples import DataShape
from sentemb_core.training.data.user_data import KIND_OF
from sentemb_core.training.live.demonstrations import DEMONSTRATIONS, demonstration_of
from sentemb_core.training.live.options import ENCODERS, POOLINGS, RATES, SEEDS, SHAPES, STEPS, samples_for
from sentemb_core.training.live.training_data import TrainingData, read_watched
from sentemb_core.workspace.parts.train import LAST_STEP, LONGEST_WATCHED_TEXT, OWN_DATA, TrainingRun
from sentemb_core.workspace.training import setup


def draw_kinds() -> None:
    """Draw the choice between training a small model and fine-tuning a pretrained one."""
    train, names = workspace().train, {kind: say(f"tuning.kind.{kind}") for kind in ("small", "pretrained")}

    def show(kind: str) -> None:
        workspace().train.tuning.is_open = kind == "pretrained"

    shown, buttons = "pretrained" if train.shows_tuning else "small", partial(st.radio, disabled=bool(train.running))
    choose(buttons, "train-kind", say("tuning.kinds"), names, shown, show, labelled=True)


def draw_choices() -> None:
    """Draw the demonstrations, and the folded boxes and sliders behind them. All are locked while a run is going."""
    plan, locked = setup.planned_run(workspace()), bool(workspace().train.running)
    names = {name: say(f"train.demonstration.{name}.name") for name in DEMONSTRATIONS}
    shown, buttons = demonstration_of(plan.choice, plan.data), partial(st.radio, index=None, disabled=locked)
    choose(buttons, "demonstration", say("train.demonstrations"), names, shown, _set_up, labelled=True)
    with fold("train-settings", say("train.settings"), workspace().train.picks):
        _draw_settings(plan, locked)


def introduce() -> None:
    """Say what the demonstration shows, or what the visitor's own set-up is."""
    plan = setup.planned_run(workspace())
    if name := demonstration_of(plan.choice, plan.data):
        write(say(f"train.demonstration.{name}.about"), "note")
    else:
        objective, data = Message(f"objective.{plan.choice.objective}.name"), setup.data_label(plan.data)
        write(say("train.own_set_up", parts=plan.choice.name, objective=objective, data=data), "label")


def load_data() -> TrainingData | None:
    """Return the chosen data, asking for a file if need be. If there is none, the page says why."""
    plan, data = setup.planned_run(workspace()), None
    if plan.data == OWN_DATA and not workspace().train.running and not _ask_for_file(plan.choice.shape):
        return None
    with attempt():
        data = runs.data_of(setup.planned_run(workspace()))  # the upload box may just have changed the plan
    for note in data.notes if data else ():
        write(note, "note")
    return data


def draw_watched(data: TrainingData) -> tuple[str, ...]:
    """Draw the box of sentences to watch, and return them. While its text is refused, the defaults are watched."""
    name = setup.planned_run(workspace()).data
    text = workspace().train.watched.get(name, "\n".join(data.default_watched()))

    def keep(typed: str) -> None:
        workspace().train.watched[name] = typed[:LONGEST_WATCHED_TEXT]

    st.text_area(say("train.watched"), height=190, **mirror(f"train-watched-{name}", text, keep))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        apply_button()
        write(say("train.watched_help"), "small")
    try:
        read_watched(text)
    except SentembError as error:
        write(error, "error")
    return setup.watched_in(workspace(), data)


def _draw_settings(plan: TrainingRun, locked: bool) -> None:
    choice, language = plan.choice, workspace().language

    def select(name: str, options: Sequence[str], label: Callable[[str], str], about: str) -> None:
        names = {option: label(option) for option in options}
        value = plan.data if name == "data" else getattr(choice, name)
        state = mirror(widget_key(f"train-{name}", names.values()), value, partial(_choose, choice.shape, name))
        st.selectbox(say(f"train.choose.{name}"), options, format_func=names.__getitem__, disabled=locked, **state)
        write(say(about), "small")

    select("encoder", list(ENCODERS), lambda name: say(f"train.encoder.{name}"), "train.about.encoder")
    select("pooling", list(POOLINGS), lambda name: say(f"train.pooling.{name}"), "train.about.pooling")
    about = f"objective.{choice.objective}.about"
    select("objective", list(SHAPES), lambda name: say(f"objective.{name}.name"), about)
    about = "train.about.own_file" if plan.data == OWN_DATA else f"train.sample.{plan.data.partition('-')[0]}.about"
    sources = [*samples_for(choice.shape, language), OWN_DATA]
    select("data", sources, lambda name: setup.data_label(name).render(language), about)
    for name, options in (("steps", STEPS), ("rate", RATES), ("seed", SEEDS)):
        state = mirror(f"train-{name}", getattr(choice, name), partial(_choose, choice.shape, name))
        st.select_slider(say(f"train.choose.{name}"), options, format_func=str, disabled=locked, **state)
    write(say("train.about.sliders"), "small")


def _set_up(name: str) -> None:
    choice, sample = DEMONSTRATIONS[name]
    workspace().train.choice = choice
    _choose(choice.shape, "data", f"{sample}-{workspace().language}")


def _choose(shape: DataShape, name: str, value: Any) -> None:
    train = workspace().train
    if name == "data":
        train.data[shape] = value
    else:
        train.choice = replace(train.choice, **{name: value})
    train.shown_step, runs.train_state().played_step = LAST_STEP, None


def _ask_for_file(shape: DataShape) -> bool:
    """Return whether there is a file. Once it has been trained on, the box folds away to make room for pictures."""
    with st.expander(say("train.your_file"), expanded=not setup.shown_run(workspace())):
        write(say("train.file_needs", needs=Message(f"shape.{shape}")), "small")
        return upload.ask_for(setup.SLOTS[shape], KIND_OF[shape]) is not None
