"""Reads a table for a command. It reports every guess, and a doubt or an error names the flag that would fix it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sentemb_core.errors import SentembError, user_error
from sentemb_core.files.hub import hub_datasets
from sentemb_core.files.source import IN_MEMORY, InputFile, Limits
from sentemb_core.files.tables.collection import Collection, DataKind
from sentemb_core.files.tables.layout import ROLES, Choices
from sentemb_core.files.tables.reader import collect, layout_notes
from sentemb_core.files.tables.table import Table
from sentemb_core.messages import Message

Notify = Callable[[Message], None]

_SETTING_FOR_ERROR = {
    "error.encoding": "encoding",
    "error.unknown_encoding": "encoding",
    "error.csv": "separator",
    "error.extra_cells": "separator",
    "error.no_sheet": "sheet",
    "error.no_header_line": "header",
    "error.no_column": "text",
    "error.which_columns": "text",
    "error.no_pairs": "text",
    "error.no_answers": "text",
    "error.list_of_texts": "text",
    "error.not_yes_no": "text",
    "error.no_such_value": "yes",
}
_SETTING_FOR_QUESTION = {"question.which_score": "score", "question.which_yes": "yes"}
_PYTHON_ARGUMENTS = {"--columns": "columns=[…]", "--yes": "yes=…", "--task retrieval": 'task="retrieval"'}


def input_file(path: Path | str, limits: Limits = IN_MEMORY) -> InputFile:
    """Refer to the file at a path, or download the one at an address on the hub."""
    name = path.as_posix() if isinstance(path, Path) else path
    if hub_datasets.is_address(name):
        return hub_datasets.fetch(hub_datasets.parse_address(name), limits)
    return InputFile.at(Path(path), limits)


class CommandLineTable(Table):
    """A table from a path or an hf:// address, whose notes are passed to `notify`."""

    def __init__(
        self,
        file: InputFile | Path | str,
        choices: Choices,
        wanted: DataKind | None,
        notify: Notify,
        limits: Limits = IN_MEMORY,
    ) -> None:
        super().__init__(file if isinstance(file, InputFile) else input_file(file, limits), choices, wanted)
        self._notify = notify
        # The flags to suggest for these settings. Any other setting has --columns or a flag of its own name.
        self.flags = {"header": "--header LINE, --no-header", "task": "--task retrieval"}
        self.in_python = False  # whether to name Python's arguments in place of the flags

    def read(self, to_score: bool = False) -> Collection:
        """Read the whole file, and report the guesses and the rows left out. Refuse a doubtful file `to_score`."""
        with self.naming_flags():
            self.detect_layout()
            if to_score:
                self._refuse_question()
                self.choices = replace(self.choices, task=self.layout.task)  # so that the task's limits apply
            reported = self.report_guesses()
            collection = collect(self)
        for note in collection.notes[reported:]:
            self._notify(note)
        return collection

    def report_guesses(self) -> int:
        """Report how the file is read and what is in doubt. Return the number of notes that were not doubts."""
        for note in (notes := layout_notes(self)):
            self._notify(note)
        for setting, doubt in self.layout.doubts.items():
            flag = self._flag(setting)
            self._notify(Message("file.doubt", doubt=doubt, flag=flag) if flag else doubt)
        return len(notes)

    @contextmanager
    def naming_flags(self) -> Iterator[None]:
        """Add to an error raised in the block the flag that would fix it."""
        try:
            yield
        except SentembError as error:
            setting = _SETTING_FOR_ERROR.get(getattr(error.message, "key", ""))
            if setting and (flag := self._flag(setting)):
                raise user_error("with_flag", problem=error.message, flag=flag) from error
            raise

    def _refuse_question(self) -> None:
        if question := self.layout.question:
            setting = _SETTING_FOR_QUESTION.get(question.key)
            tasks = [f'task="{task}"' if self.in_python else f"--task {task}" for task in self.layout.competing]
            flags = self._flag(setting) if setting else " / ".join(tasks)
            raise user_error("open_question", path=self.source.name, question=question, flags=flags)

    def _flag(self, setting: str) -> str | None:
        """Return how the user changes a setting. Python has arguments for the task's settings only."""
        flag = self.flags.get(setting, "--columns" if setting in ROLES else f"--{setting}")
        return _PYTHON_ARGUMENTS.get(flag) if self.in_python else flag
