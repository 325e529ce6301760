"""A recipe is plain data that names the part, with its settings, that a method uses at each of its five steps."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

# The settings of a pretrained model that replace its own prompts: for any text, for queries, and for documents.
PROMPT_SETTINGS = ("prompt", "query_prompt", "document_prompt")


@dataclass(frozen=True)
class Step:
    """A part's name and its settings, which must survive JSON unchanged (lists, not tuples)."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)


def step(name: str, /, **settings: Any) -> Step:
    """Name a part together with its settings, for `build`. It is exported as `sentemb_core.part`.

    Args:
        name: The name of a tokeniser, encoder, pooling or adjustment. docs/build.md lists them.
        **settings: The part's settings. They are not checked here: `build` raises SentembError for a wrong one.

    Returns:
        A value that `build` takes wherever it takes a part's name.

    Example:
        >>> import sentemb_core as se
        >>> se.build(pooling=se.part("max", sides=["max", "min"])).encode(["I enjoy tea."]).shape
        (1, 256)
    """
    return Step(name, {key: _json_value(value) for key, value in settings.items()})


def _json_value(value: Any) -> Any:
    """Convert arrays, sets and NumPy's numbers to the lists and numbers that JSON can hold."""
    if hasattr(value, "tolist"):
        return value.tolist()
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    return [_json_value(item) for item in value] if is_list else value


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The steps of a method: text → tokens → token vectors → encoders → pooling → adjustments → sentence vector."""

    tokens: Step = field(default_factory=lambda: step("words"))
    vectors: Step = field(default_factory=lambda: step("table", table="plain"))
    encoders: tuple[Step, ...] = ()
    pooling: Step
    adjustments: tuple[Step, ...] = ()
    members: tuple["Recipe", ...] = ()  # only a concatenation has members, and its own steps are placeholders

    @property
    def each(self) -> tuple["Recipe", ...]:
        """The members of a concatenation, or this recipe alone."""
        return self.members or (self,)

    @property
    def counts_words(self) -> bool:
        return self.vectors.name == "one-hot"

    @property
    def matches_words(self) -> bool:
        """Whether a sentence stays a matrix of word vectors, with no pooling to one vector."""
        return self.pooling.name == "maxsim"

    @property
    def search_score(self) -> Literal["cosine", "bm25", "maxsim"]:
        """What a search ranks by. BM25's scores start at 0 and have no upper limit. The others lie from −1 to 1."""
        return "bm25" if self.pooling.name == "bm25" else "maxsim" if self.matches_words else "cosine"

    @property
    def model(self) -> str | None:
        """The hub id or folder of the pretrained model, if there is one."""
        return str(self.vectors.settings["model"]) if self.vectors.name == "pretrained" else None

    @property
    def is_black_box(self) -> bool:
        """Whether the vectors are made outside this package: by a server, by a user's function, or beforehand."""
        return self.pooling.name == "black-box"

    @property
    def is_served(self) -> bool:
        return self.vectors.name == "endpoint"

    @property
    def prompt_settings(self) -> dict[str, str]:
        """Those of `PROMPT_SETTINGS` that the recipe gives."""
        return {name: self.vectors.settings[name] for name in PROMPT_SETTINGS if name in self.vectors.settings}

    @property
    def follows_model(self) -> bool:
        """Whether pooling and scaling come from the model's own sentence-transformers settings."""
        return self.pooling.name == "model"


def pretrained(model: str, pooling: str = "model", **prompts: str) -> Recipe:
    """Return the recipe for a Hugging Face model. By default it pools as the model's own settings say."""
    return Recipe(tokens=step("model"), vectors=step("pretrained", model=model, **prompts), pooling=step(pooling))


def black_box(source: Literal["endpoint", "function", "vectors"]) -> Recipe:
    """Return the recipe for a method whose vectors are made outside this package."""
    return Recipe(vectors=step(source), pooling=step("black-box"))
