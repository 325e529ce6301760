"""The loop that fine-tunes a model. A check is a pause in which the weights are scored on the dev split."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import torch
from torch import nn

from sentemb_core.catalogue.tuned_models import with_tuned_weights
from sentemb_core.errors import SentembError
from sentemb_core.messages import Message
from sentemb_core.models.cards import Check, Ending
from sentemb_core.models.method import Method
from sentemb_core.runtime.jobs import Progress
from sentemb_core.training.checkpoints import Tensors
from sentemb_core.training.history import History
from sentemb_core.training.tuning.losses import loss_for
from sentemb_core.training.tuning.plan import CHECKS, Pace, TuningPlan
from sentemb_core.training.tuning.scores import estimates, scoring_seconds
from sentemb_core.training.tuning.splits import Splits
from sentemb_core.training.tuning.trainable import trainable_model

TRAINING = Message("tuning.training")  # the stage of progress in which steps are taken

_WARM_UP_STEPS = 10  # also after resuming, since a checkpoint does not hold the optimiser's moments
_LARGEST_GRADIENT = 1.0
_MOST_TIMED_STEPS, _TIMED_SECONDS = 8, 3.0


class Tuner:
    """Trains a copy of a method's model with AdamW, and remembers the trained weights with the best dev score.

    The original is scored too, as the curve's first point, but is never chosen. The test split compares the two.
    """

    def __init__(self, original: Method, splits: Splits, plan: TuningPlan) -> None:
        self.original, self.splits = original, splits
        self.model, self.loss = trainable_model(original), loss_for(splits.train)
        self.plan = replace(plan, learning_rate=plan.learning_rate or self.model.usual_rate)
        self.history = History()
        self.latest: Tensors = {}  # the changed weights at the latest check
        self.best: Tensors = {}

    @property
    def share_done(self) -> float:
        return self.plan.share_done(len(self.splits.train.texts), self.history.step, self.history.seconds)

    def restore(self, history: History, groups: dict[str, Tensors]) -> None:
        """Go on from a check. Raises KeyError or ValueError if the weights do not fit."""
        self.history, self.latest = history, groups.get("latest", {})
        self.best = groups.get("best", self.latest)
        self.model.restore(self.latest)

    def tensors(self) -> dict[str, Tensors]:
        """Return what a checkpoint stores, which is the best weights too if they are not the latest."""
        return {"latest": self.latest} | ({} if self.best is self.latest else {"best": self.best})

    def measure_pace(self) -> Pace:
        """Time a few steps with a learning rate of zero, which leaves the weights as they are."""
        optimiser, batches = self._optimiser(), self._batches()
        self._update(optimiser, next(batches), 0)  # the first step also allocates memory
        started, steps = time.perf_counter(), 0
        while steps < _MOST_TIMED_STEPS and time.perf_counter() - started < _TIMED_SECONDS:
            self._update(optimiser, next(batches), 0)
            steps += 1
        seconds = (time.perf_counter() - started) / steps
        dev, test = scoring_seconds(self.original, [self.splits.dev, self.splits.test])
        return Pace(seconds, dev, test, len(self.splits.train.texts), 2 * self.model.size)

    def train(self, progress: Progress, should_stop: Callable[[], bool], after_check: Callable[[], None]) -> Ending:
        """Train on from the latest check. Once `should_stop` is true it must stay so, and the run ends at a check."""
        history, rows, optimiser = self.history, len(self.splits.train.texts), self._optimiser()
        if not history.curve:
            history.curve.append(Check(0, None, [self._dev_score(self.original, progress)]))
            after_check()
        rate = self.plan.learning_rate
        assert rate
        first, share, losses = history.step, self.share_done, list[float]()
        for step, batch in enumerate(islice(self._batches(), first, None), first + 1):
            if share >= 1:
                break
            if not losses:
                next_check = (math.floor(share * CHECKS + 1e-9) + 1) / CHECKS
                progress.report(int(100 * share), 100, TRAINING)
            clocks = time.perf_counter(), time.process_time()
            losses.append(self._update(optimiser, batch, rate * min(1, (step - first) / _WARM_UP_STEPS) * (1 - share)))
            history.seconds += time.perf_counter() - clocks[0]
            history.processor_seconds += time.process_time() - clocks[1]
            share = self.plan.share_done(rows, step, history.seconds)
            progress.report(min(100, int(100 * share)), 100)
            if not math.isfinite(losses[-1]):
                return "not-finite"
            if should_stop() or share >= next_check:
                if not self._check(step, losses, progress):
                    return "not-finite"
                losses = []
                after_check()
                if share < 1 and should_stop():
                    return "stopped"
        return "finished"

    def _optimiser(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.model.weights.values(), weight_decay=0, fused=True)

    def _batches(self) -> Iterator[list[int]]:
        return self.loss.batches(self.plan.batch_size, self.plan.seed)

    def _update(self, optimiser: torch.optim.Optimizer, batch: list[int], rate: float) -> float:
        """Take one step and return its loss. If the loss or a gradient is not finite, change nothing and return NaN."""
        optimiser.zero_grad()
        loss = self.loss(self.model.embed, batch)
        loss.backward()
        if not (loss + nn.utils.clip_grad_norm_(self.model.weights.values(), _LARGEST_GRADIENT)).isfinite():
            return math.nan
        optimiser.param_groups[0]["lr"] = rate
        optimiser.step()
        return loss.item()  # on a GPU this also waits for the step, so that it is timed in full

    def _check(self, step: int, losses: list[float], progress: Progress) -> bool:
        """Score the weights as they would be saved. Return False if training has broken the model."""
        weights, history = self.model.changed_weights(), self.history
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            return False
        try:
            score = self._dev_score(with_tuned_weights(self.original, weights, self.original.id), progress)
        except SentembError:  # the original could be scored, so all texts now have the same vector
            return False
        history.curve.append(Check(step, round(sum(losses) / len(losses), 4), [score]))
        self.latest = weights
        if not history.best or score >= history.curve[history.best].dev[0]:
            history.best, self.best = len(history.curve) - 1, weights
        return True

    def _dev_score(self, method: Method, progress: Progress) -> float:
        dev = self.splits.dev
        return round(estimates(method, dev, progress, Message("tuning.checking"))[dev.metrics[0]].value, 2)
