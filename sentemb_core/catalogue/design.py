"""A design is a method as the Build page edits it. It also knows which parts fit each step, given the earlier ones.

Making a design imports no torch. Asking what fits it imports the parts' classes.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from sentemb_core.catalogue.entries import BY_ID, CATALOGUE, find_entry
from sentemb_core.catalogue.entry import HUB_PREFIX, Entry
from sentemb_core.catalogue.trained_entries import TRAINED, has_learned_pooling
from sentemb_core.layers import registry
from sentemb_core.layers.description import PoolingInput, Setting
from sentemb_core.models.recipe import Step, step

OWN_VECTORS = "file"
TABLES = ("plain", "tuned", "both", "one-hot", OWN_VECTORS)  # the choices of vectors, other than pretrained models
LONGEST_NGRAM = 5  # that Build offers
# Each pretrained model of the catalogue, as `hf:<hub id>`, with the id of a method that uses it.
MODELS = {HUB_PREFIX + entry.recipe.model: entry.id for entry in CATALOGUE if entry.recipe.model}
# The poolings that head Build's menus. All others follow in the registry's order, so a new one need not be listed.
_MENU_ORDER = (
    *("first", "mean", "max", "last", "last-state", "decay", "min-variance", "power-pool", "log-sum-exp"),
    *("power-means", "tfidf-mean", "sif", "usif", "disc", "softmax", "attention", "bottleneck"),
)


@dataclass(frozen=True)
class Design:
    """The arguments of `build`, and the methods to concatenate with its result."""

    tokens: Step = field(default_factory=lambda: step("words"))
    vectors: Step = field(default_factory=lambda: step("plain"))
    encoder: str | None = None  # the id of the trained method whose encoder is used
    pooling: Step = field(default_factory=lambda: step("mean"))
    adjustments: tuple[Step, ...] = ()
    fits_typed: bool = False  # whether it is fitted on the user's sentences instead of the reference corpus
    beside: tuple[str, ...] = ()  # the ids of the methods to concatenate with it

    @property
    def counts_words(self) -> bool:
        return self.vectors.name == "one-hot"

    @property
    def uses_model(self) -> bool:
        return self.vectors.name.startswith(HUB_PREFIX)

    @property
    def has_statistics(self) -> bool:
        """Whether the user can choose a corpus to fit it on. A count method is always fitted on their sentences."""
        parts = ((registry.describe(part.name), part.settings) for part in (self.pooling, *self.adjustments))
        return not self.counts_words and any(kind.learns_from_corpus(kind.complete(given)) for kind, given in parts)

    def downloads(self) -> list[Entry]:
        """A catalogue entry that downloads the design's pretrained model, or nothing if it has no such model."""
        return [find_entry(MODELS.get(self.vectors.name, self.vectors.name))] if self.uses_model else []

    def encoders(self) -> list[str]:
        """The ids of the trained methods whose encoder fits, as it was trained over the same table."""
        table = step("table", table=self.vectors.name)
        return [entry.id for entry in CATALOGUE if entry.recipe.encoders and entry.recipe.vectors == table]

    def poolings(self) -> list[str]:
        """The names of the poolings that fit, or for a learned one its trained method's id. The default comes first."""
        if self.counts_words:
            return ["counts", "bm25"]
        if self.uses_model:
            return ["model", *_poolings_over("model")]
        if self.encoder:
            trained_with = design_of(BY_ID[self.encoder]).pooling.name
            return list(dict.fromkeys([trained_with, *_poolings_over("encoder")]))
        return [*_poolings_over("table", with_trained=self.vectors.name == "plain"), "maxsim"]

    def adjustment_names(self) -> tuple[str, ...]:
        """The adjustments that fit, in the order in which they are applied."""
        if self.counts_words:
            return ("lsa",) if self.pooling.name == "counts" else ()
        return () if self.pooling.name == "maxsim" else tuple(registry.adjustments())

    def changed(self, **changes: Any) -> "Design":
        """A copy with these fields changed. Any later step that no longer fits is replaced or dropped."""
        design = replace(self, **changes)
        if design.encoder not in design.encoders():
            design = replace(design, encoder=None)
        if design.encoder and design.encoder != self.encoder:
            design = replace(design, pooling=design_of(BY_ID[design.encoder]).pooling)
        elif design.pooling.name not in design.poolings():
            design = replace(design, pooling=with_defaults(design.poolings()[0]))
        settings = {k: v for k, v in design.tokens.settings.items() if v and (k != "ngrams" or design.counts_words)}
        chosen = {adjustment.name: adjustment for adjustment in design.adjustments}
        return replace(
            design,
            tokens=Step(design.tokens.name, settings),
            adjustments=tuple(chosen[name] for name in design.adjustment_names() if name in chosen),
            beside=design.beside if design.pooling.name != "maxsim" else (),
        )

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments of `build`. For the user's own vectors, the caller must replace `vectors`."""
        given = {"tokens": None if self.uses_model else self.tokens, "vectors": self.vectors, "encoder": self.encoder}
        return {**given, "pooling": self.pooling, "adjustments": list(self.adjustments)}


def _poolings_over(source: PoolingInput, with_trained: bool = False) -> list[str]:
    """The menu of poolings for this input. `with_trained` adds the methods that trained a pooling and no encoder."""
    poolings, menu = registry.poolings(), []
    for name in dict.fromkeys([*_MENU_ORDER, *poolings]):
        kind = poolings[name]
        fits = source in kind.offered_over and not (kind.needs_frequencies and source == "model")
        if fits and not kind.needs_training:
            menu.append(name)
        elif fits and with_trained:
            menu += [entry.id for entry in TRAINED if entry.recipe.pooling.name == name and not entry.recipe.encoders]
    return menu


def offered_settings(name: str) -> dict[str, Setting]:
    """The settings of this part that have a control on Build."""
    return {key: setting for key, setting in registry.describe(name).settings.items() if setting.offered}


def with_defaults(name: str) -> Step:
    """The part with the settings that the Build page starts it with."""
    return Step(name, {key: setting.start for key, setting in offered_settings(name).items()})


def vectors_named(name: str) -> Step:
    """The vectors as Build's menu gives them. A model of the catalogue comes with the prompts that it has there."""
    return step(name, **BY_ID[MODELS[name]].recipe.prompt_settings) if name in MODELS else step(name)


def design_of(entry: Entry) -> Design:
    """The design that builds a catalogue method again."""
    recipe = entry.recipe
    vectors = HUB_PREFIX + recipe.model if recipe.model else recipe.vectors.settings.get("table", "one-hot")
    return Design(
        tokens=step("words") if recipe.model else recipe.tokens,
        vectors=step(vectors, **recipe.prompt_settings),
        encoder=entry.id if recipe.encoders else None,
        pooling=step(entry.id) if has_learned_pooling(entry) else recipe.pooling,
        adjustments=recipe.adjustments,
    )
