"""`sentemb train` trains a method on a user's files, or rebuilds a shipped model. `fine_tune.py` has its third use."""

import inspect
import json
import math
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm

from sentemb_core.catalogue.assembling import assemble
from sentemb_core.catalogue.entries import POCKET, find_entry
from sentemb_core.cli import fine_tune
from sentemb_core.cli.console import add_device_argument, number, print_note, require_folders
from sentemb_core.cli.reading import FILE_HELP, add_reading_flags, add_task_flags, choices_of
from sentemb_core.errors import user_error
from sentemb_core.evaluation.sts import read_sts, spearman
from sentemb_core.files.tables.layout import Choices
from sentemb_core.layers import registry
from sentemb_core.messages import Message
from sentemb_core.models.cards import task_result
from sentemb_core.models.method import Method
from sentemb_core.models.recipe import Recipe, Step, step
from sentemb_core.runtime.devices import CPU, choose_device
from sentemb_core.runtime.method_ids import API_PREFIX, FUNCTION_PREFIX, VECTORS_PREFIX
from sentemb_core.training.assets.plans import PLANS
from sentemb_core.training.assets.teacher import TEACHER_CACHE, Teacher
from sentemb_core.training.checkpoints import CHECKPOINT
from sentemb_core.training.data.user_data import read_dataset
from sentemb_core.training.history import History
from sentemb_core.training.loop import Schedule
from sentemb_core.training.objectives.registry import OBJECTIVES
from sentemb_core.training.pocket.plan import pocket_run
from sentemb_core.training.run import Benchmark, Run, train
from sentemb_core.training.tasks import TrainingTask

_PASSES, _FEWEST_STEPS, _MOST_STEPS = 10, 200, 5000  # the default length of a run
_ONLY_FOR_FILES = ("files", "objective", "encoder", "pooling", "columns", "batch_size")
_ONLY_FOR_TUNING = ("minutes", "estimate", "task", "yes", "documents", "split")
_NOT_FOR_TUNING = ("objective", "encoder", "pooling", "word_learning_rate", "data")
# Short names for the recurrent encoder, from `rnn` to `bilstm`.
_RECURRENT = {
    prefix + cell: step("recurrent", cell=cell, directions=directions)
    for cell in ("rnn", "gru", "lstm")
    for prefix, directions in (("", ["forward"]), ("bi", ["forward", "backward"]))
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "A part is NAME or NAME:setting=value,…; a wrong name lists the right ones. Run again to resume."
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help=f"{FILE_HELP}; several make a mix of tasks")
    parser.add_argument("--objective", nargs="+", metavar="PART", help="one for each file, such as nli or paraphrase")
    about_method = (
        "a pretrained model to fine-tune, such as pocket-transformer, minilm or hf:<hub id or folder>; "
        "of any other method, the recipe is trained with fresh weights"
    )
    parser.add_argument("--method", metavar="ID", help=about_method)
    parser.add_argument("--encoder", nargs="+", metavar="PART", help="applied in order, such as word-updates bilstm")
    parser.add_argument("--pooling", metavar="PART", help="default: the method's own, or mean")
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="rebuild --method from the public data sets")
    parser.add_argument("--out", required=True, type=Path, metavar="FOLDER", help="for the method and its checkpoint")
    about_steps = "default: ten passes, within 200 to 5000; in fine-tuning three, within 30 to 3000"
    parser.add_argument("--steps", type=number(int, 1, 10_000_000), help=about_steps)
    parser.add_argument(
        "--batch-size", type=number(int, 4, 4096), help="default: the objective's own; in fine-tuning 32"
    )
    about_rate = "default: 0.002; in fine-tuning, one that suits the model"
    parser.add_argument("--learning-rate", type=number(float, 1e-9, 1e9), help=about_rate)
    about_word_rate = "of word and bigram rows; default: 0.002"
    parser.add_argument("--word-learning-rate", type=number(float, 0, 1e9), help=about_word_rate)
    parser.add_argument("--seed", type=number(int, 0, 2**31), help="default: 0")
    tuning = parser.add_argument_group("fine-tuning")
    tuning.add_argument(
        "--minutes", type=number(float, 0.001, 100_000), help="train for this long; scoring comes on top"
    )
    tuning.add_argument("--estimate", action="store_true", help="only say how long it would take")
    add_task_flags(parser)
    add_reading_flags(parser)
    add_device_argument(parser)


def run(arguments: Namespace) -> None:
    device, out = choose_device(arguments.device), arguments.out
    require_folders(out)
    if out.is_file():
        raise user_error("no_folder", folder=out)
    if arguments.method and arguments.method.startswith((API_PREFIX, FUNCTION_PREFIX, VECTORS_PREFIX)):
        raise user_error("not_tunable", method=arguments.method.partition("@")[0])
    if arguments.files and arguments.method and fine_tune.names_a_model(arguments.method):
        if len(arguments.files) > 1 or any(getattr(arguments, name) is not None for name in _NOT_FOR_TUNING):
            raise user_error("tuning.usage", method=arguments.method)
        fine_tune.run(arguments, device)
        return
    if arguments.method:
        find_entry(arguments.method)  # a misspelt name is the likeliest cause of the errors that would follow
    if flag := next((name for name in _ONLY_FOR_TUNING if getattr(arguments, name)), None):
        raise user_error("tuning.only_for_models", flag=f"--{flag}")
    _train_from_scratch(arguments, device)


def _train_from_scratch(arguments: Namespace, device: torch.device) -> None:
    out = arguments.out
    planned, benchmark = _shipped_run(arguments, device) if arguments.data else (_run_on_files(arguments), None)
    chosen = {name: getattr(arguments, name) for name in ("steps", "learning_rate", "word_learning_rate", "seed")}
    planned = replace(planned, schedule=replace(planned.schedule, **{k: v for k, v in chosen.items() if v is not None}))
    if (out / CHECKPOINT).exists():
        print_note(Message("training.resuming", path=out / CHECKPOINT))
    torch.set_flush_denormal(True)  # vanishing gradients become denormal floats, which slow a CPU several times over
    try:
        with tqdm(total=planned.schedule.steps, unit=" steps", disable=None) as bar:
            method = train(planned, device, out / CHECKPOINT, partial(_show_progress, bar), benchmark)
    finally:
        torch.set_flush_denormal(False)
    _save_result(method, out)


def _shipped_run(arguments: Namespace, device: torch.device) -> tuple[Run, Benchmark]:
    for_files = any(getattr(arguments, name) for name in _ONLY_FOR_FILES) or choices_of(arguments) != Choices()
    if for_files or not arguments.method:
        raise user_error("train_usage")
    if (name := find_entry(arguments.method).id) not in (*PLANS, POCKET.id):
        raise user_error("not_trained", method=name)
    sts = read_sts(arguments.data, "test")
    if name == POCKET.id:
        planned: Run = pocket_run(arguments.data, Teacher(TEACHER_CACHE, device, "float32"))
    else:
        planned = PLANS[name].run(name, arguments.data)
    return planned, lambda m: {key: round(spearman(m, sts[key]), 2) for key in sts}


def _run_on_files(arguments: Namespace) -> Run:
    if not arguments.files or len(arguments.files) != len(arguments.objective or ()):
        raise user_error("train_usage")
    recipe = _recipe(arguments)
    defaults = {name: _keyword_defaults(objective) for name, objective in OBJECTIVES.items()}
    objectives = [_parse_step(text, "--objective", defaults) for text in arguments.objective]
    reader = assemble("mean", Recipe(tokens=recipe.tokens, vectors=recipe.vectors, pooling=step("mean")), CPU)
    tasks = []
    for path, objective in zip(arguments.files, objectives, strict=True):
        shape = OBJECTIVES[objective.name].shape
        dataset = read_dataset(path, shape, arguments.columns, choices_of(arguments), print_note, reader)
        sizes = {"train": len(dataset.train), "dev": len(dataset.dev), "test": len(dataset.test)}
        print_note(Message("training.split", path=path, **sizes))
        tasks.append(TrainingTask(objective, (dataset,), batch_size=arguments.batch_size))
    steps = _PASSES * sum(len(task.batches("train")) for task in tasks)
    return Run(arguments.out.resolve().name, recipe, tasks, Schedule(min(max(steps, _FEWEST_STEPS), _MOST_STEPS)))


def _recipe(arguments: Namespace) -> Recipe:
    """The recipe of `--method`, with its steps replaced by any `--encoder` and `--pooling`."""
    if not (arguments.method or arguments.encoder or arguments.pooling):
        raise user_error("train_usage")
    recipe = find_entry(arguments.method or "mean").recipe
    if recipe.counts_words or recipe.model or recipe.matches_words:
        raise user_error("nothing_to_train")
    if arguments.encoder:
        defaults = {name: encoder.complete({}) for name, encoder in registry.encoders().items()}
        encoders = tuple(_parse_step(text, "--encoder", defaults, _RECURRENT) for text in arguments.encoder)
        recipe = replace(recipe, encoders=encoders)
    if arguments.pooling:
        defaults = {name: pooling.complete({}) for name, pooling in registry.poolings().items()}
        recipe = replace(recipe, pooling=_parse_step(arguments.pooling, "--pooling", defaults))
    return recipe


def _keyword_defaults(objective: Callable[..., object]) -> dict[str, Any]:
    """An objective's settings are those parameters of its constructor that have a default."""
    return {p.name: p.default for p in inspect.signature(objective).parameters.values() if p.default is not p.empty}


def _parse_step(text: str, flag: str, known: Mapping[str, dict[str, Any]], aliases: Mapping[str, Step] = {}) -> Step:
    """Parse `name` or `name:setting=value,…`. `known` gives each name's default settings, which tell their types."""
    name, _, listed = text.partition(":")
    if name not in known and name not in aliases:
        raise user_error("unknown_part", flag=flag, name=name, known=", ".join([*aliases, *known]))
    base = aliases.get(name, step(name))
    defaults, settings = known[base.name], dict(base.settings)
    for key, _, value in (item.partition("=") for item in listed.split(",") if item):
        if key not in defaults:
            raise user_error("unknown_setting", name=name, setting=key, known=", ".join(defaults) or "–")
        if isinstance(defaults[key], bool) and value.lower() not in ("true", "false"):
            raise user_error("true_or_false", setting=key)
        is_list = isinstance(defaults[key], tuple)
        settings[key] = [_parse_value(item) for item in value.split("+")] if is_list else _parse_value(value)
    return Step(base.name, settings)


def _parse_value(text: str) -> Any:
    """Read a finite number, `true` or `false`. Anything else stays a string."""
    with suppress(ValueError, TypeError):
        if math.isfinite(value := json.loads(text.lower())):
            return value
    return text


def _show_progress(bar: tqdm, step_number: int, history: History) -> None:
    bar.update(step_number - bar.n)
    if (check := history.curve[-1]).step == step_number:
        scores = ", ".join(f"{score:.2f}" for score in check.dev)
        bar.clear()
        print_note(Message("training.check", step=step_number, steps=bar.total, loss=check.loss, scores=scores))


def _save_result(method: Method, out: Path) -> None:
    """Save the method and print its scores. If training never helped, raise instead: it would only look trained."""
    card = method.card
    assert card
    if card.kept_step:
        method.save(out)
        for task in card.tasks:
            print(task_result(task))
        print_note(Message("training.saved", step=card.kept_step, path=out))
    if card.ending == "not-finite":
        raise user_error("not_finite" if card.kept_step else "not_finite_at_once", step=card.steps, path=out)
    (out / CHECKPOINT).unlink(missing_ok=True)
    if not card.kept_step:
        at_start = zip(card.tasks, card.curve[0].dev, strict=True)
        solved = all(task.metric == "accuracy" and score == 100 for task, score in at_start)
        raise user_error("already_solved" if solved else "no_gain")
