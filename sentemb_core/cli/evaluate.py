"""`sentemb evaluate`, which scores methods on a file's ratings, answers or labels, and on the behaviour probes."""

import argparse
import json
from collections.abc import Iterable
from functools import partial

from sentemb_core.cli import evaluate_files, evaluate_text, shrinking
from sentemb_core.cli.bars import ProgressBar
from sentemb_core.cli.console import METHOD_HELP, add_device_argument, add_precision_argument, number, print_note
from sentemb_core.cli.loading import load_named
from sentemb_core.cli.reading import FILE_HELP, add_reading_flags, add_task_flags, read_task_data
from sentemb_core.errors import SentembError, user_error
from sentemb_core.evaluation.metrics import METRICS
from sentemb_core.evaluation.outcome import EvaluationOutcome
from sentemb_core.evaluation.probes import ProbeOutcomes, run_probes
from sentemb_core.evaluation.retrieval.breakdowns import BUILT_IN, groupings
from sentemb_core.evaluation.run import EvaluationRun, load_methods
from sentemb_core.evaluation.tables import probe_records
from sentemb_core.evaluation.task import SAMPLE, EvaluationTask, prepare
from sentemb_core.messages import Message
from sentemb_core.models.fusion import Hybrid
from sentemb_core.models.method import Method


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help=f"{FILE_HELP}; or a BEIR folder or zip")
    about_method = f"{METHOD_HELP}; for retrieval also a hybrid of two, such as hybrid:bm25+sif"
    parser.add_argument("--method", required=True, nargs="+", action="extend", metavar="ID", help=about_method)
    parser.add_argument("--rank-by", choices=list(METRICS), metavar="METRIC", help=f"one of: {', '.join(METRICS)}")
    about_sample = f"of labelled rows, to classify (default: {SAMPLE})"
    parser.add_argument("--sample", type=number(int, 100, 10**9), default=SAMPLE, metavar="ROWS", help=about_sample)
    parser.add_argument("--probes", action="store_true", help="run the behaviour probes, which need no FILE")
    parser.add_argument("--json", dest="as_json", action="store_true", help="print JSON")
    add_task_flags(parser)
    search = parser.add_argument_group("retrieval")
    about_by = f"break the scores down by {', '.join(BUILT_IN)} or a column's heading"
    search.add_argument("--by", nargs="+", action="extend", default=[], metavar="GROUPING", help=about_by)
    for side in ("query", "document"):
        about_prompt = f"what a pretrained model puts in front of each {side} (default: the model's own)"
        search.add_argument(f"--{side}-prompt", metavar="TEXT", help=about_prompt)
    evaluate_files.add_flags(parser)
    add_reading_flags(parser)
    add_device_argument(parser)
    add_precision_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    """Check the arguments before the slow work, and print the results before writing files, which may still fail."""
    evaluate_files.check_paths(arguments)
    wants_probes = arguments.probes or arguments.probes_out
    if arguments.file is None and (not wants_probes or evaluate_files.needs_data(arguments)):
        raise user_error("evaluate_what")
    task, evaluation = (None, None) if arguments.file is None else _set_up(arguments)
    rows = task.collection.texts if task and task.collection.partners is None else None
    prompts = arguments.query_prompt, arguments.document_prompt
    load = partial(load_named, device=arguments.device, texts=rows, precision=arguments.precision)
    methods = load_methods(arguments.method, lambda name: load(name).with_prompts(*prompts))
    _warn_of_unused_prompts(arguments, methods.values())
    if task and task.kind == "retrieval":
        _announce_search(task, methods.values())
    outcome = evaluation.score(methods) if evaluation else None
    probed: dict[str, ProbeOutcomes] = {}
    for name, method in methods.items() if wants_probes else ():
        if isinstance(method, Method):  # a hybrid has no similarity to probe
            try:
                with ProgressBar(name) as progress:
                    probed[name] = run_probes(method, progress)
            except SentembError as error:
                if not outcome and len(methods) == 1:
                    raise
                print_note(Message("evaluate.about_method", method=name, note=error))
    if not outcome and not probed:
        raise user_error("hybrid_task", name=arguments.method[0])
    _print(arguments, outcome, probed)
    evaluate_files.write(arguments, outcome, probed)


def _set_up(arguments: argparse.Namespace) -> tuple[EvaluationTask, EvaluationRun]:
    """Read the file, and refuse any flag that does not suit its task."""
    collection = read_task_data(arguments)
    with ProgressBar() as progress:
        task = prepare(collection, progress, arguments.sample)
    if arguments.confusion and not task.classes:
        raise user_error("evaluate_no_classes")
    for name in ("query_prompt", "document_prompt", "trec_run", "trec_qrels", "breakdown"):
        if getattr(arguments, name) is not None and task.kind != "retrieval":
            raise user_error("search_only", option=evaluate_files.flag(name))
    by = arguments.by or (list(groupings(task.search)) if arguments.breakdown else [])
    evaluation = EvaluationRun(task, arguments.rank_by, by, bool(arguments.shrink), print_note, ProgressBar)
    for note in task.notes:
        print_note(note)
    return task, evaluation


def _members_of(methods: Iterable[Method | Hybrid]) -> list[Method]:
    return [member for each in methods for member in (each.members if isinstance(each, Hybrid) else [each])]


def _announce_search(task: EvaluationTask, methods: Iterable[Method | Hybrid]) -> None:
    """Let a served model say once how many texts it will send, and not for each block of queries."""
    for method in _members_of(methods):
        if method.recipe.is_served:
            method.for_documents().before_encoding(task.sentences, task.search.queries)


def _warn_of_unused_prompts(arguments: argparse.Namespace, methods: Iterable[Method | Hybrid]) -> None:
    is_given = arguments.query_prompt is not None or arguments.document_prompt is not None
    if is_given and all(member.prompts is None for member in _members_of(methods)):
        print_note(Message("search.prompts_unused"))


def _print(arguments: argparse.Namespace, outcome: EvaluationOutcome | None, probed: dict[str, ProbeOutcomes]) -> None:
    with_errors = arguments.errors is True  # the flag was given without a path
    if not arguments.as_json:
        print(evaluate_text.report(outcome, probed, with_errors))
        if outcome and outcome.shrinking:
            print(f"\n{shrinking.report(outcome.shrinking, outcome.board)}")
        return
    records = outcome.records(evaluate_text.ERRORS_SHOWN if with_errors else 0) if outcome else {}
    for name, outcomes in probed.items():
        records.setdefault(name, {"method": name})["probes"] = probe_records(outcomes)
    print(json.dumps(list(records.values()), indent=1))
