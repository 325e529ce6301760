"""`sentemb report`: a handout as one HTML file, from sentences, a link or a workspace file."""

import argparse
from contextlib import closing, nullcontext
from pathlib import Path, PureWindowsPath
from secrets import token_hex

from sentemb_core.analysis.maps.umap_service import UmapService
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.entry import HUB_PREFIX
from sentemb_core.catalogue.presets import MAX_METHODS
from sentemb_core.cli.console import METHOD_HELP, add_device_argument, number, print_note, require_folders
from sentemb_core.cli.loading import load_named
from sentemb_core.cli.reading import FILE_HELP, add_reading_flags, read_file
from sentemb_core.errors import SentembError, user_error
from sentemb_core.files.atomic import write_atomically
from sentemb_core.messages import LANGUAGES, Message
from sentemb_core.models.method import Method
from sentemb_core.runtime.method_ids import VECTORS_PREFIX
from sentemb_core.sharing.handouts.choosing import handout_of
from sentemb_core.sharing.handouts.document import make_file
from sentemb_core.sharing.handouts.work import HandoutWork
from sentemb_core.text.lines import MAX_CHARACTERS, MAX_SENTENCES
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.method_files import own_method
from sentemb_core.workspace.own_entries import OutsideEntry, entry_of, outside_entry
from sentemb_core.workspace.parts.compare import ComparePart
from sentemb_core.workspace.parts.methods import OWN_PREFIX, free_name
from sentemb_core.workspace.results import ResultCache
from sentemb_core.workspace.snapshots import MOST_FILE_MB, formats
from sentemb_core.workspace.snapshots.capture import PAGE_PARTS
from sentemb_core.workspace.snapshots.opening import as_workspace
from sentemb_core.workspace.snapshots.shared_work import SharedWork
from sentemb_core.workspace.snapshots.waiting import DRAFT, held_back
from sentemb_core.workspace.visitor import Visitor

_OWN_METHODS = ("build", "train", "learn")  # the pages whose handouts do not show the chosen methods


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about_file = f"a link, a workspace file, or sentences ({FILE_HELP}); default: the app's first example"
    parser.add_argument("file", nargs="?", metavar="FILE", help=about_file)
    about_method = f"{METHOD_HELP}; default: the workspace's, or the app's"
    parser.add_argument("--method", nargs="+", action="extend", metavar="ID", help=about_method)
    parser.add_argument("--focus", type=number(int, 1, MAX_SENTENCES), metavar="N", help="a sentence's number, from 1")
    parser.add_argument("--language", choices=LANGUAGES, default="en", help="of the handout's own text; default: en")
    parser.add_argument("--umap", action="store_true", help="maps by UMAP, not PCA; its first use takes minutes")
    about_models = "use the models that a workspace names, downloading them if need be"
    parser.add_argument("--allow-models", action="store_true", help=about_models)
    parser.add_argument("--column", metavar="NAME", help="a heading, or a number from 1")
    parser.add_argument("--out", required=True, type=Path, help="an .html file")
    add_reading_flags(parser)
    add_device_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    out, result_cache = arguments.out, ResultCache(arguments.device)
    if out.suffix.lower() not in (".html", ".htm"):
        raise user_error("out_html")
    require_folders(out)
    shared = _read_shared(arguments.file) if arguments.file else None
    workspace = _open(arguments, shared, result_cache) if shared else _of_sentences(arguments)
    visitor, page = Visitor(workspace), Message(f"page.{workspace.page}")
    shows_sentences, has_columns = "compare" in PAGE_PARTS[workspace.page], workspace.page not in _OWN_METHODS
    if arguments.method and not has_columns:
        raise user_error("report_no_methods", page=page)
    if arguments.focus and not shows_sentences:
        raise user_error("report_no_focus", page=page)
    if shows_sentences:
        _check_sentences(arguments, workspace)
    named = _choose_methods(arguments, workspace) if has_columns else {}
    for method_id, method in named.items():
        result_cache.register(entry_of(method_id, {}), method)
    result_cache.loaded.keep_together(visitor.entries())
    for entry in visitor.entries() if has_columns and shows_sentences else ():
        result_cache.results_for(entry, workspace.compare.sentences)  # a failure ends the command, unlike on a page
    with closing(UmapService()) if arguments.umap else nullcontext() as umap:
        made = make_file(handout_of(visitor), HandoutWork(result_cache, umap), arguments.language)
    write_atomically(out, made.content)
    for note in (*made.warnings, *made.notes):
        print_note(note)
    counts = {"sentences": len(workspace.compare.sentences), "methods": len(workspace.methods)}
    key = "handout.wrote" if workspace.page == "compare" else "handout.wrote_page"
    print_note(Message(key, path=out, page=page, **counts))


def _read_shared(source: str) -> SharedWork | None:
    """The work in a link or a workspace file, or None if the source is a file of sentences."""
    if _is_link(source):
        return formats.read_link(formats.payload_of(source))
    if not formats.is_workspace_file(Path(source)):
        return None
    try:
        with open(source, "rb") as file:
            return formats.read_file(file.read(MOST_FILE_MB * 10**6 + 1), source)
    except OSError as error:
        raise user_error("read", path=source, reason=error.strerror) from error


def _is_link(source: str) -> bool:
    return source.startswith(("http://", "https://"))


def _open(arguments: argparse.Namespace, shared: SharedWork, result_cache: ResultCache) -> Workspace:
    """Name each method that is left out for want of its model."""
    workspace = as_workspace(shared, result_cache, arguments.allow_models, language=arguments.language)
    if shared.format_version == 1:  # it has Compare's sentences, whichever page it was made on
        workspace.page = "compare"
    for held in held_back(workspace):
        note = Message("handout.left_out", name=held.name, model=held.models[0].name[:200])
        if held.id != DRAFT:
            print_note(note)
        elif workspace.page == "build":
            raise SentembError(note)
    return workspace


def _of_sentences(arguments: argparse.Namespace) -> Workspace:
    if not arguments.file:
        return Workspace(compare=ComparePart(chosen=f"paraphrase.{arguments.language}"))
    found = read_file(arguments, Path(arguments.file), [arguments.column] if arguments.column else None, "sentences")
    return Workspace(compare=ComparePart.of(found.sentences))


def _check_sentences(arguments: argparse.Namespace, workspace: Workspace) -> None:
    """Refuse a text that cannot be compared, and move the focus if that was asked for."""
    source = formats.THE_LINK if _is_link(arguments.file or "") else arguments.file
    shown, count = workspace.compare, len(workspace.compare.sentences)
    if not shown.text.strip():
        raise user_error("no_sentences", path=source)
    if not count:  # a text that is past the limits has no sentences
        raise user_error("work_text", source=source, sentences=MAX_SENTENCES, characters=MAX_CHARACTERS)
    if (arguments.focus or 1) > count:
        raise user_error("report_focus", count=count)
    if arguments.focus:
        shown.move_focus(arguments.focus - 1)


def _choose_methods(arguments: argparse.Namespace, workspace: Workspace) -> dict[str, Method]:
    """Set the workspace's columns. Returns the served models and functions among them, by id.

    Those are used only if `--method` names them. A link or a file must not be able to send texts or run code.
    """
    names = list(dict.fromkeys(arguments.method or workspace.methods))
    for name in [] if arguments.method else names.copy():
        if isinstance(entry_of(name, {}), OutsideEntry):
            names.remove(name)
            print_note(Message("outside.left_out_of_report", method=name))
    if not 1 <= len(names) <= MAX_METHODS:
        raise user_error("report_methods", most=MAX_METHODS)
    named: dict[str, Method] = {}
    workspace.methods = list(dict.fromkeys(_method_id(name, workspace, arguments.device, named) for name in names))
    return named


def _method_id(name: str, workspace: Workspace, device: str, named: dict[str, Method]) -> str:
    """The name is an id, or that of one of the workspace's own methods, or the path of a saved method to add."""
    if name in BY_ID or name.startswith(HUB_PREFIX):
        return name
    for method_id, own in workspace.own_methods.items():
        if name in (method_id, own.name):
            return method_id
    method = load_named(name, device, workspace.compare.sentences)
    if method.id == HUB_PREFIX + name:  # a model's own folder
        return method.id
    if method.recipe.is_black_box and outside_entry(method.id):
        named[method.id] = method
        return method.id
    taken, method_id = {own.name for own in workspace.own_methods.values()}, OWN_PREFIX + token_hex(16)
    shown = PureWindowsPath(name).stem if name.startswith(VECTORS_PREFIX) else method.id
    workspace.own_methods[method_id] = own_method(method, free_name(shown.removeprefix(VECTORS_PREFIX), taken))
    return method_id
