"""Turns a run's best weights into a method with its card."""

from dataclasses import asdict

import torch

from sentemb_core.catalogue.tuned_models import with_tuned_weights
from sentemb_core.messages import Message
from sentemb_core.models.cards import Card, DataCard, Ending, FineTuningCard, TaskCard
from sentemb_core.models.method import Method
from sentemb_core.models.trained_texts import TrainedTexts
from sentemb_core.runtime.jobs import Progress
from sentemb_core.training.data.examples import languages_in
from sentemb_core.training.tuning.scores import gains
from sentemb_core.training.tuning.tuner import Tuner


def tuned_method(tuner: Tuner, ending: Ending, name: str, original_name: str, progress: Progress) -> Method:
    """Make the method with the best weights, and score it and the original on the test split."""
    original, splits, history, plan = tuner.original, tuner.splits, tuner.history, tuner.plan
    method = with_tuned_weights(original, tuner.best, name)
    found = gains(original, method, splits.test, progress)
    first, file_name = found[0], splits.train.name.replace("\\", "/").rpartition("/")[2]
    data = DataCard(file_name, languages_in(splits.train.sentences), **splits.sizes)
    method.card = Card(
        tasks=[
            TaskCard(tuner.loss.name, {}, 1, plan.batch_size, "rows", [data], first.metric, first.before, first.after)
        ],
        parameters=sum(weights.numel() for weights in tuner.best.values()),
        dimensions=tuner.model.embed(splits.train.texts[:1], None).shape[1],
        schedule=asdict(plan),
        ending=ending,
        steps=history.step,
        kept_step=history.curve[history.best].step,
        seconds=round(history.seconds, 1),
        processor_seconds=round(history.processor_seconds, 1),
        device=original.device.type,
        threads=torch.get_num_threads(),
        curve=list(history.curve),
        stsb_before={},
        stsb_after={},
        departures=[],
        fine_tuning=FineTuningCard(original_name, found),
    )
    method.notes = [note for note in original.notes if not note.key.startswith("note.tuning.")]
    method.notes.append(Message("note.tuning.specialised", data=file_name))
    if first.verdict != "better":
        method.notes.append(Message(f"note.tuning.{first.verdict}"))
    method.trained_on = original.trained_on | TrainedTexts.of(splits.train.sentences)
    return method
