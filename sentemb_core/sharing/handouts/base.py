"""What the handouts of all pages have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import PureWindowsPath

from sentemb_core.analysis.encoding import EncodedSentences
from sentemb_core.catalogue.entry import Entry
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.samples import SAMPLE_NAMES
from sentemb_core.messages import Message
from sentemb_core.panels.surface import columns_for
from sentemb_core.sharing.handouts.surface import HandoutSurface
from sentemb_core.sharing.handouts.work import Failures, HandoutWork
from sentemb_core.workspace.snapshots.required_models import required_models

LARGE_ABOVE_SENTENCES = 1500

MethodNotices = tuple[Sequence[Message], Sequence[Message]]  # a method's warnings and its notes


class Handout(ABC):
    """What one page shows at one moment. Nothing is computed until it is drawn."""

    page: str

    @property
    def is_large(self) -> bool:
        """Whether drawing it may take so long that it must wait in the server's queue."""
        return False

    @abstractmethod
    def contents(self) -> list[Message]:
        """What it will include, as the items of a list."""

    @abstractmethod
    def draw(self, surface: HandoutSurface, work: HandoutWork) -> None:
        """Draw it all, beginning with its title."""

    def paths(self) -> Iterable[str]:
        """The paths on this computer that its texts may hold. Only their last part is written."""
        return ()


def model_folders(entries: Iterable[Entry]) -> list[str]:
    return [model.name for entry in entries for model in required_models(entry.recipe) if model.is_a_folder()]


def file_paths(*names: str) -> list[str]:
    """Those names of data that are paths. Others may hold a slash too, such as that of a data set on a hub."""
    return [name for name in names if PureWindowsPath(name).root or name.startswith(("~", "."))]


def data_name(collection: Collection) -> Message:
    if collection.model_labelled and collection.name in SAMPLE_NAMES:
        return Message(f"intake.sample.{collection.name}")
    return Message("handout.text", text=collection.name)


def draw_data(surface: HandoutSurface, collection: Collection) -> None:
    """Say what the data is, and which rows of its file were left out or cut short."""
    with surface.section("data"):
        surface.title("handout.data")
        surface.write(data_name(collection), "label")
        surface.write(collection.describe_size(), "pair")
        if collection.model_labelled:
            surface.write(surface.say("intake.model_labelled_about"), "small")
        for note in collection.notes:
            if "count" in note.values:  # the other notes are guesses about the file's format
                surface.write(note, "warning")


def draw_methods(
    surface: HandoutSurface, entries: Sequence[Entry], notices: Mapping[str, MethodNotices], failures: Failures
) -> None:
    """The head of each method's column, with its formula written out. One that lacks `notices` has no results."""
    by_id = {entry.id: entry for entry in entries}
    with surface.section("methods"):
        surface.title("handout.methods")
        for entry in map(by_id.__getitem__, surface.columns(list(by_id), columns_for(len(entries)))):
            surface.write(entry.text("name"), "name")
            surface.write(entry.text("about"), "small")
            surface.formula(entry.formula)
            surface.write(entry.symbols, "small")
            if entry.paper:
                surface.write(entry.paper, "small")
            if entry.id in failures:
                surface.fails(entry.text("name"), failures[entry.id])
            elif entry.id not in notices:
                surface.lacks(Message("handout.lacks.method", method=entry.text("name")))
            warnings, notes = notices.get(entry.id, ((), ()))
            for warning in warnings:
                surface.write_notice(entry.text("name"), warning, "warning")
            for note in notes:
                surface.write_notice(entry.text("name"), note, "note")


def notices_of(ready: Mapping[str, EncodedSentences]) -> dict[str, MethodNotices]:
    return {method: (encoded.warnings, encoded.method.notes) for method, encoded in ready.items()}


def draw_facts(surface: HandoutSurface, facts: Iterable[tuple[str, str]]) -> None:
    """A table of plain texts, with a name and a value in each row."""
    rows = "".join(f"<tr><th>{escape(name)}</th><td>{escape(value)}</td></tr>" for name, value in facts)
    surface.html(f'<table class="facts">{rows}</table>')
