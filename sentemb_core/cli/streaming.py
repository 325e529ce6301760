"""Reads files of sentences for `sentemb embed` one row at a time, so that they may be larger than memory."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tqdm import tqdm

from sentemb_core.analysis.encoding import StepSize
from sentemb_core.cli.console import print_note
from sentemb_core.cli.reading import choices_of
from sentemb_core.errors import user_error
from sentemb_core.files.source import MAX_MB, STREAMED
from sentemb_core.files.tables.command_line import CommandLineTable, Notify
from sentemb_core.files.tables.layout import Choices, Role
from sentemb_core.files.tables.reader import Record, records
from sentemb_core.files.tables.table import Table
from sentemb_core.messages import Message
from sentemb_core.models.method import Method

WITH_TEXT = (".parquet", ".tsv")  # the formats that hold each sentence and its label too
FIXED_STEP = StepSize(2048, 500_000)  # not timed, so that every run writes the very same file
_SERVED_STEP = StepSize(128, 500_000)  # a few requests, so that the bar moves
_LONGEST_TEXT = 1_000_000  # characters


@dataclass(frozen=True)
class SentenceFiles:
    """How the command's flags say that files are read."""

    choices: Choices
    label_column: str | None
    guesses_label: bool

    @classmethod
    def of(cls, arguments: argparse.Namespace) -> Self:
        named: dict[Role, str] = {"text": arguments.column, "label": arguments.label_column}
        choices = choices_of(arguments).with_columns({role: name for role, name in named.items() if name})
        return cls(choices, arguments.label_column, arguments.out.suffix.lower() in WITH_TEXT or bool(arguments.map))

    def survey(self, path: Path) -> tuple[Table, int, int]:
        """Open a file, and count its rows and characters. A fault in its last line is so found before the slow part."""
        table, rows, characters, notes = self._open(path, print_note), 0, 0, list[Message]()
        with table.naming_flags():
            for record in tqdm(records(table, notes), "Reading", unit=" rows", disable=None, leave=False):
                if (count := len(record.text)) > _LONGEST_TEXT:
                    name = table.source.name
                    raise user_error("text_too_long", path=name, line=record.line, count=count, limit=_LONGEST_TEXT)
                rows, characters = rows + 1, characters + count
        for note in notes:
            print_note(note)
        return table, rows, characters

    def records(self, path: Path) -> Iterator[Record]:
        """Read a file again, without repeating what `survey` has said about it."""
        return records(self._open(path, lambda _: None), [])

    def _open(self, path: Path, notify: Notify) -> CommandLineTable:
        table = CommandLineTable(path, self.choices, "sentences", notify, STREAMED)
        table.flags |= {"text": "--column", "label": "--label-column"}
        with table.naming_flags():
            table.detect_layout()
            if self.guesses_label:
                table.guess_label()
            elif not self.label_column:
                table.layout.drop("label")
            table.report_guesses()
        return table


def step_for(method: Method) -> StepSize:
    return _SERVED_STEP if method.recipe.is_served else FIXED_STEP


def check_fit(method: Method, name: str, characters: int) -> None:
    """Only plain counts are fitted without holding all the text in memory."""
    if (not method.recipe.counts_words or method.recipe.adjustments) and characters > MAX_MB * 1_000_000:
        raise user_error("too_large_to_fit", method=method.id, path=name, limit=MAX_MB)
