"""Says in plain words what a link or a file holds. It reads the very document that is sent."""

from collections.abc import Iterable, Iterator
from functools import reduce

from sentemb_core.figures.labels import shorten
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.samples import SAMPLE_NAMES
from sentemb_core.lessons.library import library
from sentemb_core.messages import Message
from sentemb_core.runtime.digest import digest
from sentemb_core.sharing.learnt_text import learnt_text
from sentemb_core.text.tokeniser import words
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.own_entries import entry_of, outside_entry
from sentemb_core.workspace.parts.compare import ComparePart
from sentemb_core.workspace.parts.methods import BuildPlan, OwnMethod
from sentemb_core.workspace.parts.picks import Picks, sentence_key
from sentemb_core.workspace.parts.train import OWN_DATA
from sentemb_core.workspace.snapshots.required_models import folders_of
from sentemb_core.workspace.snapshots.shared_work import SharedWork
from sentemb_core.workspace.training.setup import data_label

UNSEEN = "has.unseen."  # begins the key of each item that the page does not show, which the dialog makes stand out

_LONGEST_QUOTE = 60
_MOST_NAMES = 20


def contents(shared: SharedWork) -> list[Message]:
    """The items of a list."""
    workspace = shared.workspace
    if shared.scope == "workspace":
        return list(_whole(workspace))
    items = [Message("has.page", page=Message(f"page.{workspace.page}"))]
    if shared.holds("compare"):
        items += _sentences(workspace.compare, workspace.explain.picks)
    items += _data(workspace)
    if shared.holds("methods"):
        items += _methods(workspace)
    if shared.holds("build"):
        items += _draft(workspace)
    if shared.holds("train"):
        items += _training(workspace)
    if shared.holds("learn"):
        items += _lesson(workspace)
    return items


def listed(names: Iterable[Message | str]) -> Message | str:
    """One or more names as a list in the reader's language."""
    return reduce(lambda first, second: Message("held.separator", first=first, second=second), names)


def _sentences(shown: ComparePart, picks: Picks) -> Iterator[Message]:
    if shown.sentences:
        name = next((each.name for each in shown.sets.values()), "")
        first = shorten(shown.sentences[0], _LONGEST_QUOTE)
        yield Message("has.set" if name else "has.sentences", name=name, count=len(shown.sentences), first=first)
    if shown.query:
        yield Message("has.query", text=shorten(shown.query, _LONGEST_QUOTE))
    if edit := picks.get(sentence_key("edited", shown.focus_sentence or "")):
        yield Message("has.edit", text=shorten(edit, _LONGEST_QUOTE))


def _data(workspace: Workspace) -> Iterator[Message]:
    for data_set in workspace.data.sets.values():
        yield from _rows(data_sets.collection_of(data_set))
    for name in filter(SAMPLE_NAMES.__contains__, workspace.data.in_use.values()):
        yield Message("has.sample", name=Message(f"intake.sample.{name}"))
    if workspace.corpus.query:
        yield Message("has.query", text=shorten(workspace.corpus.query, _LONGEST_QUOTE))


def _rows(rows: Collection) -> Iterator[Message]:
    if search := rows.search:
        yield Message("has.search", name=rows.name, count=len(search.queries), documents=len(search.documents))
        if search.columns:
            yield Message(f"{UNSEEN}columns", count=len(search.columns), names=listed(search.columns))
    else:
        used = {"texts": not rows.partners, "pairs": rows.partners, "labels": rows.labels, "scores": rows.scores}
        columns = listed(Message(f"has.column.{name}") for name in used if used[name])
        yield Message("has.data", name=rows.name, count=len(rows.texts), columns=columns)
    if rows.open_question:  # it names a column, and may quote some of its cells
        yield Message("has.question", question=rows.open_question)


def _methods(workspace: Workspace) -> Iterator[Message]:
    entries = [entry_of(key, workspace.own_methods) for key in workspace.methods]
    if entries and workspace.page != "train":  # there they are the run's own, which are listed next
        yield Message("has.methods", names=listed(entry.text("name") for entry in entries))
    yield from _addresses(workspace)
    yield from (Message("searched.shared_prompts", method=e.text("name")) for e in entries if e.id in workspace.prompts)
    for own in workspace.own_methods.values():
        yield Message("has.parts" if own.plan else "has.weights", name=own.name)
        if unseen := sorted((own.plan.all_fitted_on if own.plan else set()) - {*workspace.compare.sentences}):
            first = shorten(unseen[0], _LONGEST_QUOTE)
            yield Message(f"{UNSEEN}fitted", name=own.name, count=len(unseen), first=first)
        if workspace.page != "train":  # there, the data that it learnt from is on the page
            yield from _learnt(own, workspace.compare.sentences)
    recipes = [*(entry.recipe for entry in entries), *(own.recipe for own in workspace.own_methods.values())]
    folders = [*(name for each in recipes for name in folders_of(each)), *folders_of(BuildPlan(workspace.build.design))]
    for folder in dict.fromkeys(folders):
        yield Message(f"{UNSEEN}folder", path=folder)


def _addresses(workspace: Workspace) -> Iterator[Message]:
    for entry in map(outside_entry, workspace.methods):
        if entry and entry.endpoint:
            yield Message("outside.shared_address", name=entry.name, url=entry.endpoint.url)


def _learnt(own: OwnMethod, shown: Iterable[str]) -> Iterator[Message]:
    """The text in a method's file, apart from the words that are in the box too."""
    phrases, data_names = learnt_text(own)
    on_screen = {word for sentence in shown for word in words(sentence)} if phrases else set()
    if unseen := [phrase for phrase in phrases if not on_screen.issuperset(phrase.split())]:
        longest = shorten(max(sorted(unseen), key=len), _LONGEST_QUOTE)
        yield Message(f"{UNSEEN}learnt", name=own.name, count=len(unseen), longest=longest)
    if data_names:
        names = listed(shorten(name, _LONGEST_QUOTE) for name in data_names[:_MOST_NAMES])
        yield Message(f"{UNSEEN}trained_on", name=own.name, names=names)


def _draft(workspace: Workspace) -> Iterator[Message]:
    name = workspace.build.draft_name.strip()
    yield Message("has.named_draft" if name else "has.draft", name=name)
    if vectors := workspace.build.word_vectors:
        yield Message("has.vectors", name=vectors.name)


def _training(workspace: Workspace) -> Iterator[Message]:
    if workspace.train.shows_tuning:
        original = entry_of(workspace.train.tuning.choice.method, workspace.own_methods)
        yield Message("tuning.shared_set_up", name=original.text("name"))
        return
    yield Message("has.setup")
    for name in set(workspace.train.data.values()) - {OWN_DATA}:
        yield Message("has.sample", name=data_label(name))
    if workspace.train.runs:
        yield Message("has.run")
    for text in workspace.train.watched.values():
        yield Message("has.watched", first=shorten(text.strip().partition("\n")[0], _LONGEST_QUOTE))


def _lesson(workspace: Workspace) -> Iterator[Message]:
    learn = workspace.learn
    file = library().lessons.get(learn.lesson or "")
    yield Message("has.lesson", title=file.version_for(workspace.language).title) if file else Message("has.overview")
    for progress in learn.progress.values():
        if progress.guess_text:
            yield Message("has.prediction", text=shorten(progress.guess_text, 2 * _LONGEST_QUOTE))
        yield from _sentences(progress.compare, learn.picks.get(learn.lesson or "", {}))


def _whole(workspace: Workspace) -> Iterator[Message]:
    lessons = workspace.learn.progress.values()
    names: dict[str, list[Message | str]] = {
        "sets": [each.name or Message("sidebar.own_sentences") for each in workspace.compare.sets.values()],
        "data": [each.name for each in workspace.data.sets.values()],
        "methods": [each.name for each in workspace.own_methods.values()],
    }
    for kind, found in names.items():
        if found:
            first = found if len(found) <= _MOST_NAMES else [*found[:_MOST_NAMES], "…"]
            yield Message(f"has.all.{kind}", count=len(found), names=listed(first))
    if worked := sum(bool(each.guess_text) or each.version != digest([each.compare.text]) for each in lessons):
        yield Message("has.all.lessons", count=worked)
    yield from _addresses(workspace)
    yield Message("has.all.rest")
    yield Message(f"{UNSEEN}whole")
