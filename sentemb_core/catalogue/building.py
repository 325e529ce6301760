"""Composes a method from parts. A combination that cannot work raises an error that gives the reason."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import torch

from sentemb_core.catalogue.assembling import assemble
from sentemb_core.catalogue.entries import BY_ID, CATALOGUE, languages_of
from sentemb_core.catalogue.entry import HUB_PREFIX
from sentemb_core.catalogue.loading import load
from sentemb_core.catalogue.trained_entries import has_learned_pooling
from sentemb_core.errors import first_line, user_error
from sentemb_core.files.hub.hub_models import absolute_name
from sentemb_core.layers import registry
from sentemb_core.layers.sources.own_table import OwnTable
from sentemb_core.layers.sources.word_table import BUNDLED_TABLES
from sentemb_core.messages import Message
from sentemb_core.models.concatenation import MAX_MEMBERS, Concatenation
from sentemb_core.models.memory_fallback import make_with_cpu_fallback
from sentemb_core.models.method import Method
from sentemb_core.models.pipeline import Pipeline
from sentemb_core.models.recipe import Recipe, Step, step
from sentemb_core.runtime.devices import CPU, choose_device
from sentemb_core.runtime.memory import MB, Cache
from sentemb_core.text.reference import fitting_sentences
from sentemb_core.text.tokeniser import UNITS

# The reference corpus's pooled vectors are cached, so that moving an adjustment's slider need not run a model again.
_reference_vectors: Cache[torch.Tensor] = Cache(32 * MB, lambda vectors: vectors.nbytes)


def build(
    *,
    tokens: str | Step | None = None,
    vectors: str | Step | OwnTable = "plain",
    encoder: str | None = None,
    pooling: str | Step = "mean",
    adjustments: Iterable[str | Step] = (),
    corpus: Iterable[str] | None = None,
    name: str = "built",
    device: str | torch.device = "auto",
) -> Method:
    """Make a method from parts. Give each part by its name, or as `part(name, **settings)`; docs/build.md lists them.

    Args:
        tokens: How text is split: "words" (the default), "characters" or "segmented". A pretrained model takes none.
        vectors: "plain", "tuned", "both" (those two side by side), "one-hot", "hf:<hub id or folder>", or a table from
            `read_vectors`.
        encoder: The id of a trained method, such as "gru-decay", whose encoder is used with its weights.
        pooling: A pooling, such as "max" or "sif", or the id of a trained method whose learned pooling is used.
        adjustments: Changes to the pooled vector, such as "whiten", which are applied in the order given.
        corpus: Sentences to fit the method on. Without them, adjustments are fitted on the bundled reference corpus,
            and a count method must be fitted later with `fit`.
        name: The new method's id.
        device: "auto" (CUDA, then MPS, then the CPU), or any torch device.

    Returns:
        The method. Its `notes` list any doubts, such as a corpus that is small for the fit.

    Raises:
        SentembError: If a part or setting is unknown or out of range, if the parts do not work together, or if the
            corpus is too small.

    Example:
        >>> import sentemb_core as se
        >>> method = se.build(pooling=se.part("sif", a=1e-4), adjustments=[se.part("whiten", size=64)])
        >>> method.encode(["I enjoy tea."]).shape
        (1, 64)
    """
    table = vectors if isinstance(vectors, OwnTable) else None
    source = step("file") if isinstance(vectors, OwnTable) else _vectors_step(_as_step(vectors))
    listed = adjustments if isinstance(adjustments, Iterable) and not isinstance(adjustments, str) else [adjustments]
    pooling = _as_step(pooling)
    adjustment_steps = tuple(_as_step(given) for given in listed if given is not None)
    trained_id = _trained_method_id(encoder, pooling, source)
    recipe = Recipe(
        tokens=_tokens_step(tokens, source),
        vectors=source,
        encoders=BY_ID[encoder].recipe.encoders if encoder else (),
        pooling=BY_ID[pooling.name].recipe.pooling if pooling.name == trained_id else pooling,
        adjustments=adjustment_steps,
    )
    _check_combination(recipe)

    def make(target: torch.device) -> Method:
        try:
            made = assemble(str(name), recipe, target, table and table.to(target))
        except (ValueError, TypeError, KeyError) as error:
            raise user_error("cannot_build", reason=first_line(error)) from error
        if trained_id and isinstance(made, Pipeline):
            _copy_trained_weights(made, trained_id, with_pooling=pooling.name == trained_id)
        return made

    method = make_with_cpu_fallback(str(name), choose_device(device), make)
    if not isinstance(method, Pipeline):
        return method if corpus is None else method.fit(corpus)
    if corpus is None:
        method = method.run_within_memory(lambda placed: _fit_on_reference(placed, trained_id))
    else:
        method = method.fit(corpus)
    if trained_id and (recipe.tokens.name == "characters" or recipe.pooling != BY_ID[trained_id].recipe.pooling):
        method.notes = [*method.notes, Message("note.trained_otherwise", method=trained_id)]
    return method


def concatenate(methods: Sequence[Method], name: str = "built") -> Method:
    """Join methods into one, whose vector is their vectors side by side, each scaled to unit length.

    Args:
        methods: Two to six methods. Each must give sentence vectors, and none may be a concatenation itself.
        name: The new method's id.

    Returns:
        A method whose cosine is the mean of the members' cosines, wherever no member's vector is zero. Its vectors
        are sparse if any member's are. Its `fit` fits only the members that count words.

    Raises:
        SentembError: If there are too few or too many methods, or if one of them cannot be joined.

    Example:
        >>> import sentemb_core as se
        >>> se.concatenate([se.load("mean"), se.load("max")]).encode(["I enjoy tea."]).shape
        (1, 256)
    """
    members = list(methods) if isinstance(methods, Sequence) else []
    if not (2 <= len(members) <= MAX_MEMBERS and all(isinstance(member, Method) for member in members)):
        raise user_error("members", most=MAX_MEMBERS)
    for member in members:
        if not member.has_vector:
            raise user_error("no_vector", method=member.id)
        if member.recipe.members:
            raise user_error("nested_members", method=member.id)
    return Concatenation(str(name), members)


def _as_step(given: object) -> Step:
    if not isinstance(given, str | Step):
        raise user_error("not_a_part", found=type(given).__name__)
    return step(given) if isinstance(given, str) else given


def _vectors_step(given: Step) -> Step:
    if given.name.startswith(HUB_PREFIX):
        return step("pretrained", model=absolute_name(given.name.removeprefix(HUB_PREFIX)), **given.settings)
    if given.name not in (*BUNDLED_TABLES, "one-hot") or given.settings:
        raise user_error("unknown_part", flag="vectors", name=given.name, known="plain, tuned, both, one-hot, hf:…")
    return step("one-hot") if given.name == "one-hot" else step("table", table=given.name)


def _tokens_step(given: str | Step | None, source: Step) -> Step:
    if source.name == "pretrained":
        if given is not None:
            raise user_error("model_tokens")
        return step("model")
    tokens = _as_step(given or "words")
    if tokens.name not in UNITS:
        raise user_error("unknown_part", flag="tokens", name=tokens.name, known=", ".join(UNITS))
    if source.name == "one-hot":
        return replace(tokens, settings={"ngrams": [1, 1]} | tokens.settings)
    if "ngrams" in tokens.settings:
        raise user_error("ngrams_need_counts")
    return tokens


def _trained_method_id(encoder: str | None, pooling: Step, source: Step) -> str | None:
    """The id of the trained method whose weights the encoder or the pooling needs, if any."""
    if encoder is not None and not (isinstance(encoder, str) and encoder in BY_ID and BY_ID[encoder].recipe.encoders):
        known = ", ".join(entry.id for entry in CATALOGUE if entry.recipe.encoders)
        raise user_error("untrained_encoder", name=encoder, known=known)
    if pooling.name in registry.poolings() and registry.describe(pooling.name).needs_training:
        raise user_error("untrained_pooling", name=pooling.name)
    trained_id = encoder
    if pooling.name in BY_ID and has_learned_pooling(BY_ID[pooling.name]):
        trained_id = pooling.name
        own_encoder = trained_id if BY_ID[trained_id].recipe.encoders else None
        if encoder != own_encoder or pooling.settings:
            raise user_error("other_encoder", pooling=pooling.name, encoder=own_encoder)
    if trained_id and source != (own := BY_ID[trained_id].recipe.vectors):
        raise user_error("other_table", method=trained_id, table=own.settings["table"])
    return trained_id


def _check_combination(recipe: Recipe) -> None:
    pooling, adjustments = recipe.pooling.name, [adjustment.name for adjustment in recipe.adjustments]
    if recipe.counts_words or pooling in ("counts", "bm25") or "lsa" in adjustments:
        if not (recipe.counts_words and [pooling, *adjustments] in (["counts"], ["counts", "lsa"], ["bm25"])):
            raise user_error("counts_together")
        return
    special = "model" if recipe.model else "maxsim"
    if pooling not in (*registry.poolings(), special):
        usable = [name for name, kind in registry.poolings().items() if not kind.needs_training]
        raise user_error("unknown_part", flag="pooling", name=pooling, known=", ".join([*usable, special]))
    if recipe.model and registry.describe(pooling).needs_frequencies:
        raise user_error("needs_frequencies", pooling=pooling)
    for name in adjustments:
        if name not in registry.adjustments():
            raise user_error("unknown_part", flag="adjustments", name=name, known=", ".join(registry.adjustments()))


def _copy_trained_weights(method: Pipeline, trained_id: str, with_pooling: bool) -> None:
    trained: Any = load(trained_id, method.device)
    for name, part in method.network.parts().items():
        if name != "pooling" or with_pooling:
            part.restore(trained.network.parts()[name].state())


def _fit_on_reference(method: Pipeline, trained_id: str | None) -> Pipeline:
    """Fit the adjustments on the reference corpus. A catalogue recipe gets its shipped fit, made on far more text."""
    if not any(adjustment.is_fitted_on_corpus for adjustment in method.adjustments):
        return method
    for entry in CATALOGUE:
        if entry.ships_fitted and entry.recipe == method.recipe:
            method.restore(load(entry.id, method.device).state())
            return method
    corpus = [sentence for language in languages_of(method.recipe) for sentence in fitting_sentences(language)]
    key = repr(replace(method.recipe, adjustments=())), trained_id, getattr(method.source, "digest", "")
    pooled = _reference_vectors.get_or_make(key, lambda: method.pool(corpus).to(CPU))
    fitted = method.with_adjustments_fitted(lambda: pooled.to(method.device))
    fitted.notes.insert(0, Message("note.reference_fit", count=int(pooled.any(1).sum())))
    return fitted
