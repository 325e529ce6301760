"""What a workspace holds of the user's data sets. `workspace/data_sets.py` adds, changes and reads them."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from sentemb_core.corpus.sample_sizes import SIZES
from sentemb_core.files.source import MOST_ROWS, ON_A_PAGE
from sentemb_core.files.tables.collection import DataKind
from sentemb_core.files.tables.layout import Choices, offered_on_a_page
from sentemb_core.runtime.precision import Precision
from sentemb_core.workspace.attachments import Attachment

MOST_DATA_SETS = 20
LONGEST_DATA_NAME = 120
LONGEST_FILE_NAME = 1000  # also of a path, and of an address on the hub
MOST_PASTED = 2_000_000  # characters
MOST_FILES_LISTED = 2000

_MOST_STORED = 5 * MOST_DATA_SETS  # Undo, or two tabs that each add one, may pass the limit on adding

# A slot is a place that uses one data set. Corpus and Evaluate share "main", and Train has one for each shape of data,
# and one for fine-tuning.
Slot = Literal["main", "train-labelled", "train-pairs", "train-labelled-pairs", "train-passages", "tuning"]
MAIN: Slot = "main"
TUNING: Slot = "tuning"

DataId = Annotated[str, Field(pattern=r"^[0-9a-z-]{1,40}$")]  # a data set's id, or a bundled sample's name
FileName = Annotated[str, Field(max_length=LONGEST_FILE_NAME)]
Count = Annotated[int, Field(ge=0, lt=2**63)]
_Label = Annotated[str, Field(max_length=ON_A_PAGE.characters)]
RowNumber = Annotated[int, Field(ge=0, lt=2 * MOST_ROWS)]  # a row of pairs has two sentences


@dataclass(frozen=True)
class OriginalFile:
    """A file as it arrived, with how it is to be read. It may have columns that are not in use, so it is not shared."""

    name: FileName
    content: Attachment
    choices: Annotated[Choices, AfterValidator(offered_on_a_page)] = field(default_factory=Choices)
    wanted: DataKind | None = None  # the kind of data that was asked for, which guides the guesses


@dataclass(frozen=True)
class DataSet:
    """Some of the user's own data."""

    name: Annotated[str, Field(min_length=1, max_length=LONGEST_DATA_NAME)]
    rows: Attachment  # as `files/tables/stored_rows.py` writes them
    kind: DataKind
    original: OriginalFile | None = None  # pasted prose has none, nor has data that somebody shared
    doubts: Count = 0  # how many of the guesses about the file were uncertain
    blank_lines: Count = 0  # how many were skipped in a plain list of sentences
    documents: OriginalFile | None = None  # a second file, whose documents are in `rows` whenever those are a search


@dataclass(frozen=True)
class RefusedFile:
    """A file that could not be read, which other choices may mend."""

    file: OriginalFile
    corrects: DataId | None = None  # the data set that it is another reading of


@dataclass(frozen=True)
class RowPicks:
    """The picks on Corpus and Evaluate that have a meaning in one data set only."""

    focus: RowNumber = 0  # the sentence whose neighbours are listed while there is no query
    selected: Annotated[tuple[RowNumber, ...], Field(max_length=max(SIZES))] = ()  # on the maps
    many_selected: Annotated[str, Field(max_length=400_000)] = ""  # more than `selected` holds; see corpus/masks.py
    confusion: tuple[_Label, _Label] | None = None  # the chosen cell, as its true and its predicted label


@dataclass
class DataSources:
    """What has been typed and chosen in the boxes for pasted prose, a path and a hub data set."""

    prose: Annotated[str, Field(max_length=MOST_PASTED)] = ""
    path: FileName = ""
    repository: FileName = ""
    listed: FileName = ""  # the hub data set to which `hub_files` belong
    hub_files: Annotated[dict[FileName, Count | None], Field(max_length=MOST_FILES_LISTED)] = field(
        default_factory=dict
    )
    hub_file: FileName = ""


@dataclass
class DataPart:
    """The user's data sets, and which of them or of the bundled samples each slot uses."""

    sets: Annotated[dict[DataId, DataSet], Field(max_length=_MOST_STORED)] = field(default_factory=dict)
    in_use: dict[Slot, DataId] = field(default_factory=dict)
    picks: Annotated[dict[DataId, RowPicks], Field(max_length=2 * _MOST_STORED)] = field(default_factory=dict)
    refused: dict[Slot, RefusedFile] = field(default_factory=dict)
    expanded: dict[Slot, bool] = field(default_factory=dict)  # whether the slot's preview is open
    sources: DataSources = field(default_factory=DataSources)
    precision: Precision = "fast"  # in which Corpus and Evaluate encode the data
