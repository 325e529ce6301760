"""Turns an id or a saved method into a method that is ready to use."""

import os
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from sentemb_core.catalogue.assembling import assemble
from sentemb_core.catalogue.entries import BY_ID, HUB_PREFIX, find_entry, languages_of
from sentemb_core.catalogue.outside import from_endpoint, from_vector_file
from sentemb_core.catalogue.pretrained import ModelVersion
from sentemb_core.errors import SentembError, first_line, user_error
from sentemb_core.files.endpoints import Endpoint
from sentemb_core.files.hub import hub_models
from sentemb_core.files.hub.model_layout import MODULES, TRAINING_RECORD
from sentemb_core.layers.part import require, unprefixed
from sentemb_core.layers.similarity import lengths
from sentemb_core.layers.sources.own_table import OwnTable
from sentemb_core.messages import Message
from sentemb_core.models.black_boxes.given_vectors import GivenVectors
from sentemb_core.models.concatenation import MAX_MEMBERS, Concatenation
from sentemb_core.models.memory_fallback import make_with_cpu_fallback
from sentemb_core.models.method import Method
from sentemb_core.models.recipe import black_box, step
from sentemb_core.models.storage import MANIFEST, SavedMethod, read_method
from sentemb_core.runtime.devices import CPU, choose_device, is_out_of_memory
from sentemb_core.runtime.method_ids import API_PREFIX, VECTORS_PREFIX
from sentemb_core.runtime.precision import PRECISIONS, Precision
from sentemb_core.text.prompts import checked_prompt

_LONGEST_VECTOR = 1e12  # a limit that leaves room for longer sentences before a dot product overflows
# These notes are about the model on this computer, so they are made afresh and not read from the file.
_NOTES_ON_LOADING = ("note.other_revision", "note.older_reading")


def load(
    method: str | os.PathLike[str],
    device: str | torch.device = "auto",
    query_prompt: str | None = None,
    document_prompt: str | None = None,
    precision: Precision = "exact",
) -> Method:
    """Load a method from the catalogue, from the Hugging Face hub or from disk.

    Args:
        method: An id from `methods()`; "hf:<hub id or folder>", where a hub id may end in "@<revision>";
            "api:MODEL@BASE_URL"; "vectors:FILE"; or the path of a model's folder, or of what `save` wrote.
            An id wins over a folder of the same name, so write "./sif" for the folder. A pretrained model is
            downloaded the first time that it is used.
        device: "auto" (CUDA, then MPS, then the CPU), or any torch device.
        query_prompt: The text that a pretrained model gets in front of each query, in `encode_query` and `search`.
            None keeps the model's own, and "" means no prompt. `save` keeps it, and `encode` does not use it.
        document_prompt: The same for each document, in `encode_document` and `search`.
        precision: "exact" computes in float32. "fast" lets a pretrained transformer encode in bfloat16 on a CPU that
            has it, and in float16 on a GPU. Vectors are float32 either way, and explanations are always exact.

    Returns:
        The method. One that counts words, such as "tfidf", must be fitted with `fit` before it can encode.

    Raises:
        SentembError: If the method, the device or the precision is unknown, a download fails, a saved method is
            damaged, or a prompt is given for a method that has no pretrained or served model.

    Example:
        >>> import sentemb_core as se
        >>> se.load("sif").similarity(["I enjoy tea.", "我喜欢喝茶。"]).shape
        (2, 2)
    """
    prompts = [checked_prompt(prompt) for prompt in (query_prompt, document_prompt) if prompt is not None]
    if precision not in PRECISIONS:
        raise user_error("precision", precision=str(precision)[:40])
    loaded = _load(method, device).with_precision(precision)
    if prompts and loaded.prompts is None:
        raise user_error("takes_no_prompt", method=loaded.id)
    return loaded.with_prompts(query_prompt, document_prompt)


def _load(method: str | os.PathLike[str], device: str | torch.device) -> Method:
    if not isinstance(method, str | os.PathLike):
        raise user_error("method", name=method)
    chosen = choose_device(device)
    if isinstance(method, str) and method.startswith(API_PREFIX):
        return from_endpoint(*astuple(Endpoint.of_id(method)))
    if isinstance(method, str) and method.startswith(VECTORS_PREFIX):
        return from_vector_file(method)
    if not isinstance(method, str) or (method not in BY_ID and (os.path.isdir(method) or _is_archive(method))):
        if not _is_model_folder(Path(method)):
            return method_from_saved(read_method(Path(method)), Path(method), chosen, may_download=True)
        method = HUB_PREFIX + os.fspath(method)
    entry = find_entry(method)
    if entry.shipped_folder:
        return method_from_saved(read_method(entry.shipped_folder), entry.shipped_folder, chosen)
    recipe = entry.recipe
    if method.startswith(HUB_PREFIX):
        recipe = replace(recipe, vectors=step("pretrained", model=hub_models.absolute_name(str(recipe.model))))
    loaded = make_with_cpu_fallback(entry.id, chosen, lambda target: assemble(entry.id, recipe, target))
    if method.startswith(HUB_PREFIX) and (folder := hub_models.local_folder(str(recipe.model))):
        _add_training_record(loaded, folder / TRAINING_RECORD)
    return loaded


def _is_archive(name: str) -> bool:
    return name.lower().endswith(".zip") and os.path.isfile(name)


def _is_model_folder(folder: Path) -> bool:
    return not (folder / MANIFEST).exists() and any((folder / name).exists() for name in (MODULES, "config.json"))


def _add_training_record(method: Method, folder: Path) -> None:
    """A model that was fine-tuned here keeps its card, its languages and the texts that it was trained on."""
    if not folder.is_dir():
        return
    try:
        record = read_method(folder)
    except SentembError as error:  # the model itself is whole
        method.notes.append(Message("note.no_training_record", reason=error.message))
        return
    method.card, method.trained_on, method.languages = record.card, record.trained_on, languages_of(record.recipe)


def method_from_saved(
    saved: SavedMethod, origin: Path | str, device: torch.device, may_download: bool = False
) -> Method:
    """Make a method from the contents of its saved files. `origin` names those files in error messages.

    With `may_download`, the revision of its model that it records is fetched, even if another one is here.
    """
    return make_with_cpu_fallback(saved.id[:200], device, partial(_restore_and_check, saved, origin, may_download))


def _restore_and_check(saved: SavedMethod, origin: Path | str, may_download: bool, device: torch.device) -> Method:
    try:
        method = _assemble_saved(saved, device, may_download)
        for key, value in method.dependencies().items():
            # Another revision of a model gets a note instead, as the saved one may be gone for good.
            if (kind := key.rpartition(".")[2]) != "revision" and saved.depends_on.get(key) != value:
                raise user_error(f"other_{kind}", folder=origin)
        method.restore(saved.state)
        if unused := sorted(saved.state.keys() - method.state().keys()):
            raise ValueError(f"its recipe has no use for {unused[0]}")
        method.card = saved.card
        for each in (method, *getattr(method, "members", ())):  # fitting makes a concatenation anew from its members
            each.trained_on = saved.trained_on
        about_model = [note for note in method.notes if note.key in _NOTES_ON_LOADING]
        method.notes = [note for note in saved.notes if note.key not in _NOTES_ON_LOADING] + about_model
        if not method.needs_fit and black_box("vectors") not in method.recipe.each:
            _check_that_it_runs(method)
    except (LookupError, ValueError, TypeError, ArithmeticError, RuntimeError) as error:
        if is_out_of_memory(error):
            raise
        raise user_error("damaged_method", folder=origin, reason=first_line(error)) from error
    return method


def _check_that_it_runs(method: Method) -> None:
    """Run one sentence, because parts that are each valid may still fail together, or overflow."""
    sentence = "the dog saw a cat"
    size = lengths(method.encode([sentence]), CPU) if method.has_vector else method.similarity([sentence])[0]
    if not (size[0] < _LONGEST_VECTOR and np.isfinite(method.explain(sentence).weights).all()):
        raise ValueError("its results are not finite, or far too large")


def _assemble_saved(saved: SavedMethod, device: torch.device, may_download: bool) -> Method:
    recipe, weights = saved.recipe, unprefixed(saved.state, "table")
    if recipe.members:
        require(len(recipe.members) <= MAX_MEMBERS and not any(each.members for each in recipe.members), "members")
        members = (_saved_member(saved, number) for number in range(len(recipe.members)))
        return Concatenation(saved.id, [_assemble_saved(member, device, may_download) for member in members])
    if recipe == black_box("vectors"):
        return GivenVectors(saved.id)
    if recipe.model is None:
        table = OwnTable.from_state(weights, device) if recipe.vectors.name == "file" else None
        return assemble(saved.id, recipe, device, table)
    revision = saved.depends_on.get("revision")
    tensors = {key: torch.as_tensor(value) for key, value in weights.items()}
    version = ModelVersion(revision and str(revision), tensors, is_format_1=revision is None, may_download=may_download)
    return assemble(saved.id, recipe, device, version=version)


def _saved_member(saved: SavedMethod, number: int) -> SavedMethod:
    depends_on, state = (unprefixed(kept, f"member{number}") for kept in (saved.depends_on, saved.state))
    return SavedMethod(saved.id, saved.recipe.members[number], dict(depends_on), state)
