"""What a workspace holds for the Train page. `workspace/training/` reads it, and carries out its runs."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AfterValidator, Field

from sentemb_core.training.data.examples import DataShape
from sentemb_core.training.history import History
from sentemb_core.training.live import options
from sentemb_core.training.live.options import TrainingChoice
from sentemb_core.workspace.attachments import Attachment
from sentemb_core.workspace.parts.data_sets import DataSet
from sentemb_core.workspace.parts.methods import OwnMethodId
from sentemb_core.workspace.parts.picks import Picks, one_of
from sentemb_core.workspace.parts.runs import Reason, RunId, RunNumber, RunStatus
from sentemb_core.workspace.parts.tuning import TuningPart, TuningRun

OWN_DATA = "upload"  # stands among the samples' names for the data set that the shape's slot uses
LAST_STEP = max(options.STEPS)
MOST_RUNS = 5
LONGEST_WATCHED_TEXT = 20_000  # characters; text that is refused stays in the box, to be shortened

StepNumber = Annotated[int, Field(ge=0, le=LAST_STEP)]
_SAMPLE_NAMES = [name for shape in options.SAMPLES for name in options.samples_for(shape, "en")]
DataName = Annotated[str, AfterValidator(one_of([*_SAMPLE_NAMES, OWN_DATA]))]
OfferedChoice = Annotated[TrainingChoice, AfterValidator(TrainingChoice.checked)]


def _of_one_task(history: History) -> History:
    is_in_range = all(len(check.dev) == 1 and 0 <= check.step <= LAST_STEP for check in history.curve)
    if not (is_in_range and 0 <= history.best < max(1, len(history.curve)) <= LAST_STEP + 1):
        raise ValueError("it is not the curve of a run")
    return history


@dataclass(frozen=True)
class TrainingRun:
    """One run, with all that is needed to draw it and to continue it."""

    number: RunNumber  # for its methods' names
    choice: OfferedChoice
    data: DataName
    data_set: DataSet | None = None  # the visitor's own rows, which stay even if the list of data sets loses them
    status: RunStatus = "stopped"
    reason: Reason = ""
    history: Annotated[History, AfterValidator(_of_one_task)] = field(default_factory=History)
    step_weights: Annotated[dict[StepNumber, Attachment], Field(max_length=100)] = field(default_factory=dict)
    checkpoint: Attachment | None = None  # of the latest check; a run that has reached its end needs none
    result: Attachment | None = None  # the best weights at the latest stop, with their card
    awaits_room: bool = False  # whether the result has yet to be added to the visitor's methods
    untrained_id: OwnMethodId | None = None
    trained_id: OwnMethodId | None = None


@dataclass
class TrainPart:
    """The set-up on Train, and the latest runs."""

    choice: OfferedChoice = field(default_factory=TrainingChoice)
    data: dict[DataShape, DataName] = field(default_factory=dict)  # the choice for each shape of data
    watched: dict[DataName, Annotated[str, Field(max_length=LONGEST_WATCHED_TEXT)]] = field(default_factory=dict)
    # Undo and a second tab can add to a list that is already full, so this bound is wider than `MOST_RUNS`.
    runs: Annotated[dict[RunId, TrainingRun], Field(max_length=10 * MOST_RUNS)] = field(default_factory=dict)
    runs_started: RunNumber = 0
    shown_step: StepNumber = LAST_STEP  # the pictures show the last recorded step that is not after this one
    followed: Annotated[int, Field(ge=0, lt=100)] = 0  # the index of the watched sentence whose history is drawn
    picks: Picks = field(default_factory=dict)
    tuning: TuningPart = field(default_factory=TuningPart)

    @property
    def running(self) -> str | None:
        """The id of the run that is training or waiting for its turn, as far as this workspace knows."""
        runs: dict[str, TrainingRun | TuningRun] = {**self.runs, **self.tuning.runs}
        return next((run_id for run_id, run in runs.items() if run.status == "running"), None)

    @property
    def shows_tuning(self) -> bool:
        """Whether the page shows fine-tuning. While a run is going, it shows that run's kind."""
        return self.running in self.tuning.runs if self.running else self.tuning.is_open

    def find(self, run_id: str) -> TrainingRun | TuningRun | None:
        return self.runs.get(run_id) or self.tuning.runs.get(run_id)

    def put(self, run_id: str, run: TrainingRun | TuningRun) -> None:
        if isinstance(run, TuningRun):
            self.tuning.runs[run_id] = run
        else:
            self.runs[run_id] = run
