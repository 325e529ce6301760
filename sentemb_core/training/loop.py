"""The training loop and its schedule. A check is a pause in which the model is scored on the dev split."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, ClassVar

import torch
from torch import nn

from sentemb_core.models.cards import Check, Ending
from sentemb_core.training.checkpoints import Tensors
from sentemb_core.training.data.examples import SplitName
from sentemb_core.training.history import History
from sentemb_core.training.learner import Learner
from sentemb_core.training.objectives.base import Objective
from sentemb_core.training.tasks import TrainingTask, updates

# A report is called after every update with its number. If it returns True, the run ends after one more and a check.
Report = Callable[[int, History], bool | None]

_WARM_UP = 0.03  # the share of the steps over which the learning rate rises
_LARGEST_LOG = 50  # keeps a hopeless model's perplexity finite


@dataclass(frozen=True)
class Schedule:
    """The settings of a run. It uses AdamW, with a learning rate that warms up and then falls linearly to zero."""

    steps: int = 1000
    learning_rate: float = 2e-3
    word_learning_rate: float = 2e-3  # for the learned word and bigram rows
    weight_decay: float = 0.0
    dropout: float = 0.0  # of the word vectors' coordinates
    clip: float = 5.0  # the largest norm of the gradient
    checks: int = 10  # in a full run; each also writes a checkpoint
    patience: int = 4  # checks without a better dev score before the run stops
    seed: int = 0
    prefers_later: ClassVar[bool] = False  # whether the later of two equal dev scores counts as the best

    def rate_at(self, step: int) -> float:
        """Return the factor, up to 1, by which the learning rates are multiplied at this step."""
        return min(step / max(1, _WARM_UP * self.steps), (self.steps + 1 - step) / self.steps)

    def checks_at(self, step: int) -> bool:
        return step * self.checks // self.steps > (step - 1) * self.checks // self.steps


class LiveSchedule(Schedule):
    """The Train page's schedule. It checks most often early on, where most changes, and its dev scores often tie."""

    prefers_later = True

    def checks_at(self, step: int) -> bool:
        return step in {math.ceil(self.steps * (number / self.checks) ** 2) for number in range(1, self.checks + 1)}


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch's generator inside the block, and restore the caller's random state afterwards."""
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


class Loop:
    """Trains a learner on its tasks, each with its objective, and remembers the weights with the best dev score."""

    def __init__(
        self, learner: Learner, tasks: Sequence[TrainingTask], objectives: Sequence[Objective], schedule: Schedule
    ) -> None:
        self.learner, self.tasks, self.objectives, self.schedule = learner, tasks, objectives, schedule
        self.history = History()
        self._model = nn.ModuleList([learner, *objectives]).to(learner.device)
        self._optimiser = self.make_optimiser()
        self._full_rates = [group["lr"] for group in self._optimiser.param_groups]
        self._best = self._copy_weights()

    def make_optimiser(self) -> torch.optim.Optimizer:
        """Each group of weights gets its full learning rate here, which the schedule then scales."""
        learner, schedule = self.learner, self.schedule
        layers = [*learner.other_weights(), *(weights for head in self.objectives for weights in head.parameters())]
        words = {"params": learner.word_weights(), "lr": schedule.word_learning_rate, "weight_decay": 0}
        groups: list[dict[str, Any]] = [{"params": layers}, words]
        return torch.optim.AdamW(groups, schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True)

    def run(self, after_check: Callable[[], None], report: Report) -> Ending:
        """Train on from the latest check, and end on the best weights. `after_check` may save a checkpoint."""
        if not self.history.curve:
            self._check(0, [])
            after_check()
        ending = self._train(after_check, report)
        self._model.load_state_dict(self._best)
        self._model.eval()
        return ending

    @torch.no_grad()
    def scores(self, split: SplitName) -> list[float]:
        """Return each task's accuracy in percent, or its perplexity, always over the same batches."""
        self._model.eval()
        scores = []
        with seeded(0, self.learner.device):
            for task, objective in zip(self.tasks, self.objectives, strict=True):
                results = torch.cat([objective(self.learner, batch).results.float() for batch in task.batches(split)])
                if objective.metric == "accuracy":
                    scores.append(100 * float(results.mean().nan_to_num(0)))
                else:
                    scores.append(math.exp(min(float(results.mean().nan_to_num(_LARGEST_LOG)), _LARGEST_LOG)))
        return [round(score, 2) for score in scores]

    def _train(self, after_check: Callable[[], None], report: Report) -> Ending:
        schedule, history, losses = self.schedule, self.history, list[float]()
        clocks, stopping = (time.perf_counter(), time.process_time()), False
        numbered = enumerate(updates(self.tasks, schedule.seed), 1)
        for step, (task, batch) in islice(numbered, history.step, schedule.steps):
            if len(history.curve) - 1 - history.best >= schedule.patience:
                return "no-gain"
            self._model.train()
            # Each step has a seed of its own, so a checkpoint need not hold the generator's state.
            with seeded(schedule.seed * 1_000_003 + step, self.learner.device):
                loss = self.objectives[task](self.learner, batch).loss + self.learner.take_penalty()
            if not self._update(loss, step):
                return "not-finite"
            losses.append(loss.item())
            if stopping or schedule.checks_at(step):
                self._check(step, losses)
                started, clocks, losses = clocks, (time.perf_counter(), time.process_time()), []
                history.seconds += clocks[0] - started[0]
                history.processor_seconds += clocks[1] - started[1]
                after_check()
                if stopping:
                    break
            stopping = bool(report(step, history))
        return "finished"

    def _update(self, loss: torch.Tensor, step: int) -> bool:
        """Take one optimiser step. Return False if the loss, a gradient or a new weight is not finite."""
        self._optimiser.zero_grad()
        loss.backward()
        at_once = self.learner.device.type != "mps"  # there, torch can clip only one tensor at a time
        if not (
            loss + nn.utils.clip_grad_norm_(self._model.parameters(), self.schedule.clip, foreach=at_once)
        ).isfinite():
            return False
        for group, rate in zip(self._optimiser.param_groups, self._full_rates, strict=True):
            group["lr"] = rate * self.schedule.rate_at(step)
        self._optimiser.step()
        return not self.schedule.checks_at(step) or all(w.isfinite().all() for w in self._model.parameters())

    def _check(self, step: int, losses: list[float]) -> None:
        curve = self.history.curve
        loss = round(sum(losses) / len(losses), 4) if losses else None
        curve.append(Check(step, loss, self.scores("dev")))
        gain = self._overall_score(curve[-1].dev) - self._overall_score(curve[self.history.best].dev)
        if gain > 0 or (gain == 0 and self.schedule.prefers_later and self.history.best):
            self.history.best, self._best = len(curve) - 1, self._copy_weights()

    def _overall_score(self, scores: list[float]) -> float:
        """Combine the tasks' scores in logarithms, so that a gain of a tenth counts alike in every task."""
        signs = [-1 if objective.metric == "perplexity" else 1 for objective in self.objectives]
        return sum(sign * math.log(max(score, 0.01)) for sign, score in zip(signs, scores, strict=True))

    def _copy_weights(self) -> Tensors:
        return {key: value.clone() for key, value in self._model.state_dict().items()}

    def tensors(self) -> dict[str, Tensors]:
        """Return what a checkpoint stores: the current and the best weights, and the optimiser's moments."""
        moments = self._optimiser.state_dict()["state"]
        return {"current": self._copy_weights(), "best": self._best, **{str(n): state for n, state in moments.items()}}

    def restore(self, history: History, groups: dict[str, Tensors]) -> None:
        """Load what `tensors` returned. Raises KeyError, ValueError or RuntimeError if it does not fit."""
        self.history = history
        self._model.load_state_dict(groups["best"])
        self._best = self._copy_weights()
        self._model.load_state_dict(groups["current"])
        moments = {int(name): state for name, state in groups.items() if name not in ("best", "current")}
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})
