"""Writes and reads a saved method: `method.json` and a safetensors file, in a folder or a zip. Neither runs code."""

import hashlib
import io
import json
import os
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from sentemb_core.errors import first_line, user_error
from sentemb_core.files.atomic import write_atomically
from sentemb_core.layers.part import State
from sentemb_core.messages import Message
from sentemb_core.models.cards import Card
from sentemb_core.models.recipe import Recipe
from sentemb_core.models.trained_texts import TrainedTexts

FORMAT = "sentemb-method"
FORMAT_VERSION = 2
MANIFEST = "method.json"
_TRAINED_ON = "trained_on"  # the name of the trained texts' hashes in the weights file
_MAX_WEIGHT = 1e8  # far above any trained or fitted value; larger ones overflow when they are multiplied
_MAX_GROWTH = 50  # weights hardly compress, so no file of a method unpacks to this many times the zip's size
_MAX_TEXT_BYTES = 100_000_000  # the bytes allowed for a vocabulary, which does compress
_STORED_TYPES = (torch.float32, torch.float16, torch.int64, torch.int32, torch.int8, torch.uint8, torch.bool)
_WEIGHTS_NAME = re.compile(r"weights-[0-9a-f]{16}\.safetensors")


@dataclass(frozen=True)
class SavedMethod:
    """Everything that is saved of a method, as data. `catalogue.loading` turns it back into a `Method`."""

    id: str
    recipe: Recipe
    depends_on: dict[str, Any]
    state: State
    card: Card | None = None
    notes: Sequence[Message] = ()
    trained_on: TrainedTexts = field(default_factory=TrainedTexts)

    @property
    def format_version(self) -> int:
        """The oldest version of the format that can hold it, so that older releases open all that they can."""
        has_newer_source = any(each.vectors.name in ("pretrained", "vectors") for each in self.recipe.each)
        return FORMAT_VERSION if has_newer_source or self.trained_on else 1


def method_files(method: SavedMethod) -> dict[str, bytes]:
    """Return the content of each file by its name, with the weights first and the manifest last."""
    state = {**method.state, **({_TRAINED_ON: torch.tensor(method.trained_on.hashes)} if method.trained_on else {})}
    weights = save({key: value.cpu().contiguous().clone() for key, value in state.items() if isinstance(value, Tensor)})
    manifest = {
        "format": FORMAT,
        "format_version": method.format_version,
        "id": method.id,
        "recipe": asdict(method.recipe),
        "depends_on": method.depends_on,
        "weights": _weights_name(weights),
        "card": method.card and _card_fields(method.card),
        "notes": [{"key": note.key, "values": note.values} for note in method.notes],
        "state": {key: value for key, value in state.items() if not isinstance(value, Tensor)},
    }
    return {_weights_name(weights): weights, MANIFEST: (json.dumps(manifest, indent=1) + "\n").encode()}


def _card_fields(card: Card) -> dict[str, Any]:
    """Version 1 has no `fine_tuning`, and refuses a card with any key that it does not know."""
    return {key: value for key, value in asdict(card).items() if key != "fine_tuning" or value}


def pack(files: Mapping[str, bytes]) -> bytes:
    """Return a zip of these files. It has no compression or dates, so the same files always give the same bytes."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return content.getvalue()


def write_method(path: Path, method: SavedMethod) -> None:
    """Write a folder or a zip. A failed save leaves the old method whole, because the manifest is replaced last."""
    files = method_files(method)
    if path.suffix.lower() == ".zip" and not path.is_dir():
        write_atomically(path, pack(files))
        return
    new_paths = [place for place in (*(path / name for name in files), path) if not os.path.lexists(place)]
    try:
        path.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            write_atomically(path / name, content)
        new_paths = []
        for other in path.iterdir():
            if _WEIGHTS_NAME.fullmatch(other.name) and other.name not in files:
                other.unlink()
    except OSError as error:
        raise user_error("write", path=path, reason=error.strerror) from error
    finally:
        for place in new_paths:  # a failed save removes its files, or they would fill the space that a retry needs
            with suppress(OSError):
                place.rmdir() if place == path else place.unlink()


def read_method(path: Path) -> SavedMethod:
    """Read a saved method from a folder or from a zip."""
    if not path.is_file():
        if not (path / MANIFEST).is_file():
            raise user_error("not_saved_method", folder=path)
        return _parse(lambda name: (path / name).read_bytes(), path)
    try:
        with path.open("rb") as file:
            return read_archive(file, path)
    except OSError as error:
        raise user_error("read", path=path, reason=error.strerror) from error


def read_archive(file: IO[bytes], name: Path | str) -> SavedMethod:
    """Read a saved method from an open zip. Error messages call it `name`."""
    size = file.seek(0, io.SEEK_END)
    return _parse(lambda member: _unzip(file, size, member), name)


def _unzip(file: IO[bytes], size: int, name: str) -> bytes:
    """Read one file from a zip of `size` bytes, or raise ValueError. It looks in subfolders, for hand-made zips."""
    try:
        with zipfile.ZipFile(file) as archive:
            found = [member for member in archive.infolist() if PurePosixPath(member.filename).name == name]
            if len(found) != 1:
                raise ValueError(f"it does not hold exactly one {name}")
            if found[0].file_size > min(_MAX_GROWTH * size, 3 * size + _MAX_TEXT_BYTES):
                raise ValueError(f"{name} unpacks to an unlikely size")
            with archive.open(found[0]) as member:
                return member.read(found[0].file_size + 1)
    except Exception as error:  # each kind of compression fails in its own way
        raise ValueError(str(error) or "it is cut short") from error


def _parse(read: Callable[[str], bytes], folder: Path | str) -> SavedMethod:
    from sentemb_core.models.manifest import Manifest, ManifestHeader, validated  # Pydantic is slow to import

    try:
        stored = json.loads(read(MANIFEST))  # Pydantic's own parser refuses the lone surrogates that `json` writes
        if validated(ManifestHeader, stored).format_version > FORMAT_VERSION:
            raise user_error("newer_format", folder=folder, found=stored["format_version"], known=FORMAT_VERSION)
        manifest = validated(Manifest, stored)
        weights = _read_weights(read, manifest.weights)
        trained_on = TrainedTexts(weights.pop(_TRAINED_ON, torch.zeros(0)).long().flatten().numpy())
    except (OSError, ValueError, KeyError, TypeError, RecursionError, SafetensorError) as error:
        raise user_error("damaged_method", folder=folder, reason=first_line(error)) from error
    record = manifest.card, manifest.known_notes(), trained_on
    return SavedMethod(manifest.id, manifest.recipe, manifest.depends_on, {**manifest.state, **weights}, *record)


def _weights_name(content: bytes) -> str:
    return f"weights-{hashlib.sha256(content).hexdigest()[:16]}.safetensors"


def _read_weights(read: Callable[[str], bytes], name: str) -> dict[str, Tensor]:
    if not _WEIGHTS_NAME.fullmatch(name):
        raise ValueError("the weights file has an unexpected name")
    content = read(name)
    if _weights_name(content) != name:
        raise ValueError("the weights do not match their checksum")
    tensors = load(content)
    for tensor in tensors.values():
        if tensor.dtype not in _STORED_TYPES:
            raise ValueError(f"some weights are of the type {tensor.dtype}")
        if tensor.is_floating_point() and tensor.numel() and not float(tensor.abs().max()) <= _MAX_WEIGHT:
            raise ValueError("some weights are not finite, or far too large")
    return tensors
