"""What the catalogue says of one method."""

from dataclasses import dataclass
from pathlib import Path

from sentemb_core.messages import Message
from sentemb_core.methods.recipe import Recipe
from sentemb_core.paths import ASSETS

HUB_PREFIX = "hf:"


@dataclass(frozen=True, eq=False)
class Entry:
    """One method of the catalogue."""

    id: str
    family: str
    recipe: Recipe
    formula: str  # LaTeX
    paper: str = ""
    languages: tuple[str, ...] = ("en", "zh")
    download_mb: int = 0  # 0 where there is nothing to download, or the size is not known beforehand
    trained: bool = False  # by us, over the bundled plain table

    @property
    def has_vector(self) -> bool:
        return not self.recipe.matches_words

    @property
    def needs_fit(self) -> bool:
        return self.recipe.counts_words

    @property
    def needs_download(self) -> bool:
        return self.recipe.model is not None

    @property
    def sparse(self) -> bool:
        return self.recipe.counts_words and not self.recipe.adjustments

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
        """Its `name`, or its one line `about`."""
        if self.id.startswith(HUB_PREFIX):
            model = self.id.removeprefix(HUB_PREFIX)
            return Message(f"method.hf.{field}", model=model, short=model.replace("\\", "/").rstrip("/").split("/")[-1])
        return Message(f"method.{self.id}.{field}")

    def __repr__(self) -> str:
        return f"Entry(id={self.id!r}, family={self.family!r})"


def stacked(*lines: str) -> str:
    """A formula of several lines."""
    return r"\begin{gathered}" + r"\\".join(lines) + r"\end{gathered}"
