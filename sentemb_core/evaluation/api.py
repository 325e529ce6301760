"""`se.evaluate`, which does in Python what `sentemb evaluate --json` does in a terminal."""

import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from sentemb_core.catalogue.loading import load
from sentemb_core.errors import SentembWarning, user_error
from sentemb_core.evaluation.retrieval.exports import write_trec_runs
from sentemb_core.evaluation.run import EvaluationRun, MethodChoice, load_methods
from sentemb_core.evaluation.tables import rankings_of
from sentemb_core.evaluation.task import prepare
from sentemb_core.files.evaluation_data import read_evaluation_data
from sentemb_core.files.tables.layout import Choices
from sentemb_core.files.tables.tasks import Task
from sentemb_core.messages import Message
from sentemb_core.runtime.jobs import Progress
from sentemb_core.runtime.precision import Precision

if TYPE_CHECKING:
    import pandas as pd

# Notes that only say how the data was read, or that it has repeats. They tell of no fault, so they are no warnings.
_HARMLESS = ("file.separated", "file.encoded", "file.header", "file.columns", "evaluate.repeats")


def evaluate(
    file_or_dataframe: "str | os.PathLike[str] | pd.DataFrame",
    methods: MethodChoice | Iterable[MethodChoice],
    task: Task | None = None,
    columns: Sequence[str | int] | None = None,
    *,
    yes: str | None = None,
    documents: "str | os.PathLike[str] | pd.DataFrame | None" = None,
    split: str | None = None,
    rank_by: str | None = None,
    by: Sequence[str] = (),
    errors: int = 0,
    shrink: bool = False,
    trec_run: str | os.PathLike[str] | None = None,
    device: str | torch.device = "auto",
    precision: Precision = "exact",
) -> "pd.DataFrame":
    """Score methods on your data, and say which to use.

    Rows that were left out, uncertain guesses and text that a method misreads each give a `SentembWarning`.

    Args:
        file_or_dataframe: The path of a table, or of a BEIR folder or zip; or a pandas DataFrame.
        methods: One or more methods. Each is a `Method`, anything that `load` takes, or a hybrid such as
            "hybrid:bm25+sif".
        task: "rated", "yes-no", "labels" or "retrieval". It is needed if the data allows two readings.
        columns: Headings, or numbers from 1: left, right and score; text and label; or query and answer.
        yes: The value that means yes, in a column of two values.
        documents: For retrieval, more documents, which answer no query.
        split: The split of a BEIR data set. The default is "test".
        rank_by: The key of the metric that ranks the methods. The default is the task's first.
        by: For retrieval, how to break the scores down: "language", "length", "shared-words" or a column's heading.
        errors: How many of each method's worst errors to list. A search then has `wins_over` too: for each other
            method, the rows of the queries that it misses and this one gets.
        shrink: Whether to score fewer dimensions, int8 and one bit too.
        trec_run: For retrieval, where to save the rankings. With several methods, each one's id joins the name.
        device: The device for the methods that have to be loaded.
        precision: Their precision, as in `load`.

    Returns:
        A DataFrame with a row for each method, in the order given, and the keys of `sentemb evaluate --json` as its
        columns. Scores run up to 100. `recommended` marks the method to use, if there is one, and `advice` says why.

    Raises:
        SentembError: The data cannot be read, allows two readings or sets no task, or no method can be scored.

    Example:
        >>> import pandas as pd
        >>> import sentemb_core as se
        >>> faq = pd.DataFrame({"question": ["When do you open?", "Can I park?"],
        ...                     "answer": ["We open at nine.", "You can park behind the shop."]})
        >>> se.evaluate(faq, ["bm25", "sif"], task="retrieval")[["method", "recall_at_10"]]
          method  recall_at_10
        0   bm25         100.0
        1    sif         100.0
    """
    import pandas as pd

    chosen = [methods] if isinstance(methods, str) or not isinstance(methods, Iterable) else list(methods)
    if not chosen:
        raise user_error("no_methods_given")
    notes: list[Message] = []
    try:
        choices = Choices(task=task, yes=None if yes is None else str(yes), split=split)
        collection = read_evaluation_data(file_or_dataframe, notes.append, choices, columns, documents, in_python=True)
        prepared = prepare(collection, Progress())
        notes += prepared.notes
        if trec_run is not None and prepared.kind != "retrieval":
            raise user_error("search_only", option="trec_run")
        run = EvaluationRun(prepared, rank_by, [by] if isinstance(by, str) else by, shrink, notes.append)
        outcome = run.score(load_methods(chosen, lambda name: load(name, device, precision=precision)))
    finally:  # a warning may explain an error
        for note in notes:
            if note.key not in _HARMLESS:
                warnings.warn(SentembWarning(note), stacklevel=2)
    if trec_run is not None:
        write_trec_runs(Path(trec_run), prepared.search, rankings_of(outcome.board.entrants))
    return pd.DataFrame(list(outcome.records(errors).values()))
