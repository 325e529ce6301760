"""What the pocket transformer's run changes in the usual training loop: its batches, optimiser and dev score."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from sentemb_core.training.data.examples import SplitName
from sentemb_core.training.learner import Learner
from sentemb_core.training.loop import Loop, Schedule
from sentemb_core.training.pocket.distillation import Distillation
from sentemb_core.training.pocket.muon import MuonAndAdamW
from sentemb_core.training.tasks import Batch, TrainingTask

_LENGTHS_A_BATCH = 4
_BIAS_RATE = 10  # times the learning rate: a distance bias must move by whole units to matter


class EvenLengths(TrainingTask):
    """Makes each batch from a few groups of equally long texts, so that almost none of the work is padding."""

    def batches(self, split: SplitName, seed: str = "") -> list[Batch]:
        assert self.batch_size
        shuffler, size = random.Random(seed), self.batch_size // _LENGTHS_A_BATCH
        examples = [example for dataset in self.datasets for example in getattr(dataset, split)]
        shuffler.shuffle(examples)
        examples.sort(key=lambda example: len(example.sentences[0]))
        groups = [examples[start : start + size] for start in range(0, len(examples), size)]
        shuffler.shuffle(groups)
        starts = range(0, len(groups), _LENGTHS_A_BATCH)
        return [[example for group in groups[at : at + _LENGTHS_A_BATCH] for example in group] for at in starts]


@dataclass(frozen=True)
class PocketSchedule(Schedule):
    word_weight_decay: float = 0.0


class PocketLoop(Loop):
    """`score` gives the model's score on a split, by which the weights are chosen."""

    schedule: PocketSchedule

    def __init__(
        self,
        learner: Learner,
        task: TrainingTask,
        objective: Distillation,
        schedule: PocketSchedule,
        score: Callable[[SplitName], float],
    ) -> None:
        super().__init__(learner, [task], [objective], schedule)
        self._score = score
        objective.share_done = lambda: self.history.step / schedule.steps  # as of the latest check

    def make_optimiser(self) -> torch.optim.Optimizer:
        schedule, named = self.schedule, dict(self.learner.network.encoders[-1].named_parameters())
        bias = named.pop("distance_bias")
        groups: list[dict[str, Any]] = [
            {"params": [weights for weights in named.values() if weights.dim() == 2], "muon": True},
            {"params": [weights for weights in named.values() if weights.dim() == 1], "weight_decay": 0},
            {"params": [bias], "lr": _BIAS_RATE * schedule.learning_rate, "weight_decay": 0},
            {
                "params": self.learner.word_weights(),
                "lr": schedule.word_learning_rate,
                "weight_decay": schedule.word_weight_decay,
            },
        ]
        return MuonAndAdamW(groups, schedule.learning_rate, (0.9, 0.99), weight_decay=schedule.weight_decay, fused=True)

    def scores(self, split: SplitName) -> list[float]:
        self.learner.eval()
        return [round(self._score(split), 2)]
