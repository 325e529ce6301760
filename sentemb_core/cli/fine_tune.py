"""The part of `sentemb train` that fine-tunes a pretrained model on a user's file."""

import os
import signal
import threading
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import torch

from sentemb_core.catalogue.entries import BY_ID, POCKET, is_pocket
from sentemb_core.catalogue.entry import HUB_PREFIX
from sentemb_core.catalogue.loading import load
from sentemb_core.catalogue.tuned_models import export_model
from sentemb_core.cli.bars import ProgressBar
from sentemb_core.cli.console import print_note
from sentemb_core.cli.reading import read_task_data
from sentemb_core.errors import user_error
from sentemb_core.messages import Message
from sentemb_core.models.cards import Ending, gain_result
from sentemb_core.models.identity import identity_of
from sentemb_core.models.method import Method
from sentemb_core.models.notices import check_all
from sentemb_core.runtime.devices import is_out_of_memory
from sentemb_core.runtime.digest import digest
from sentemb_core.training.checkpoints import CHECKPOINT, read_checkpoint, write_checkpoint
from sentemb_core.training.tuning.plan import TuningPlan
from sentemb_core.training.tuning.results import tuned_method
from sentemb_core.training.tuning.splits import split
from sentemb_core.training.tuning.tuner import Tuner


def names_a_model(method: str) -> bool:
    """Whether `--method` is something to fine-tune: a pretrained model, or the folder of a saved method."""
    if method in BY_ID:
        return BY_ID[method].recipe.model is not None or method == POCKET.id
    return method.startswith(HUB_PREFIX) or os.path.exists(method)


def run(arguments: Namespace, device: torch.device) -> None:
    out: Path = arguments.out
    _check_folder(out)
    collection = read_task_data(Namespace(**vars(arguments), file=arguments.files[0]))
    splits = split(collection)
    for note in (*splits.notes, Message("training.split", path=collection.name, **splits.sizes)):
        print_note(note)
    original = load(arguments.method, device)
    chosen = {name: getattr(arguments, name) for name in asdict(TuningPlan())}
    try:
        tuner = Tuner(
            original, splits, TuningPlan(**{name: value for name, value in chosen.items() if value is not None})
        )
        for warning in check_all(original, collection.sentences).warnings():
            print_note(Message("note.in_file", path=collection.name, warning=warning))
        fingerprint = digest([str(identity_of(original)), repr(original.prompts), repr(tuner.plan), collection.key])
        if (out / CHECKPOINT).exists():
            read_checkpoint(out / CHECKPOINT, fingerprint, tuner.restore)
            print_note(Message("training.resuming", path=out / CHECKPOINT))
        print(tuner.measure_pace().estimate(tuner.plan, tuner.share_done), flush=True)
        if arguments.estimate:
            return
        ending = _train(tuner, out / CHECKPOINT, fingerprint)
    except (RuntimeError, MemoryError) as error:
        if is_out_of_memory(error):
            raise user_error("tuning.out_of_memory") from error
        raise
    if not tuner.history.best:
        (out / CHECKPOINT).unlink(missing_ok=True)
        raise user_error("not_finite_at_once")
    with ProgressBar() as progress:
        _save(tuned_method(tuner, ending, out.resolve().name, original.id, progress), out)


def _check_folder(out: Path) -> None:
    """A model is many files with common names, such as README.md, so it goes only where it can replace nothing else."""
    if (
        out.is_dir()
        and not (out / CHECKPOINT).exists()
        and any(not each.name.startswith(".") for each in out.iterdir())
    ):
        raise user_error("tuning.folder_in_use", path=out)


def _train(tuner: Tuner, checkpoint: Path, fingerprint: str) -> Ending:
    def after_check() -> None:
        write_checkpoint(checkpoint, fingerprint, tuner.history, tuner.tensors())
        check, metric = tuner.history.curve[-1], Message(f"metric.{tuner.splits.dev.metrics[0]}.inline")
        values = {"step": check.step, "loss": check.loss, "metric": metric, "score": check.dev[0]}
        progress.write(Message("tuning.check" if check.step else "tuning.first_check", **values))

    with ProgressBar() as progress, _stopping_on_interrupt() as should_stop:
        return tuner.train(progress, should_stop, after_check)


@contextmanager
def _stopping_on_interrupt() -> Iterator[Callable[[], bool]]:
    """Within the block, the first Ctrl-C only asks the loop to stop. A second one ends the command as usual."""
    is_asked, usual = threading.Event(), signal.getsignal(signal.SIGINT)

    def ask(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        is_asked.set()
        print_note(Message("tuning.interrupted"))

    signal.signal(signal.SIGINT, ask)
    try:
        yield is_asked.is_set
    finally:
        signal.signal(signal.SIGINT, usual)


def _save(method: Method, out: Path) -> None:
    """Print the scores, and write the model. The checkpoint stays if there is something left to resume."""
    card = method.card
    assert card
    assert card.fine_tuning
    for gain in card.fine_tuning.gains:
        print(gain_result(gain))
    print(Message(f"tuning.verdict.{card.fine_tuning.gains[0].verdict}"))
    if is_pocket(method.recipe):  # sentence-transformers has no class for it
        method.save(out)
    else:
        export_model(method, out)
    print_note(Message("training.saved", step=card.kept_step, path=out))
    if card.ending == "stopped":
        print_note(Message("tuning.can_resume"))
        return
    (out / CHECKPOINT).unlink(missing_ok=True)
    if card.ending == "not-finite":
        raise user_error("tuning.broke_down", step=card.steps, path=out)
