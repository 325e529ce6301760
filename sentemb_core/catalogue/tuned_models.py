"""What fine-tuning needs of a pretrained method: its model, the method with new weights, and a folder to share."""

import copy
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from torch import Tensor

from sentemb_core.catalogue.assembling import assemble
from sentemb_core.catalogue.entries import is_pocket
from sentemb_core.catalogue.pretrained import ModelVersion
from sentemb_core.errors import first_line, user_error
from sentemb_core.files.hub.model_layout import MODULES, TRAINING_RECORD
from sentemb_core.layers.sources.model_library import LibraryModel
from sentemb_core.layers.sources.transformer import Transformer
from sentemb_core.models.black_boxes.library import LibraryMethod
from sentemb_core.models.method import Method
from sentemb_core.models.pipeline import Pipeline
from sentemb_core.models.storage import MANIFEST, write_method

_LIBRARY_POOLINGS = {"mean": "mean", "first": "cls", "max": "max", "last": "lasttoken"}


def library_model_of(method: Method) -> Any:
    """The `SentenceTransformer` that gives the method's vectors. It is shared, so copy it before training."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling

    network, recipe = _model_of(method).network, method.recipe
    if recipe.follows_model:
        return network
    assert isinstance(method, Pipeline)
    pooling = Pooling(method.source.dimension, _LIBRARY_POOLINGS[recipe.pooling.name])
    return SentenceTransformer(modules=[network[0], pooling], device=str(method.device), local_files_only=True).eval()


def with_tuned_weights(method: Method, weights: Mapping[str, Tensor], name: str) -> Method:
    """The method with other values for these weights of its network, or of `library_model_of(method)`."""
    if is_pocket(method.recipe):
        tuned = assemble(name, method.recipe, method.device)
        assert isinstance(tuned, Pipeline)
        tuned.restore(method.state())
        tuned.network.load_state_dict(weights, strict=False)
        return tuned
    model = _model_of(method)
    return assemble(
        name, method.recipe, method.device, version=ModelVersion(model.revision, {**model.tuned, **weights})
    )


def export_model(method: Method, folder: Path) -> None:
    """Write a folder that sentence-transformers loads. It also keeps the card, and which texts were trained on."""
    network, prompts = copy.copy(library_model_of(method)), method.prompts
    assert isinstance(method, Pipeline | LibraryMethod)
    assert prompts
    network.prompts = network.prompts | prompts._asdict() | ({"default": method.prompt} if method.prompt else {})
    network.default_prompt_name = "default" if method.prompt else None
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".") as staging:  # a failure leaves an older model whole
            with _model_of(method).calling_library():
                network.save(staging, create_model_card=False)
            write_method(Path(staging, TRAINING_RECORD), replace(method.to_saved(), state={}))
            for path in sorted(Path(staging).iterdir(), key=lambda path: path.name == MODULES):
                shutil.rmtree(folder / path.name, ignore_errors=True)
                path.replace(folder / path.name)
        (folder / MANIFEST).unlink(missing_ok=True)  # `load` would take a method that was saved here earlier
    except Exception as error:  # safetensors reports a full disk with an error of its own
        raise user_error("write", path=folder, reason=getattr(error, "strerror", None) or first_line(error)) from error


def _model_of(method: Method) -> LibraryModel:
    if isinstance(method, LibraryMethod):
        return method.model
    recipe = method.recipe
    if isinstance(method, Pipeline) and (model := method.model) and not recipe.adjustments:
        has_pooling = recipe.pooling.name in _LIBRARY_POOLINGS and isinstance(method.source, Transformer)
        is_plain = "layer" not in recipe.vectors.settings and not recipe.pooling.settings and method.dependencies()
        if is_plain and (recipe.follows_model or has_pooling):
            return model
    raise user_error("not_tunable", method=method.id)
