"""Finds or downloads a pretrained model. Only its weights, settings and vocabulary are fetched, and never its code."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from sentemb_core.errors import SentembError, first_line, user_error
from sentemb_core.files.hub import client, model_layout
from sentemb_core.files.hub.model_layout import MODULES
from sentemb_core.runtime.jobs import Progress

_NAME = r"\w[\w.-]{0,95}"
_HUB_ID = re.compile(rf"{_NAME}(/{_NAME})?(@{_NAME}(/{_NAME}){{0,3}})?", re.ASCII)
_PAGE = re.compile(
    r"(?:https://(?:huggingface|hf)\.co/|hf://)([^/?#]+/[^/?#]+)(?:/(?:tree|commit)/([^/?#]+))?/?([?#].*)?"
)


def is_hub_id(name: str) -> bool:
    """Whether the name has the form NAME or OWNER/NAME, with or without @REVISION. The hub is not asked."""
    return _HUB_ID.fullmatch(name) is not None and ".." not in name and "--" not in name


def without_address(typed: str) -> str:
    """Turn the pasted address of a model's page into its hub id. Anything else is returned as it is."""
    if not (page := _PAGE.fullmatch(typed)):
        return typed
    return unquote(page[1] if page[2] in (None, "main") else f"{page[1]}@{page[2]}")


def absolute_name(model: str) -> str:
    """Return a folder as an absolute path and any other name as a hub id, so that a saved method loads anywhere."""
    folder = os.path.expanduser(model)
    return os.path.abspath(folder) if os.path.isdir(folder) else without_address(model)


def at_revision(model: str, revision: str) -> str:
    """The hub id of one revision of a model."""
    return f"{model.partition('@')[0]}@{revision}"


def local_folder(model: str, with_settings: bool = True) -> Path | None:
    """Return the model's folder if it is complete on this machine. This never uses the network.

    Another library may have cached the weights without the sentence-transformers settings. With `with_settings`, such
    a copy does not count, as it would pool or cut the text wrongly.
    """
    if os.path.isdir(model):
        return Path(model)
    if not is_hub_id(model):
        raise user_error("model_name", model=model)
    return next(filter(None, (_cached_folder(name, with_settings) for name in _full_names(model))), None)


def _full_names(model: str) -> list[str]:
    """A name without an owner may be one of sentence-transformers' own models, as it is in that library."""
    return [model] if "/" in _split(model)[0] else [model, f"sentence-transformers/{model}"]


def _cached_folder(model: str, with_settings: bool) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    repository, revision = _split(model)
    try:
        # Each is a path, None if the cache does not know, or the cache's mark for "the model has no such file".
        modules, config = (try_to_load_from_cache(repository, n, revision=revision) for n in (MODULES, "config.json"))
    except OSError:  # a download will say what is wrong with the cache
        return None
    if (folder := next((Path(path).parent for path in (modules, config) if isinstance(path, str)), None)) is None:
        return None
    listed = _cached_listing(repository, folder.name)
    are_settings_known = modules is not None or (bool(listed) and MODULES not in listed)
    if not listed and model_layout.may_lack_chat_template(folder):  # the first release did not fetch templates
        are_settings_known &= try_to_load_from_cache(repository, "chat_template.jinja", revision=revision) is not None
    return folder if (are_settings_known or not with_settings) and model_layout.is_complete(folder, listed) else None


def fetch(model: str, with_settings: bool = True, progress: Progress | None = None) -> Path:
    """Return the model's folder, downloading it first if need be. `progress` is given the bytes of the weights."""
    if folder := local_folder(model, with_settings):
        return folder
    errors = []
    for name in _full_names(model):
        try:
            with client.translating_errors(_split(name)[0], "model"):
                return _download(name, progress)
        except SentembError as error:
            if client.is_connection_error(error) and (folder := local_folder(model, with_settings=False)):
                raise user_error("settings_unknown", model=model, endpoint=client.endpoint(), folder=folder) from error
            errors.append(error)
            if getattr(error.message, "key", "") != "error.model_not_found":
                raise
    raise errors[0]


def _download(model: str, progress: Progress | None) -> Path:
    """The small files come first, because they show whether the model will be refused."""
    repository, revision = _split(model)
    names = list(client.list_files(repository, "model", revision=revision))
    if not (first := [name for name in (MODULES, "config.json", "adapter_config.json") if name in names]):
        raise user_error("model_no_weights", model=model)
    folder = client.download_files(repository, first, Progress(), revision=revision)
    try:
        steps = model_layout.step_folders(folder)
    except ValueError as error:
        raise user_error("model_load", model=model, reason=first_line(error)) from error
    commit = folder.name  # the files must all be of one revision, even if the model is changed meanwhile
    client.download_files(repository, model_layout.settings_among(names, steps), Progress(), revision=commit)
    model_layout.refuse_own_code(folder, model)
    model_layout.refuse_unusable(folder, names, model)
    model_layout.refuse_unknown_architecture(folder, model)
    return client.download_files(repository, model_layout.weights_among(names, steps), progress, revision=commit)


def _split(model: str) -> tuple[str, str | None]:
    repository, _, revision = model.partition("@")
    return repository, revision or None


def _cached_listing(repository: str, commit: str) -> list[str]:
    """The names of the model's files on the hub, or none if the cache does not know them."""
    import huggingface_hub as hub

    try:
        return [file.path for file in hub.get_cached_repo_tree(repository, revision=commit)]
    except hub.errors.CachedRepoTreeNotFoundError:
        return []
