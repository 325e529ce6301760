"""An `Entry` describes one method without loading it, so that listing the methods needs no torch."""

from dataclasses import dataclass
from pathlib import Path

from sentemb_core.catalogue.formulas import recipe_formula
from sentemb_core.messages import Message
from sentemb_core.models.recipe import Recipe
from sentemb_core.paths import ASSETS
from sentemb_core.text.prompts import NO_EDITS, PromptEdits

HUB_PREFIX = "hf:"


@dataclass(frozen=True, eq=False)
class Entry:
    """One method of the catalogue, as `methods` returns it.

    Attributes:
        id: The name that `load` takes.
        family: The group of related methods that it belongs to, such as "counts".
        recipe: The part, with its settings, that it uses at each step.
        paper: The paper that it comes from, or "".
        languages: The languages that it reads, of "en" and "zh".
        download_mb: The size of its download in megabytes. It is 0 if there is none, or the size is not known.
        trained: Whether it ships with weights that this project trained over the bundled word table.
        formula: Its formula, in LaTeX.
        has_vector: Whether `encode` works.
        needs_fit: Whether `fit` must be called first.
        needs_download: Whether its first `load` downloads a pretrained model.
        sparse: Whether `encode` returns a SciPy CSR matrix.

    Example:
        >>> import sentemb_core as se
        >>> entry = se.methods()[0]
        >>> entry.id, entry.family, entry.needs_fit
        ('one-hot', 'counts', True)
    """

    id: str
    family: str
    recipe: Recipe
    paper: str = ""
    languages: tuple[str, ...] = ("en", "zh")
    download_mb: int = 0
    trained: bool = False
    own_formula: str = ""  # replaces the formulas of its parts, where it says more than they do
    prompts: PromptEdits = NO_EDITS  # a visitor's edits; they change only searches, so `key` leaves them out

    @property
    def key(self) -> str:
        """Identifies the method in caches in memory. Two entries with one key have the same name and vectors."""
        return self.id

    @property
    def formula(self) -> str:
        return self.own_formula or recipe_formula(self.recipe)

    @property
    def has_vector(self) -> bool:
        return not self.recipe.matches_words

    @property
    def needs_fit(self) -> bool:
        return any(recipe.counts_words for recipe in self.recipe.each)

    @property
    def needs_download(self) -> bool:
        return self.recipe.model is not None

    @property
    def sparse(self) -> bool:
        return any(recipe.counts_words and not recipe.adjustments for recipe in self.recipe.each)

    @property
    def is_distilled(self) -> bool:
        """Whether we trained it to imitate a larger model."""
        return self.trained and self.family == "pretrained"

    @property
    def ships_fitted(self) -> bool:
        """Whether `assets/fitted/<id>` holds state for it."""
        return bool(self.recipe.adjustments) and not self.needs_fit

    @property
    def shipped_folder(self) -> Path | None:
        """The saved method that `load` reads for this id, if the recipe alone is not enough."""
        if self.trained:
            return ASSETS / "trained" / self.id
        return ASSETS / "fitted" / self.id if self.ships_fitted else None

    def text(self, field: str) -> Message:
        """Return its display name if `field` is "name", or its one-line description if `field` is "about"."""
        if self.id.startswith(HUB_PREFIX):
            model = self.id.removeprefix(HUB_PREFIX)
            return Message(f"method.hf.{field}", model=model, short=model.replace("\\", "/").rstrip("/").split("/")[-1])
        return Message(f"method.{self.id}.{field}")

    @property
    def symbols(self) -> Message:
        """Says what the letters of its formula stand for."""
        if self.id.startswith(HUB_PREFIX):
            return Message("symbols.hub")
        return Message("symbols.pocket" if self.is_distilled else f"symbols.{self.family}")

    def __repr__(self) -> str:
        return f"Entry(id={self.id!r}, family={self.family!r})"


@dataclass(frozen=True, eq=False, repr=False)
class BuiltEntry(Entry):
    """The entry for a method that a user built. It shows their name for it, and lists its parts as its description."""

    name: str = ""

    def text(self, field: str) -> Message:
        if field == "name":
            return Message("method.built.name", name=self.name)
        if self.recipe.members:
            return Message("method.built.members", count=len(self.recipe.members))
        return listed_parts(self.recipe)


def listed_parts(recipe: Recipe) -> Message:
    """Describe a method that is not a concatenation by its parts, in order."""
    source = recipe.vectors
    if recipe.is_black_box:
        return Message(f"part.{source.name}")
    described: Message | str = Message(f"part.{source.settings.get('table', source.name)}")
    if recipe.model:
        described = recipe.model.rstrip("/").rpartition("/")[2]
    for step in (*recipe.encoders, recipe.pooling, *recipe.adjustments):
        described = Message("method.built.then", first=described, second=Message(f"part.{step.name}"))
    assert isinstance(described, Message)
    return described
