"""The contract of an objective."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from torch import Tensor, nn

from sentemb_core.methods.cards import Metric
from sentemb_core.training.examples import Example, Shape
from sentemb_core.training.learner import Learner


class Outcome(NamedTuple):
    loss: Tensor
    marks: Tensor  # for each question asked: whether the answer was right, or the cross-entropy of the right word


class Objective(nn.Module):
    """A constructor takes the learner and the training examples, for sizes and vocabularies, and then its settings."""

    shape: ClassVar[Shape]
    metric: ClassVar[Metric] = "accuracy"
    batch_size: ClassVar[int] = 64  # examples

    def __init__(self, learner: Learner, examples: Sequence[Example]) -> None:
        super().__init__()

    def forward(self, learner: Learner, batch: Sequence[Example]) -> Outcome:
        raise NotImplementedError
