"""Trains a recipe on its tasks, and returns the trained method with its model card."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch

from sentemb_core.catalogue.assembling import assemble
from sentemb_core.errors import first_line, user_error
from sentemb_core.layers.sources.word_table import WordTable
from sentemb_core.models.cards import Card, DataCard, Ending, TaskCard
from sentemb_core.models.method import Method
from sentemb_core.models.pipeline import Pipeline
from sentemb_core.models.recipe import Recipe
from sentemb_core.models.trained_texts import TrainedTexts
from sentemb_core.runtime.digest import digest
from sentemb_core.training.checkpoints import read_checkpoint, write_checkpoint
from sentemb_core.training.data.examples import sentences_of
from sentemb_core.training.learner import Learner
from sentemb_core.training.loop import Loop, Report, Schedule, seeded
from sentemb_core.training.objectives.base import Objective
from sentemb_core.training.objectives.registry import OBJECTIVES
from sentemb_core.training.tasks import TrainingTask

Benchmark = Callable[[Method], dict[str, float]]


@dataclass(frozen=True)
class Run:
    """Everything that decides the result of one training run."""

    name: str
    recipe: Recipe
    tasks: Sequence[TrainingTask]
    schedule: Schedule
    departures: Sequence[str] = ()  # from the paper, as keys under `departure` in the text catalogues

    def start(self, device: torch.device) -> tuple[Method, Loop]:
        """Return the untrained method and its loop. A run that needs another kind of loop overrides this."""
        return prepare(self, device)

    def fingerprint(self) -> str:
        """Identify the run, so that it resumes only its own checkpoints. All that is hashed is part of their format."""
        tasks = [(asdict(task.objective), task.share, task.batch_size) for task in self.tasks]
        data = [repr((d.train, d.dev)) for task in self.tasks for d in task.datasets]
        return digest([json.dumps([asdict(self.recipe), asdict(self.schedule), tasks]), *data])


def untrained(name: str, recipe: Recipe, seed: int, device: torch.device) -> Method:
    """Return the method with the weights that a run with this seed starts from."""
    with seeded(seed, device):
        return assemble(name, recipe, device)


def train(
    run: Run,
    device: torch.device,
    checkpoint: Path | None = None,
    report: Report = lambda *_: None,
    benchmark: Benchmark | None = None,
) -> Method:
    """Train, from the checkpoint if there is one. `benchmark` gives STS-B scores, which are only for the card."""
    method, loop = run.start(device)
    before, stsb_before = loop.scores("test"), benchmark(method) if benchmark else {}
    fingerprint = run.fingerprint()

    def save_checkpoint() -> None:
        if checkpoint and loop.history.step:
            write_checkpoint(checkpoint, fingerprint, loop.history, loop.tensors())

    if checkpoint and checkpoint.exists():
        read_checkpoint(checkpoint, fingerprint, loop.restore)
    write_card(method, run, loop, loop.run(save_checkpoint, report), before)
    if benchmark and method.card:
        method.card = replace(method.card, stsb_before=stsb_before, stsb_after=benchmark(method))
    return method


def write_card(method: Method, run: Run, loop: Loop, ending: Ending, before: list[float]) -> None:
    """Round the weights, score them on test, and set `method.card`. `before` holds the untrained test scores."""
    for part in loop.learner.network.parts().values():
        part.round_weights()
    history, tasks = loop.history, zip(run.tasks, loop.objectives, before, loop.scores("test"), strict=True)
    datasets = [dataset for task in run.tasks for dataset in task.datasets]
    method.trained_on = TrainedTexts.of(text for dataset in datasets for text in dataset.train_texts)
    method.card = Card(
        tasks=[_task_card(*task) for task in tasks],
        parameters=sum(weights.numel() for weights in loop.learner.parameters()),
        dimensions=loop.learner.width,
        schedule=asdict(run.schedule),
        ending=ending,
        steps=history.step,
        kept_step=history.curve[history.best].step,
        seconds=round(history.seconds, 1),
        processor_seconds=round(history.processor_seconds, 1),
        device=method.device.type,
        threads=torch.get_num_threads(),
        curve=history.curve,
        stsb_before={},
        stsb_after={},
        departures=list(run.departures),
    )


def prepare(run: Run, device: torch.device) -> tuple[Method, Loop]:
    """Return the untrained method and the loop that will train it. Raises `SentembError` if it cannot learn."""
    try:
        method = untrained(run.name, run.recipe, run.schedule.seed, device)
        if not (isinstance(method, Pipeline) and isinstance(method.source, WordTable)):
            raise user_error("nothing_to_train")
        network = method.network
        for encoder in network.encoders:
            encoder.choose_vocabulary([sentence for task in run.tasks for sentence in sentences_of(task.examples)])
        if run.recipe.adjustments or not any(weights.numel() for weights in network.parameters()):
            raise user_error("nothing_to_train")
        learner = Learner(method.source, network, run.schedule.dropout).eval()
        with seeded(run.schedule.seed + 1, device):
            objectives = [OBJECTIVES[t.objective.name](learner, t.examples, **t.objective.settings) for t in run.tasks]
    except (ValueError, TypeError, RuntimeError) as error:
        raise user_error("cannot_train", reason=first_line(error)) from error
    loop = Loop(learner, run.tasks, objectives, run.schedule)
    _require_gradients(loop, run.recipe)
    return method, loop


def _require_gradients(loop: Loop, recipe: Recipe) -> None:
    """Refuse a part that no loss reaches, as it would be saved with its random weights and pass for trained."""
    learner = loop.learner.train()
    with seeded(0, learner.device):
        for task, objective in zip(loop.tasks, loop.objectives, strict=True):
            loss = objective(learner, task.batches("dev")[0]).loss + learner.take_penalty()
            if loss.requires_grad:
                loss.backward()
    parts = zip((*recipe.encoders, recipe.pooling), (*learner.network.encoders, learner.network.pooling), strict=True)
    for step, part in parts:
        if (weights := [w for w in part.parameters() if w.numel()]) and all(w.grad is None for w in weights):
            raise user_error("no_gradient", part=step.name)
    learner.eval()


def _task_card(task: TrainingTask, objective: Objective, before: float, after: float) -> TaskCard:
    return TaskCard(
        objective=task.objective.name,
        settings=task.objective.settings,
        share=task.share,
        batch_size=task.batch_size or objective.batch_size,
        unit="passages" if objective.shape == "passages" else "rows",
        data=[DataCard(d.name, d.languages, len(d.train), len(d.dev), len(d.test)) for d in task.datasets],
        metric=objective.metric,
        before=before,
        after=after,
    )
