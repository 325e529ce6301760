"""Writes the Python code that builds or loads a method. Values are written with `repr`, so users' text stays text."""

from collections.abc import Sequence
from dataclasses import dataclass

from sentemb_core.catalogue.design import OWN_VECTORS, Design
from sentemb_core.messages import Message
from sentemb_core.models.recipe import Recipe, Step
from sentemb_core.runtime.method_ids import FUNCTION_PREFIX
from sentemb_core.text.prompts import NO_EDITS, PromptEdits


@dataclass(frozen=True)
class MethodSource:
    """What a program must know of a method in order to load it and use it."""

    name: str  # an id or a path, as `--method` takes it
    recipe: Recipe
    needs_fit: bool = False
    prompts: PromptEdits = NO_EDITS
    is_download: bool = False  # whether `name` is the file that the app offers of a visitor's own method

    @property
    def call(self) -> str:
        """The expression that gives the method."""
        if self.name.startswith(FUNCTION_PREFIX):
            return f"se.from_function(resolve_name({self.name.removeprefix(FUNCTION_PREFIX)!r}), {self.name!r})"
        edits = (f", {role}_prompt={text!r}" for role, text in self.prompts._asdict().items() if text is not None)
        return f"se.load({self.name!r}{''.join(edits)})"

    @property
    def imports(self) -> list[str]:
        """What `call` needs besides this package."""
        return ["from pkgutil import resolve_name"] if self.name.startswith(FUNCTION_PREFIX) else []

    @property
    def notes(self) -> list[Message]:
        """What the reader must do or know before the call works."""
        applies = {
            "download": self.is_download,
            "key": self.recipe.is_served,
            "vectors": self.knows_only_its_texts,
            "array": self.knows_only_its_texts and self.name.lower().endswith(".npy"),
        }
        return [Message(f"usage.{key}") for key in applies if applies[key]]

    @property
    def knows_only_its_texts(self) -> bool:
        return any(recipe.vectors.name == "vectors" for recipe in self.recipe.each)

    @property
    def is_sparse(self) -> bool:
        return any(recipe.counts_words and not recipe.adjustments for recipe in self.recipe.each)


def prompt_edits(recipe: Recipe) -> PromptEdits:
    """The search prompts that a recipe sets. If its models differ in one, that was saved with it and is left out."""
    models = [each.prompt_settings for each in recipe.each if each.model or each.prompt_settings]
    choices = ({settings.get(f"{role}_prompt") for settings in models} for role in PromptEdits._fields)
    return PromptEdits(*(each.pop() if len(each) == 1 else None for each in choices))


def python_for(
    design: Design, name: str, own_file: tuple[str, int] | None, beside: Sequence[str], needs_fit: bool
) -> str:
    """The code that builds the design under this name.

    `own_file` is the path and `max_words` of the user's vector file. `beside` holds `load`'s argument for each method
    to concatenate.
    """
    arguments = {key: _code(value) for key, value in design.arguments().items() if value}
    if design.vectors.name == OWN_VECTORS and own_file:
        arguments["vectors"] = f"se.read_vectors({own_file[0]!r}, max_words={own_file[1]})"
    if design.fits_typed and design.has_statistics:
        arguments["corpus"] = "sentences"
    lines = ["import sentemb_core as se", "", "method = se.build("]
    lines += [f"    {key}={code}," for key, code in {**arguments, "name": repr(name)}.items()] + [")"]
    if beside:
        others = ", ".join(f"se.load({other!r})" for other in beside)
        lines.append(f"method = se.concatenate([method, {others}], name={name!r})")
    if needs_fit:
        lines.append("method = method.fit(sentences)")
    return "\n".join([*lines, "scores = method.similarity(sentences)"])


def _code(value: str | Step | list[Step]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_code, value))}]"
    if isinstance(value, str) or not value.settings:
        return repr(value if isinstance(value, str) else value.name)
    return f"se.part({value.name!r}, {', '.join(f'{key}={setting!r}' for key, setting in value.settings.items())})"
