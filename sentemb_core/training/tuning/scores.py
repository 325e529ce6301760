"""Scores a model on held-out rows, as Evaluate does, and compares it with the model that it was tuned from."""

import time
from collections.abc import Sequence
from random import Random

from sentemb_core.analysis.encoding import encode_all
from sentemb_core.evaluation.bootstrap import Estimate
from sentemb_core.evaluation.scoring import score
from sentemb_core.evaluation.task import EvaluationTask
from sentemb_core.messages import Message
from sentemb_core.models.cards import Gain
from sentemb_core.models.method import Method
from sentemb_core.runtime.jobs import Progress

_TIMED_TEXTS = 64


class _NamedProgress(Progress):
    """Passes on the reports of encoding and scoring under one name, which says what they are for."""

    def __init__(self, outer: Progress, name: Message) -> None:
        super().__init__()
        self._outer, self._name = outer, name

    def report(self, done: int, total: int, stage: Message | None = None) -> None:
        self._outer.report(done, total, stage and self._name)


def estimates(method: Method, task: EvaluationTask, progress: Progress, stage: Message) -> dict[str, Estimate]:
    """Return each metric of the task with its resamples. `stage` names this work in the reports of progress."""
    named, reader = _NamedProgress(progress, stage), method.for_documents() if task.kind == "retrieval" else method
    return score(task, encode_all(reader, task.sentences, named), named).estimates


def gains(original: Method, tuned: Method, task: EvaluationTask, progress: Progress) -> list[Gain]:
    """Score both methods on the same resamples of the task's rows. The metric that ranks methods comes first."""
    before = estimates(original, task, progress, Message("tuning.testing_original"))
    after = estimates(tuned, task, progress, Message("tuning.testing_tuned"))
    intervals = {key: after[key].minus(before[key]).interval for key in before}
    return [Gain(key, before[key].value, after[key].value, *ends) for key, ends in intervals.items() if ends]


def scoring_seconds(method: Method, tasks: Sequence[EvaluationTask]) -> list[float]:
    """Estimate how long each task takes to score, from the time that some of their texts take to encode."""
    texts = [task.collection.sentences for task in tasks]
    pooled = [text for each in texts for text in each]
    sample = Random(0).sample(pooled, min(_TIMED_TEXTS, len(pooled)))
    started = time.perf_counter()
    encode_all(method, sample, Progress())
    return [(time.perf_counter() - started) * len(each) / len(sample) for each in texts]
