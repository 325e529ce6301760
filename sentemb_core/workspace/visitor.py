"""One visitor to the app: their workspace, and the objects in memory that go with it."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from sentemb_core.catalogue.entry import Entry
from sentemb_core.catalogue.presets import MAX_METHODS
from sentemb_core.errors import user_error
from sentemb_core.files.tables.collection import Collection
from sentemb_core.messages import Message
from sentemb_core.text.lines import MAX_CHARACTERS
from sentemb_core.text.prompts import PromptEdits, checked_prompt
from sentemb_core.workspace.connections import Connections
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.documents import to_document
from sentemb_core.workspace.own_entries import OutsideEntry, OwnEntry, entry_of, own_entries
from sentemb_core.workspace.parts.corpus import LONGEST_KEPT_QUERY
from sentemb_core.workspace.parts.explain import ExplainedSearch
from sentemb_core.workspace.parts.methods import MOST_BUILT, OWN_PREFIX, OwnMethod, PromptRole, free_name
from sentemb_core.workspace.undo import UndoStep, take_back

PageState = TypeVar("PageState")

_MOST_UNDONE = 10


@dataclass
class Visitor:
    """A workspace, with what lasts only while the server runs: jobs, open dialogs and the steps of Undo."""

    workspace: Workspace
    going_to: str | None = None  # a widget's callback cannot change the page, so it asks the next run to
    owner: str = ""  # whose work this is in the store; it is empty on a private server, which has one user
    save: Callable[[], None] = lambda: None  # saves the workspace now; a background job may call it too
    sync: Callable[[], None] = lambda: None  # also takes in what other tabs have saved; only a page may call it
    sync_methods: Callable[[], None] = lambda: None  # takes in only their methods; a background job may call it
    undo_steps: list[UndoStep] = field(default_factory=list)
    losses: list[Message] = field(default_factory=list)  # what could not be brought back, and why
    _states: dict[type, Any] = field(default_factory=dict)

    def state_of(self, kind: type[PageState]) -> PageState:
        """The visitor's one object of this class, made on first use.

        It is for what is not worth storing, such as running jobs or an open dialog. Choices go in the workspace.
        """
        if kind not in self._states:
            self._states[kind] = kind()
        found: PageState = self._states[kind]
        return found

    def close(self) -> None:
        """Let go of the objects from `state_of`. One that has jobs to stop does so in a `close` method of its own."""
        states, self._states = self._states, {}
        for state in states.values():
            if close := getattr(state, "close", None):
                close()

    @contextmanager
    def undoable(self, description: Message, whole: tuple[str, ...] = ()) -> Iterator[None]:
        """Offer Undo for whatever the block changes in the workspace.

        `whole` names any parts in which later changes build on this one. Undo takes those changes back as well.
        """
        before = to_document(self.workspace)
        yield
        if (after := to_document(self.workspace)) != before:
            self.undo_steps = [*self.undo_steps, UndoStep(description, before, after, whole)][-_MOST_UNDONE:]

    def undo(self) -> list[Message]:
        """Take back the last undoable change, and return what to tell the visitor. A double click finds no change."""
        if not self.undo_steps:
            return []
        undone = take_back(self.workspace, self.undo_steps.pop())
        if undone.way_back:
            self.undo_steps.append(undone.way_back)
        return undone.notices

    @property
    def user_methods(self) -> dict[str, OwnEntry]:
        """The entries of the methods that the visitor has built, trained or uploaded, by id."""
        return own_entries(self.workspace.own_methods)

    @property
    def connections(self) -> Connections:
        """The visitor's keys for served models, and what they have agreed to send."""
        connections = self.state_of(Connections)
        connections.owner = self.owner
        return connections

    def entry(self, method_id: str) -> Entry:
        """The method's entry, with any prompts that the visitor has typed for it."""
        entry, edits = entry_of(method_id, self.workspace.own_methods), self.workspace.prompts.get(method_id)
        if isinstance(entry, OutsideEntry) and entry.endpoint:
            entry = replace(entry, connection=self.connections.to(entry.endpoint))
        return replace(entry, prompts=PromptEdits(edits.get("query"), edits.get("document"))) if edits else entry

    def edit_prompt(self, method_id: str, role: PromptRole, prompt: str | None) -> None:
        """Give a method another prompt, or with None its own again."""
        edits = {other: text for other, text in self.workspace.prompts.get(method_id, {}).items() if other != role}
        edits |= {} if prompt is None else {role: checked_prompt(prompt)}
        self.workspace.prompts = {
            key: each for key, each in (self.workspace.prompts | {method_id: edits}).items() if each
        }

    def entries(self) -> list[Entry]:
        """The entries of the chosen methods."""
        return [self.entry(method_id) for method_id in self.workspace.methods]

    def keep_method(self, method: OwnMethod) -> str:
        """Return the id of the same method if the visitor has it, under whatever name. Otherwise add it."""
        same = (method_id for method_id, other in self.workspace.own_methods.items() if other.is_same_as(method))
        return next(same, None) or self.add_method(method)

    def add_method(self, method: OwnMethod, method_id: str | None = None) -> str:
        """Offer a method in the picker, under a name that is free. Returns its id, which by default is a new one."""
        kept, method_id = self.workspace.own_methods, method_id or OWN_PREFIX + uuid.uuid4().hex
        if len(kept) >= MOST_BUILT:
            raise user_error("too_many_built", most=MOST_BUILT)
        name = free_name(method.name, [other.name for other in kept.values()])
        self.workspace.own_methods = kept | {method_id: replace(method, name=name)}
        return method_id

    def choose_method(self, method_id: str) -> bool:
        """Give a method a column if there is room. Returns whether it has one."""
        if method_id not in self.workspace.methods and len(self.workspace.methods) < MAX_METHODS:
            self.workspace.methods = [*self.workspace.methods, method_id]
        return method_id in self.workspace.methods

    def remove_method(self, method_id: str) -> None:
        """Remove one of the visitor's own methods, also from the chosen methods and from the design on Build."""
        workspace, design = self.workspace, self.workspace.build.design
        workspace.own_methods = {key: other for key, other in workspace.own_methods.items() if key != method_id}
        workspace.methods = [other for other in workspace.methods if other != method_id]
        workspace.prompts = {key: edits for key, edits in workspace.prompts.items() if key != method_id}
        workspace.build.design = replace(design, beside=tuple(other for other in design.beside if other != method_id))

    def open_in_compare(self, text: str) -> None:
        """Go to Compare with these sentences. The visitor's own text is kept."""
        name = Message("sets.sent", page=Message(f"page.{self.workspace.page}")).render(self.workspace.language)
        self.workspace.compare.show_sent(text, name)
        self.workspace.explain.search, self.going_to = None, "compare"

    def open_in_explain(self, sentences: Sequence[str]) -> None:
        """Go to Explain with the first two of these sentences as its pair. The visitor's own text is kept."""
        self.open_in_compare("\n".join(" ".join(sentence.split())[:MAX_CHARACTERS] for sentence in sentences))
        self.workspace.explain.question, self.going_to = "pair", "explain"

    def explain_search(self, collection: Collection, query: str, rows: Sequence[int], in_corpus: bool = False) -> None:
        """Go to Explain with a query and one or two of the collection's documents, to be scored as a search does."""
        search = ExplainedSearch(collection.key, query[:LONGEST_KEPT_QUERY], tuple(map(int, rows)), in_corpus)
        documents = search.searched_in(collection)
        if max(search.rows) < len(documents):  # otherwise the click was on the results of other data
            self.open_in_explain([query, *(documents[row] for row in search.rows)])
            self.workspace.explain.search = search
