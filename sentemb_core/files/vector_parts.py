"""A folder of Parquet parts, with a record of what they were made from, so that a second run skips what is done."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from sentemb_core.errors import user_error
from sentemb_core.files.atomic import write_atomically, writing_atomically
from sentemb_core.files.vector_exports import VectorBlock, write_parquet
from sentemb_core.runtime.digest import digest

FORMAT = 1
# Readers of Parquet pass over names that begin with an underscore or a full stop.
RECORD, METHOD_FOLDER = "_sentemb.json", "_method"


class RowsOfPart(NamedTuple):
    """Consecutive rows of one input file, which become one part."""

    source: str  # the file's path within the input folder
    number: int
    lines: Sequence[int]
    texts: Sequence[str]
    labels: Sequence[str] | None


class SourceRecord(BaseModel):
    stamp: tuple[int, int]  # the file's size, and when it was changed
    rows: int | None = None  # once all its parts are written


class PartsRecord(BaseModel):
    format: int = FORMAT
    settings: dict[str, Any]  # all that decides the parts, besides the files' contents
    sources: dict[str, SourceRecord] = {}


def part_path(folder: Path, source: str, number: int | str) -> Path:
    """The same rows always get the same name. A part that is made twice therefore replaces itself."""
    return folder / f"part-{digest([source])[:16]}-{number:0>6}.parquet"


def parts_of(folder: Path, source: str) -> list[Path]:
    return sorted(folder.glob(part_path(folder, source, "?" * 6).name))


def write_part(folder: Path, part: RowsOfPart, vectors: Any) -> None:
    origin = {"source": [part.source] * len(part.lines), "line": part.lines}
    with writing_atomically(part_path(folder, part.source, part.number)) as file:
        write_parquet(file, [VectorBlock(vectors, part.texts, part.labels)], origin)


def open_record(folder: Path, settings: dict[str, Any]) -> PartsRecord:
    """The record of an earlier run with these settings, or a new one. A folder that holds anything else is refused."""
    try:
        folder.mkdir(exist_ok=True)
        if not (folder / RECORD).exists():
            if any(not path.name.startswith(".") for path in folder.iterdir()):
                raise user_error("parts.not_empty", folder=folder)
            return PartsRecord(settings=settings)
        record = PartsRecord.model_validate_json((folder / RECORD).read_bytes())
    except OSError as error:
        raise user_error("write", path=folder, reason=error.strerror) from error
    except ValidationError as error:
        raise user_error("parts.unreadable", folder=folder) from error
    if record.format != FORMAT:
        raise user_error("parts.unreadable", folder=folder)
    if changed := [name for name in settings if settings[name] != record.settings.get(name)]:
        raise user_error("parts.other_settings", folder=folder, names=", ".join(changed))
    return record


def save_record(folder: Path, record: PartsRecord) -> None:
    write_atomically(folder / RECORD, record.model_dump_json(indent=1).encode())


def remove_leftovers(folder: Path) -> None:
    """Remove the half-written parts of workers that were killed."""
    for path in folder.glob(".*.part"):
        path.unlink(missing_ok=True)
