"""The schema of `method.json`, against which Pydantic validates a saved method's manifest."""

from contextlib import suppress
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictInt, TypeAdapter, ValidationError, field_validator

from sentemb_core.messages import LANGUAGES, Message
from sentemb_core.models.cards import Card
from sentemb_core.models.recipe import Recipe

Schema = TypeVar("Schema", bound=BaseModel)

_MAX_NOTES = 20
_CARD = TypeAdapter(Card | None, config=ConfigDict(extra="forbid"))
_CARD_CONTAINERS = ("card", "tasks", "data", "curve", "fine_tuning", "gains")


class ManifestHeader(BaseModel):
    """The keys that every format version has. They are read first, as a newer version may change the others."""

    format: Literal["sentemb-method"]
    format_version: float = Field(strict=True, ge=1)
    id: str


class SavedStep(BaseModel):
    name: str
    settings: dict[str, Any]


class SavedRecipe(BaseModel):
    """The keys that a recipe must have. Filling in `Recipe`'s defaults would load a damaged file as another method."""

    tokens: SavedStep
    vectors: SavedStep
    encoders: list[SavedStep]
    pooling: SavedStep
    adjustments: list[SavedStep]
    members: list["SavedRecipe"] = []


class Manifest(ManifestHeader):
    """A manifest of format 1. docs/file-formats.md describes each key."""

    recipe: Recipe
    depends_on: dict[str, Any]
    weights: str
    card: Card | None
    notes: list[Any] = []
    state: dict[str, StrictInt | list[str]]

    @field_validator("recipe", mode="before")
    @classmethod
    def _require_every_key(cls, recipe: Any) -> Any:
        SavedRecipe.model_validate(recipe)
        return recipe

    @field_validator("card", mode="plain")
    @classmethod
    def _read_card(cls, card: Any) -> Card | None:
        """A card of the wrong structure is damage. Its values are only a record, so they are kept as they are."""
        try:
            _CARD.validate_python(card)
        except ValidationError as error:
            for problem in error.errors():
                key = next((key for key in reversed(problem["loc"]) if isinstance(key, str)), "card")
                if key in _CARD_CONTAINERS or problem["type"] in ("missing", "unexpected_keyword_argument"):
                    raise
        return None if card is None else Card.from_dict(card)

    def known_notes(self) -> list[Message]:
        """Skip the notes that this version has no text for, because they must not keep the method from opening."""
        messages = []
        for note in self.notes[:_MAX_NOTES]:
            with suppress(LookupError, ValueError, TypeError, ArithmeticError, AttributeError):
                message = Message(note["key"], **note["values"])
                if message.key.startswith("note.") and all(map(message.render, LANGUAGES)):
                    messages.append(message)
        return messages


def validated(schema: type[Schema], stored: object) -> Schema:
    """Validate parsed JSON. The ValueError that this raises names the first key at fault, in one line."""
    try:
        return schema.model_validate(stored)
    except ValidationError as error:
        problem = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, problem['loc'])) or 'the manifest'}: {problem['msg']}") from error
