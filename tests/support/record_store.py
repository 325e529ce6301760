"""Records a sample of the store in today's version: `python -m tests.support.record_store`.

A sample that has been released is never recorded again.
"""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from sentemb_core.models.cards import Check, Gain
from sentemb_core.training.history import History
from sentemb_core.training.live.options import TrainingChoice
from sentemb_core.training.tuning.plan import Pace
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.attachments import Attachment
from sentemb_core.workspace.documents import to_document
from sentemb_core.workspace.parts.tuning import TuningChoice, TuningRun
from sentemb_core.workspace.store.owners import owner_of
from sentemb_core.workspace.store.store import Store
from sentemb_core.workspace.training.records import restored
from sentemb_core.workspace.training.results import add_methods
from sentemb_core.workspace.versions import DOCUMENT_VERSION
from tests.support.in_place import add_run, sample
from tests.support.shared_pages import work_on_every_page
from tests.support.tuning_data import collection
from tests.support.workspaces import SAMPLES, full_work

TOKEN = "the token in a visitor's cookie"


def stopped_tuning():
    """The store does not look inside files, so it needs no real weights."""
    rows, pace = data_sets.data_set_of(collection("triplets", 60)), Pace(0.5, 2.0, 4.0, 30, 2000)
    history = History([Check(0, None, [50.0]), Check(6, 1.5, [60.0])], best=1, seconds=3.0)
    outcome = {"ending": "stopped", "gains": (Gain("ndcg_at_10", 50.0, 55.0, -1.0, 9.0),)}
    choice, weights = TuningChoice("e5-small", minutes=5), Attachment.of(b"weights")
    return TuningRun(2, choice, rows, None, {"query": "q: "}, pace, history=history, latest=weights, **outcome)


def record():
    """A private user's work on every page, and a visitor's methods with both kinds of run, stopped early."""
    visitor = full_work()
    run_id = add_run(visitor.workspace, TrainingChoice(steps=100, rate=0.01), stop_at=6)
    add_methods(visitor, run_id, restored(visitor.workspace.train.runs[run_id], sample()))
    visitor.workspace.train.tuning.runs = {"1": stopped_tuning()}
    with tempfile.TemporaryDirectory() as folder:
        with closing(Store(Path(folder))) as store:
            store.create("", "Every page", to_document(work_on_every_page().workspace))
            store.create(owner_of(TOKEN), "我的方法", to_document(visitor.workspace))
        shutil.rmtree(recorded := SAMPLES / f"store-format-{DOCUMENT_VERSION}", ignore_errors=True)
        shutil.copytree(folder, recorded)


if __name__ == "__main__":
    record()
