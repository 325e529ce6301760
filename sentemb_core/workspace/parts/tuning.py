"""What a workspace holds for fine-tuning on the Train page. `workspace/training/tuning.py` reads it."""

import math
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AfterValidator, Field

from sentemb_core.evaluation.metrics import METRICS
from sentemb_core.models.cards import Ending, Gain
from sentemb_core.text.prompts import LONGEST_PROMPT
from sentemb_core.training.history import History
from sentemb_core.training.tuning.plan import Pace, TuningPlan
from sentemb_core.workspace.attachments import Attachment
from sentemb_core.workspace.parts.data_sets import DataSet
from sentemb_core.workspace.parts.methods import MethodId, OwnMethod, OwnMethodId, PromptRole
from sentemb_core.workspace.parts.picks import one_of
from sentemb_core.workspace.parts.runs import Reason, RunId, RunNumber, RunStatus

# What the page offers. A 0 leaves the choice to the size of the data, or to the model.
MINUTES = (0, 1, 2, 5, 10, 20, 60)
TUNING_RATES = (0.0, 1e-5, 2e-5, 5e-5, 1e-4, 1e-3, 1e-2)

_MOST_CHECKS, _MOST_STEPS = 10_000, 10**8


def _of_one_metric(history: History) -> History:
    is_in_range = all(len(check.dev) == 1 and 0 <= check.step <= _MOST_STEPS for check in history.curve)
    is_timed = 0 <= history.seconds < math.inf and 0 <= history.processor_seconds < math.inf
    if not (is_in_range and is_timed and 0 <= history.best < max(1, len(history.curve)) <= _MOST_CHECKS):
        raise ValueError("it is not the curve of a run")
    return history


def _of_known_metric(gain: Gain) -> Gain:
    if gain.metric not in METRICS:
        raise ValueError("it is not a known metric")
    return gain


@dataclass(frozen=True)
class TuningChoice:
    """The model to fine-tune, and the settings."""

    method: MethodId = "minilm"
    minutes: Annotated[int, AfterValidator(one_of(MINUTES))] = 0
    rate: Annotated[float, AfterValidator(one_of(TUNING_RATES))] = 0.0

    @property
    def plan(self) -> TuningPlan:
        return TuningPlan(minutes=self.minutes or None, learning_rate=self.rate or None)


@dataclass(frozen=True)
class TuningRun:
    """One fine-tuning, with all that is needed to show and continue it. Without a `pace`, it only measures one."""

    number: RunNumber  # for its method's name
    choice: TuningChoice
    data_set: DataSet
    own_original: OwnMethod | None = None  # the chosen method if it is the visitor's own, in case they remove it
    prompts: dict[PromptRole, Annotated[str, Field(max_length=LONGEST_PROMPT)]] = field(default_factory=dict)
    pace: Pace | None = None
    status: RunStatus = "stopped"
    reason: Reason = ""
    history: Annotated[History, AfterValidator(_of_one_metric)] = field(default_factory=History)
    latest: Attachment | None = None  # the changed weights at the latest check; a run that is over needs none
    best: Attachment | None = None  # those with the best dev score, unless they are the latest
    ending: Ending | None = None  # this and the rest are set at each stop, and at the end
    gains: Annotated[tuple[Annotated[Gain, AfterValidator(_of_known_metric)], ...], Field(max_length=20)] = ()
    result: Attachment | None = None  # the fine-tuned method's file
    trained_id: OwnMethodId | None = None

    @property
    def is_over(self) -> bool:
        return self.ending not in (None, "stopped")


@dataclass
class TuningPart:
    """The set-up, and the latest run. Only Undo or a second tab can leave more than one."""

    is_open: bool = False  # whether the Train page shows fine-tuning, in place of the small models
    choice: TuningChoice = field(default_factory=TuningChoice)
    runs: Annotated[dict[RunId, TuningRun], Field(max_length=20)] = field(default_factory=dict)
