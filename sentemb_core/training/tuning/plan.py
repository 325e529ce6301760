"""How long a fine-tuning is to be, and how long it will take. A workspace stores these, so there is no torch here."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from sentemb_core.messages import Message, duration

CHECKS = 5  # how often the dev split is scored during a run, besides once before it
BATCH_SIZE = 32
_PASSES, _FEWEST_STEPS, _MOST_STEPS = 3, 30, 3000  # the default length of a run

_Seconds = Annotated[float, Field(gt=0, lt=1e9)]


@dataclass(frozen=True)
class TuningPlan:
    """The settings of a run. With both `steps` and `minutes`, it ends at whichever comes first."""

    steps: int | None = None  # with neither, the number follows from the size of the data
    minutes: float | None = None  # spent on training steps, so without loading and scoring
    batch_size: int = BATCH_SIZE
    learning_rate: float | None = None  # by default, one that suits the model
    seed: int = 0

    def most_steps(self, rows: int) -> float:
        """The number of steps that ends a run on this many training rows. It is infinite if only the time does."""
        if self.steps or self.minutes:
            return self.steps or float("inf")
        return min(max(_PASSES * (rows // self.batch_size), _FEWEST_STEPS), _MOST_STEPS)

    def share_done(self, rows: int, steps: int, seconds: float) -> float:
        """How far a run has come after these steps and seconds. It ends at 1."""
        return max(steps / self.most_steps(rows), seconds / (60 * self.minutes) if self.minutes else 0)


@dataclass(frozen=True)
class Pace:
    """What was measured by taking a few real steps, and by encoding some of the held-out texts."""

    step_seconds: _Seconds
    dev_seconds: _Seconds  # to score one model on the dev split
    test_seconds: _Seconds
    rows: Annotated[int, Field(gt=0, lt=10**9)]  # in the training split
    weight_bytes: Annotated[int, Field(ge=0, lt=10**12)]  # of the weights that training changes, in half precision

    @property
    def closing_seconds(self) -> float:
        """The time from a stop to the result: a step, a check, and both models' scores on the test split."""
        return self.step_seconds + self.dev_seconds + 2 * self.test_seconds

    def estimate(self, plan: TuningPlan, share_done: float = 0) -> Message:
        """Say how long the rest of a run will take."""
        left = 1 - min(share_done, 1)
        steps = round(left / plan.share_done(self.rows, 1, self.step_seconds))
        training = steps * self.step_seconds
        scoring = left * CHECKS * self.dev_seconds + self.closing_seconds
        passes = steps * min(plan.batch_size, self.rows) / self.rows
        times = {"total": duration(training + scoring), "training": duration(training), "scoring": duration(scoring)}
        return Message("tuning.estimate", steps=steps, passes=passes, **times)
