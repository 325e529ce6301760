"""`sentemb embed` into a folder of Parquet parts, in this process or on Ray. A second run goes on where it stopped."""

import argparse
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, tee
from pathlib import Path

from tqdm import tqdm

from sentemb_core.analysis.encoding import encode_in_steps
from sentemb_core.cli import corpus_files
from sentemb_core.cli.console import print_note, require_folders
from sentemb_core.cli.loading import load_named
from sentemb_core.cli.streaming import SentenceFiles, check_fit, step_for
from sentemb_core.errors import user_error
from sentemb_core.files import vector_parts
from sentemb_core.files.atomic import remove_half_written
from sentemb_core.files.vector_parts import METHOD_FOLDER, PartsRecord, RowsOfPart, SourceRecord
from sentemb_core.layers.similarity import stack
from sentemb_core.messages import Message
from sentemb_core.models.identity import identity_of
from sentemb_core.models.method import Method
from sentemb_core.models.notices import check_all
from sentemb_core.models.storage import MANIFEST
from sentemb_core.runtime.jobs import Progress
from sentemb_core.runtime.method_ids import VECTORS_PREFIX
from sentemb_core.runtime.precision import Precision
from sentemb_core.text.fast.spacing import batches

_PART_CHARACTERS = 4_000_000
_SETTINGS = ("role", "column", "label_column", "encoding", "separator", "sheet", "header", "part_rows")


@dataclass(frozen=True)
class PartsJob:
    """All that a process needs to read the input and to write parts. Ray sends it to each of its workers."""

    root: Path  # the input folder, or the folder of the one input file
    out: Path
    reading: SentenceFiles
    part_rows: int
    method_name: str
    role: str | None
    device: str
    precision: Precision

    def missing_parts(self, source: str) -> Iterator[RowsOfPart]:
        """Read one input file, and yield its parts that are not written yet."""
        for_texts, rows = tee(self.reading.records(self.root / source))
        parts = batches((row.text for row in for_texts), _PART_CHARACTERS, self.part_rows)
        for number, texts in enumerate(parts):
            taken = list(islice(rows, len(texts)))
            if not vector_parts.part_path(self.out, source, number).exists():
                labels = [row.label for row in taken] if self.reading.label_column else None
                yield RowsOfPart(source, number, [row.line for row in taken], texts, labels)

    def write(self, part: RowsOfPart) -> list[str]:
        """Encode a part and write it. Returns the warnings about its sentences."""
        steps = encode_in_steps(self._method, part.texts, len(part.texts), Progress(), step_for(self._method))
        vector_parts.write_part(self.out, part, vectors := stack([block for _, block in steps]))
        where = {"source": part.source, "first": part.lines[0], "last": part.lines[-1]}
        warnings = check_all(self._method, part.texts, vectors).warnings()
        return [str(Message("parts.warning", warning=warning, **where)) for warning in warnings]

    @cached_property
    def _method(self) -> Method:
        return load_named(self.method_name, self.device, precision=self.precision).for_role(self.role)


def run(arguments: argparse.Namespace) -> None:
    out, given = arguments.out.absolute(), arguments.file.absolute()
    if corpus_files.paths(arguments) or arguments.method.startswith(VECTORS_PREFIX):
        raise user_error("parts.one_file_only")
    if out.suffix.lower() in (".npy", ".npz", ".tsv") or out.is_file():
        raise user_error("parts.needs_folder", path=arguments.out)
    require_folders(out)
    if arguments.ray:
        from sentemb_core.cli import ray_workers

        ray_workers.require_ray()
    root, stamps = _input_files(given, out)
    method = load_named(arguments.method, "cpu")
    settings: dict[str, object] = {"input": str(given), "method": identity_of(method) or arguments.method}
    settings["precision"] = None if arguments.precision == "exact" else arguments.precision  # a record may lack it
    record = vector_parts.open_record(out, settings | {name: getattr(arguments, name) for name in _SETTINGS})
    reading = replace(SentenceFiles.of(arguments), guesses_label=False)  # every part must have the same columns
    sizes = _survey(root, stamps, record, reading, out)
    name = _keep_method(method, arguments.method, [root / source for source in stamps], reading, sizes, out)
    if method.runs_here and record.vectors_by is None:
        record.vectors_by = identity_of(load_named(name, "cpu") if method.needs_fit else method)
        vector_parts.save_record(out, record)
    job = PartsJob(root, out, reading, arguments.part_rows, name, arguments.role, arguments.device, arguments.precision)
    if arguments.ray and sizes:
        warnings = ray_workers.write_parts(job, list(sizes), arguments.ray)
    else:
        warnings = (job.write(part) for source in sizes for part in job.missing_parts(source))
    written = 0
    for of_part in tqdm(warnings, "Encoding", unit=" parts", disable=None):
        written += 1
        for warning in of_part:
            print_note(warning)
    _finish(out, record, sizes)
    rows = sum(source.rows or 0 for source in record.sources.values())
    print_note(Message("parts.wrote", parts=written, rows=rows, files=len(record.sources), path=arguments.out))


def _input_files(given: Path, out: Path) -> tuple[Path, dict[str, tuple[int, int]]]:
    """The input's folder, and the stamp of each file in it. Hidden files and the output itself are passed over."""
    root, paths = (given, list[Path]()) if given.is_dir() else (given.parent, [given])
    for folder, subfolders, names in os.walk(given):
        subfolders[:] = [name for name in subfolders if name[0] not in "._" and Path(folder, name) != out]
        paths += [Path(folder, name) for name in names if not name.startswith((".", "_", "~$"))]
    if given == out or not paths:
        raise user_error("out_is_input", path=out) if paths else user_error("parts.no_files", folder=given)
    try:
        found = {path.relative_to(root).as_posix(): path.stat() for path in sorted(paths)}
    except OSError as error:
        raise user_error("read", path=error.filename, reason=error.strerror) from error
    return root, {name: (each.st_size, each.st_mtime_ns) for name, each in found.items()}


def _survey(
    root: Path, stamps: dict[str, tuple[int, int]], record: PartsRecord, reading: SentenceFiles, out: Path
) -> dict[str, tuple[int, int]]:
    """Count the rows and characters of each unfinished file. If all can be read, drop the parts of changed ones."""
    known = {name: each for name, each in record.sources.items() if each.stamp == stamps.get(name)}
    unfinished = [name for name in stamps if name not in known or known[name].rows is None]
    sizes = {name: reading.survey(root / name)[1:] for name in unfinished}
    for name in unfinished:
        if name not in known:
            for path in vector_parts.parts_of(out, name):
                path.unlink()
            record.sources[name] = SourceRecord(stamp=stamps[name])
    vector_parts.save_record(out, record)
    return sizes


def _keep_method(
    method: Method, name: str, files: list[Path], reading: SentenceFiles, sizes: dict[str, tuple[int, int]], out: Path
) -> str:
    """Save the method beside the parts, and return the name by which workers load it. It is fitted only once."""
    if not method.runs_here:  # a served model or a function cannot be saved
        return name
    if not (out / METHOD_FOLDER / MANIFEST).exists():
        if method.needs_fit:
            check_fit(method, files[0].parent.name, sum(characters for _, characters in sizes.values()))
            texts = (row.text for path in files for row in reading.records(path))
            method = method.fit_stream(tqdm(texts, "Fitting", unit=" sentences", disable=None, leave=False))
        method.encode([])  # which refuses a method that has no sentence vector
        method.save(out / METHOD_FOLDER)
        for note in method.notes:
            print_note(note)
    return str(out / METHOD_FOLDER)


def _finish(out: Path, record: PartsRecord, sizes: dict[str, tuple[int, int]]) -> None:
    """Mark the files as done, once their parts are seen to hold every row."""
    from pyarrow import parquet

    remove_half_written(out)
    for name, (rows, _) in sizes.items():
        if (found := sum(parquet.read_metadata(path).num_rows for path in vector_parts.parts_of(out, name))) != rows:
            raise user_error("parts.rows_missing", source=name, found=found, expected=rows, folder=out)
        record.sources[name].rows = rows
    vector_parts.save_record(out, record)
