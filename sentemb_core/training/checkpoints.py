"""A checkpoint holds a run's whole state in one safetensors file, so that a killed run can resume from it."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from sentemb_core.errors import first_line, user_error
from sentemb_core.files.atomic import write_atomically
from sentemb_core.training.history import History

FORMAT_VERSION = 1
CHECKPOINT = "checkpoint.safetensors"  # the name of the file in a command's output folder

Tensors = dict[str, Tensor]


def flattened(groups: dict[str, Tensors]) -> Tensors:
    """Name each tensor `group/key`, as safetensors stores only a flat mapping."""
    return {f"{group}/{key}": value.cpu().contiguous() for group in groups for key, value in groups[group].items()}


def grouped(tensors: Tensors) -> dict[str, Tensors]:
    """Undo `flattened`."""
    groups: dict[str, Tensors] = {}
    for name, tensor in tensors.items():
        group, key = name.split("/", 1)
        groups.setdefault(group, {})[key] = tensor.clone()
    return groups


def write_checkpoint(path: Path, fingerprint: str, history: History, groups: dict[str, Tensors]) -> None:
    """Write the file atomically, so that a kill while writing leaves the previous checkpoint whole."""
    header = {"format_version": FORMAT_VERSION, "fingerprint": fingerprint, "history": asdict(history)}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise user_error("write", path=path, reason=error.strerror) from error
    write_atomically(path, save(flattened(groups), {"checkpoint": json.dumps(header)}))


def read_checkpoint(path: Path, fingerprint: str, restore: Callable[[History, dict[str, Tensors]], None]) -> None:
    """Pass the file's contents to `restore`. Raises `SentembError` if it is damaged, newer, or another run's."""
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()["checkpoint"])
            if header["format_version"] > FORMAT_VERSION:
                raise user_error("newer_format", folder=path, found=header["format_version"], known=FORMAT_VERSION)
            if header["fingerprint"] != fingerprint:
                raise user_error("other_run", path=path)
            groups = grouped({name: file.get_tensor(name) for name in list(file.keys())})
        restore(TypeAdapter(History).validate_python(header["history"]), groups)
    except (OSError, SafetensorError, KeyError, ValueError, TypeError, RuntimeError) as error:
        raise user_error("damaged_checkpoint", path=path, reason=first_line(error)) from error
