"""Which files make up a pretrained model, and the reasons to refuse one that show before its weights are fetched.

What the settings mean is left to sentence-transformers. File names here are relative to the model's folder.
"""

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from fnmatch import fnmatch, fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from sentemb_core.errors import first_line, user_error
from sentemb_core.runtime.access import running_access

MODULES = "modules.json"  # lists the steps of a sentence-transformers model, each with its own folder
TRAINING_RECORD = "sentemb-training"  # the folder in which a model that was fine-tuned here keeps its card

_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
# A tokeniser's other files. Another library may leave them out of the cache, if it found all it needs elsewhere.
_TOKENISER_EXTRAS = ("special_tokens_map.json", "added_tokens.json", "merges.txt", "bpe.codes", "*.spm")
_SETTINGS = ("config.json", "config_sentence_transformers.json", MODULES, "chat_template.*")
_TRANSFORMER_SETTINGS = tuple(f"{part}_config.json" for part in ("sentence_*", "tokenizer", "*processor", "adapter"))
_SAFE_WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json")
_PICKLED_WEIGHTS = ("pytorch_model.bin", "pytorch_model-*-of-*.bin", "pytorch_model.bin.index.json")
_ROUTED_STEP = "*[0-9]_[A-Z]*"  # the folder of a step inside a router, such as query_0_Transformer
_WITHOUT_VOCABULARY = ("ByT5", "Canine")  # these tokenisers read bytes or characters
# The classes that embedding a text uses. A model may bring its own code for other jobs, such as classifying.
_CLASSES_IN_USE = {"AutoConfig", "AutoModel", "AutoTokenizer", "AutoProcessor"}


def step_folders(folder: Path) -> dict[str, str]:
    """The class of each step, by the step's folder, which is "" for the top one. Raises ValueError if damaged."""
    if not (folder / MODULES).exists():
        return {"": "sentence_transformers.models.Transformer"}
    try:
        steps = {PurePosixPath(step["path"]): str(step["type"]) for step in _read_json(folder / MODULES)}
    except (OSError, KeyError, TypeError) as error:
        raise ValueError(f"{MODULES} does not list the steps") from error
    if any(path.is_absolute() or ".." in path.parts for path in steps):
        raise ValueError(f"{MODULES} names a folder outside the model")
    return {"/".join(path.parts): kind for path, kind in steps.items()}


def files_in(folder: Path) -> list[str]:
    """The files in a model's top folder and in those of its steps."""
    steps = step_folders(folder)
    paths = [*folder.iterdir(), *(path for step in steps if step for path in (folder / step).rglob("*"))]
    paths += folder.glob(f"{_ROUTED_STEP}/*") if _has_router(steps) else []
    return sorted({path.relative_to(folder).as_posix() for path in paths if path.is_file()})


def settings_among(names: Iterable[str], steps: dict[str, str]) -> list[str]:
    """The settings and vocabularies that the steps read. They are all small, next to the weights."""
    found = []
    for place, files in _by_folder(names, steps).items():
        # Beside a transformer lie many other configurations, such as those of its training, which are never read.
        by_part = _TRANSFORMER_SETTINGS if steps.get(place, "").endswith(".Transformer") else ("*_config.json",)
        found += _matching(files, (*_SETTINGS, *by_part, *_VOCABULARIES, *_TOKENISER_EXTRAS))
    return found + [name for name in names if name.startswith(f"{TRAINING_RECORD}/")]


def weights_among(names: Iterable[str], steps: dict[str, str]) -> list[str]:
    """Each step's weights: its safetensors files, or if it has none, its `.bin` files."""
    folders = _by_folder(names, steps).values()
    return [name for files in folders for name in _matching(files, _SAFE_WEIGHTS) or _matching(files, _PICKLED_WEIGHTS)]


def is_complete(folder: Path, listed: Collection[str]) -> bool:
    """Whether a cached copy can be loaded. `listed` holds the names of the model's files on the hub, if known."""
    try:
        steps, present = step_folders(folder), files_in(folder)
        weights = weights_among(present, steps)
        needed = {*weights_among(listed, steps), *_shards(folder, weights)}
    except (OSError, ValueError):
        return False
    if MODULES in present:  # without it, this may be a copy that another library fetched for the weights alone
        optional = _matching(listed, (*_VOCABULARIES, *_TOKENISER_EXTRAS, "method.json", "weights-*"))
        needed |= {*settings_among(listed, steps)} - {*optional}
    if any(place and not kind.endswith("Normalize") and not (folder / place).is_dir() for place, kind in steps.items()):
        return False
    return needed <= {*present} and _has_top_step(folder, present, steps)


def may_lack_chat_template(folder: Path) -> bool:
    """Whether the model is of a kind that may have a chat template, and this copy has none."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        if any(folder.glob("chat_template.*")) or "chat_template" in _read_json(folder / "tokenizer_config.json"):
            return False
        if (folder / MODULES).exists():
            return "message" in _read_json(folder / "sentence_bert_config.json")["modality_config"]
        return bool(_read_json(folder / "config.json")["architectures"][0].endswith("ForCausalLM"))
    return False


def refuse_unusable(folder: Path, names: Collection[str], model: str) -> None:
    """Raise an error if the model cannot be loaded here. Of the files in `names`, only the settings need be there."""
    try:
        steps = step_folders(folder)
        weights = weights_among(names, steps)
        configs = [_read_json(folder / name) for name in _matching(settings_among(names, steps), ("config.json",))]
        named = [str(config["transformers_weights"]) for config in configs if config.get("transformers_weights")]
        weights += [*named, *_shards(folder, [name for name in weights if (folder / name).exists()])]
    except (OSError, ValueError, AttributeError) as error:
        raise user_error("model_load", model=model, reason=first_line(error)) from error
    if _matching(names, ("adapter_config.json",)):
        raise user_error("model_adapter", model=model)
    if not _has_top_step(folder, names, steps):
        has_weights = any("/" not in name for name in weights)
        raise user_error("model_vocabulary" if has_weights else "model_no_weights", model=model)
    if running_access().shared and any(".safetensors" not in PurePosixPath(name).suffixes for name in weights):
        raise user_error("model_pickled", model=model)


def refuse_own_code(folder: Path, model: str) -> None:
    """Raise an error if the model has code of its own. The libraries would run their own class in its place."""
    try:
        steps = step_folders(folder)
        named = [kind for kind in steps.values() if not kind.startswith("sentence_transformers.")]
        for name in _matching(settings_among(files_in(folder), steps), ("*config.json",)):
            config = _read_json(folder / name)
            classes = config.get("auto_map") or {}
            named += (
                [classes[key] for key in classes.keys() & _CLASSES_IN_USE] if isinstance(classes, dict) else classes
            )
            if (
                not (activation := str(config.get("activation_function") or "")).startswith("torch.")
                and "." in activation
            ):
                named.append(activation)
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise user_error("model_load", model=model, reason=first_line(error)) from error
    if named:
        raise user_error("remote_code", model=model, code=min(map(str, named))[:100])


def refuse_unknown_architecture(folder: Path, model: str) -> None:
    """Raise an error if the libraries have no class for some step. Loading finds that too, but needs the weights."""
    from sentence_transformers.util import import_from_string
    from transformers import CONFIG_MAPPING

    for place, kind in step_folders(folder).items():
        try:
            import_from_string(kind)  # `refuse_own_code` has made sure that it is one of the library's names
        except ImportError:
            raise user_error("model_step", model=model, step=kind.rpartition(".")[2][:100]) from None
        if kind.endswith(".Transformer"):
            architecture = str(_read_json(folder / place / "config.json").get("model_type", ""))
            if architecture not in CONFIG_MAPPING:
                raise user_error("model_architecture", model=model, architecture=architecture[:100])


def _has_top_step(folder: Path, names: Collection[str], steps: dict[str, str]) -> bool:
    """Whether the top folder has weights and a vocabulary, if it is the folder of a step that needs them."""
    if not steps.get("", "").endswith((".Transformer", ".StaticEmbedding")):
        return True
    top = [name for name in names if "/" not in name]
    if not _matching(top, _VOCABULARIES):
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            needs_none = _read_json(folder / "tokenizer_config.json")["tokenizer_class"].startswith(_WITHOUT_VOCABULARY)
            return bool(needs_none and weights_among(top, steps))
        return False
    return bool(weights_among(top, steps))


def _has_router(steps: dict[str, str]) -> bool:
    """A router sends queries and documents through different steps, whose folders `MODULES` does not list."""
    return any(kind.endswith((".Router", ".Asym")) for kind in steps.values())


def _by_folder(names: Iterable[str], steps: dict[str, str]) -> dict[str, list[str]]:
    """Group the files that belong to the top folder or to a step. A model's copies for other libraries do not."""
    grouped: dict[str, list[str]] = {}
    for name in names:
        place = name.rpartition("/")[0]
        if not place or place in steps or (_has_router(steps) and fnmatchcase(place, _ROUTED_STEP)):
            grouped.setdefault(place, []).append(name)
    return grouped


def _matching(names: Iterable[str], patterns: Iterable[str]) -> list[str]:
    return [name for name in names if any(fnmatch(name.rpartition("/")[2], pattern) for pattern in patterns)]


def _shards(folder: Path, weights: Iterable[str]) -> set[str]:
    """The files that the indexes among `weights` name. Raises ValueError if an index is damaged."""
    try:
        return {
            str(PurePosixPath(index).with_name(shard))
            for index in _matching(weights, ("*.index.json",))
            for shard in _read_json(folder / index)["weight_map"].values()
        }
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError("the index of its weights is damaged") from error


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}
