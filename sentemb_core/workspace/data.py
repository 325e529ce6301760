"""A visitor's work as plain data, with one part for each page.

Nothing here is a model, a job or a widget: those belong to `Visitor`. This module imports no torch, because the server
needs it before its first page is drawn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Literal, get_args

from sentemb_core.catalogue.entry import HUB_PREFIX
from sentemb_core.catalogue.presets import DEFAULT_METHODS
from sentemb_core.files.tables.samples import SAMPLE_NAMES
from sentemb_core.runtime.method_ids import API_PREFIX
from sentemb_core.workspace.parts.build import BuildPart
from sentemb_core.workspace.parts.classwork import ClassPart
from sentemb_core.workspace.parts.compare import ComparePart
from sentemb_core.workspace.parts.corpus import CorpusPart
from sentemb_core.workspace.parts.data_sets import DataPart
from sentemb_core.workspace.parts.evaluate import EvaluatePart
from sentemb_core.workspace.parts.explain import ExplainPart
from sentemb_core.workspace.parts.learn import LearnPart
from sentemb_core.workspace.parts.methods import LONGEST_NAME, OWN_PREFIX, EditedPrompts, OwnMethods
from sentemb_core.workspace.parts.train import TrainPart
from sentemb_core.workspace.parts.waiting import WaitingPart

PageName = Literal["compare", "explain", "build", "corpus", "evaluate", "train", "learn"]
PAGES: tuple[str, ...] = get_args(PageName)
_MOST_NAMED = 8


@dataclass
class Workspace:
    """What a visitor has typed and chosen. The fields before `compare` are shared by several pages."""

    language: str = "en"
    page: str = PAGES[0]
    methods: list[str] = field(default_factory=lambda: list(DEFAULT_METHODS))  # ids, in the order of their columns
    named_methods: list[str] = field(default_factory=list)  # hub and served models that had a column, the latest first
    own_methods: OwnMethods = field(default_factory=dict)  # those that the visitor built, trained or uploaded
    prompts: EditedPrompts = field(default_factory=dict)  # for searching on Corpus and Evaluate
    waiting: WaitingPart = field(default_factory=WaitingPart)  # methods from a link or a file that need consent
    data: DataPart = field(default_factory=DataPart)  # for Corpus, Evaluate and Train
    compare: ComparePart = field(default_factory=ComparePart)
    explain: ExplainPart = field(default_factory=ExplainPart)
    build: BuildPart = field(default_factory=BuildPart)
    corpus: CorpusPart = field(default_factory=CorpusPart)
    evaluate: EvaluatePart = field(default_factory=EvaluatePart)
    train: TrainPart = field(default_factory=TrainPart)
    learn: LearnPart = field(default_factory=LearnPart)
    classwork: ClassPart = field(default_factory=ClassPart)

    def set_methods(self, method_ids: Sequence[str]) -> None:
        """Give these methods the columns. A model that was named by hand stays in the picker when it loses its own."""
        named = [name for name in self.methods if name.startswith((HUB_PREFIX, API_PREFIX)) and name not in method_ids]
        self.named_methods = list(dict.fromkeys([*named, *self.named_methods]))[:_MOST_NAMED]
        self.methods = list(method_ids)

    def repair(self) -> None:
        """Drop references to items that are gone, and number names that occur twice.

        Both can be left by Undo, by joining two tabs' changes, and by a saved item that could not be loaded.
        """

        def exists(method_id: str) -> bool:
            return method_id in self.own_methods or not method_id.startswith(OWN_PREFIX)

        self.methods = list(filter(exists, self.methods))
        self.prompts = {method_id: edits for method_id, edits in self.prompts.items() if exists(method_id)}
        self.build.design = replace(self.build.design, beside=tuple(filter(exists, self.build.design.beside)))
        data, known = self.data, {None, *self.data.sets, *SAMPLE_NAMES}
        data.in_use = {slot: data_id for slot, data_id in data.in_use.items() if data_id in known}
        data.picks = {data_id: picks for data_id, picks in data.picks.items() if data_id in known}
        data.refused = {slot: refused for slot, refused in data.refused.items() if refused.corrects in known}
        for items in (self.own_methods, data.sets, self.compare.sets):
            _number_repeated_names(items)


def _number_repeated_names(items: dict[str, Any]) -> None:
    names, seen = {item.name for item in items.values()}, set()
    for key, item in items.items():
        if item.name and item.name in seen:
            numbered = (f"{item.name[: LONGEST_NAME - 5]} {number}" for number in count(2))
            items[key] = replace(item, name=next(name for name in numbered if name not in names))
            names.add(items[key].name)
        seen.add(item.name)
