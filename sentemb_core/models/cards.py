"""A model card records how a method was trained and what it scored. It is saved with the method."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from sentemb_core.messages import Message

TrainingMetric = Literal["accuracy", "perplexity", "correlation"]
Ending = Literal["finished", "no-gain", "not-finite", "stopped"]


@dataclass(frozen=True)
class DataCard:
    """One data set of a training task, with the number of examples in each split."""

    name: str
    languages: list[str]
    train: int
    dev: int
    test: int


@dataclass(frozen=True)
class TaskCard:
    """One training task, with its score on the test split before and after training."""

    objective: str
    settings: dict[str, Any]
    share: int  # its number of updates in each round through the tasks
    batch_size: int
    unit: Literal["rows", "passages"]
    data: list[DataCard]
    metric: str  # a `TrainingMetric`, or for a fine-tuned model the key of one of Evaluate's metrics
    before: float
    after: float


@dataclass(frozen=True)
class Check:
    """One point of the learning curve."""

    step: int
    loss: float | None  # the mean training loss since the previous check
    dev: list[float]  # each task's score on its dev split


@dataclass(frozen=True)
class Gain:
    """One of Evaluate's metrics on the test split, before and after fine-tuning."""

    metric: str
    before: float
    after: float
    low: float  # the ends of the 95% interval of `after - before`, from a paired bootstrap
    high: float

    @property
    def verdict(self) -> Literal["better", "unclear", "worse"]:
        return "better" if self.low > 0 else "worse" if self.high < 0 else "unclear"


@dataclass(frozen=True)
class FineTuningCard:
    """What only the card of a fine-tuned model has."""

    original: str  # the name of the model that it started from
    gains: list[Gain]  # the first is of the metric by which the weights were chosen


@dataclass(frozen=True)
class Card:
    """The record of a whole training run."""

    tasks: list[TaskCard]
    parameters: int  # the trained weights that are saved, so not the word table or the objectives' own layers
    dimensions: int
    schedule: dict[str, Any]
    ending: Ending
    steps: int
    kept_step: int  # the step with the best dev score, whose weights are the saved ones
    seconds: float
    processor_seconds: float
    device: str
    threads: int
    curve: list[Check]
    stsb_before: dict[str, float]  # test Spearman by language; empty where it was not measured
    stsb_after: dict[str, float]
    departures: list[str]  # how the run differs from the paper, as keys under `departure` in assets/text
    fine_tuning: FineTuningCard | None = None

    @property
    def languages(self) -> set[str]:
        return {language for task in self.tasks for data in task.data for language in data.languages}

    @classmethod
    def from_dict(cls, card: dict[str, Any]) -> "Card":
        """The inverse of `dataclasses.asdict`. It neither checks nor converts any value."""
        tasks = [TaskCard(**task | {"data": [DataCard(**data) for data in task["data"]]}) for task in card["tasks"]]
        if tuning := card.get("fine_tuning"):
            tuning = FineTuningCard(**tuning | {"gains": [Gain(**gain) for gain in tuning["gains"]]})
        return replace(cls(**card), tasks=tasks, curve=[Check(**check) for check in card["curve"]], fine_tuning=tuning)


def task_result(task: TaskCard) -> Message:
    """Return the sentence that reports a task's score before and after training."""
    name = Message(f"objective.{task.objective}.name")
    return Message(f"card.{task.metric}_result", objective=name, before=task.before, after=task.after)


def gain_result(gain: Gain) -> Message:
    """Return the sentence that reports a metric before and after fine-tuning, with the interval of its change."""
    name = Message(f"metric.{gain.metric}.name")
    scores = {"before": gain.before, "after": gain.after, "change": gain.after - gain.before}
    return Message("tuning.gain", metric=name, low=gain.low, high=gain.high, **scores)
