"""The draft on Build: making its method and its Python code, and replacing it with another design."""

from contextlib import AbstractContextManager, nullcontext

from sentemb_core.catalogue.design import OWN_VECTORS, Design, design_of
from sentemb_core.catalogue.downloads import is_on_disk
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.entry import Entry
from sentemb_core.catalogue.python_code import python_for
from sentemb_core.layers.sources.own_table import OwnTable
from sentemb_core.messages import Message
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.own_entries import entry_of, own_entries
from sentemb_core.workspace.parts.build import BuildPart
from sentemb_core.workspace.parts.methods import free_name
from sentemb_core.workspace.results import ResultCache
from sentemb_core.workspace.user_methods import UserMethod, build_plan_of, from_design, register_user_method
from sentemb_core.workspace.visitor import Visitor
from sentemb_core.workspace.word_vectors import table_of


def make_draft(workspace: Workspace, result_cache: ResultCache, table: OwnTable | None = None) -> UserMethod:
    """Build the draft, or raise `SentembError`. `table` is the workspace's word vectors, if they are loaded already."""
    build, name = workspace.build, Message("build.draft").render(workspace.language)
    design, typed = build.design, workspace.compare.sentences if build.design.fits_typed else ()
    if table is None and build.word_vectors and design.vectors.name == OWN_VECTORS:
        table = table_of(build.word_vectors)
    members = [result_cache.method(entry_of(member, workspace.own_methods)) for member in design.beside]
    method = from_design(design, name, table, typed, members, result_cache.costs)
    return register_user_method(result_cache, method, name, build_plan_of(design, typed, workspace.own_methods))


def python_of(workspace: Workspace, draft: UserMethod) -> str:
    """The Python that builds the same method as the draft."""
    build, own = workspace.build, own_entries(workspace.own_methods)
    beside = [own[name].file_name if name in own else name for name in build.design.beside]
    vector_file = (build.word_vectors.name, build.word_vectors.most_words) if build.word_vectors else None
    return python_for(build.design, build.draft_name.strip() or "built", vector_file, beside, draft.entry.needs_fit)


def starting_point(workspace: Workspace) -> list[Entry]:
    """The method that the design started from, to show next to the draft, unless it would need a download."""
    entry = BY_ID[workspace.build.start]
    return [entry] if is_on_disk(entry) else []


def start_from(visitor: Visitor, method_id: str) -> None:
    """Make a catalogue method's design the draft. The typed name stays."""
    build = visitor.workspace.build
    with _replacing(visitor, has_work=_has_unkept_design(visitor)):
        build.start, build.design = method_id, design_of(BY_ID[method_id])


def edit_a_copy(visitor: Visitor, method_id: str) -> None:
    """Make a kept method's design the draft, with that method's starting point and a name made from its own."""
    build, kept = visitor.workspace.build, visitor.workspace.own_methods
    if not ((method := kept.get(method_id)) and method.plan and (design := method.plan.reopened(kept))):
        return  # another tab has removed it, or one of its members
    names = [other.name for other in kept.values()]
    name = free_name(method.name, names)
    with _replacing(visitor, has_work=_has_unkept_design(visitor) or build.draft_name not in ("", name, *names)):
        build.start = method.start if method.start and method.start in BY_ID else _similar_to(design)
        build.design, build.draft_name = design, name


def _replacing(visitor: Visitor, has_work: bool) -> AbstractContextManager[None]:
    """Offer Undo if the draft has work that is kept nowhere else.

    Undo brings the earlier draft back whole, because a mixture of two designs may not be a valid design.
    """
    return visitor.undoable(Message("build.replaced"), whole=("build",)) if has_work else nullcontext()


def _has_unkept_design(visitor: Visitor) -> bool:
    build, kept = visitor.workspace.build, visitor.workspace.own_methods
    designs = [method.plan.reopened(kept) for method in kept.values() if method.plan]
    return build.design not in (design_of(BY_ID[build.start]), *designs)


def _similar_to(design: Design) -> str:
    """A starting point for a method that does not record its own, as one from an older link does not."""

    def is_similar(other: Design) -> bool:
        return (other.vectors.name, other.pooling.name) == (design.vectors.name, design.pooling.name)

    return next((name for name, entry in BY_ID.items() if is_similar(design_of(entry))), BuildPart().start)
