"""The values of the panels' controls. They are kept by each control's key, so a new control needs no field."""

from collections.abc import Callable, Container
from typing import Annotated

from pydantic import AfterValidator, Field

from sentemb_core.runtime.digest import digest

MOST_PICKS = 100
_ABOUT = "@"


def _latest(picks: dict[str, str]) -> dict[str, str]:
    return dict(list(picks.items())[-MOST_PICKS:])


# Too many are cut and not refused, because joining two tabs' picks can pass the limit.
Picks = Annotated[dict[Annotated[str, Field(max_length=500)], str], AfterValidator(_latest)]


def one_of(options: Container[object]) -> Callable[[object], object]:
    """A validator for a field whose values are listed elsewhere, where a `Literal` would repeat them."""

    def check(value: object) -> object:
        if value not in options:
            raise ValueError("it is not among the choices")
        return value

    return check


def keep_pick(picks: Picks, key: str, value: object) -> None:
    """Keep a control's value as text. At the limit, the pick that was made longest ago is forgotten."""
    picks.pop(key, None)
    picks[key] = str(value)
    if len(picks) > MOST_PICKS:
        del picks[next(iter(picks))]


def sentence_key(name: str, sentence: str) -> str:
    """The key of a control whose value belongs to one sentence, such as an edit of that sentence."""
    return f"{name}{_ABOUT}{digest([sentence])[:12]}"


def picks_about(picks: Picks, sentence: str | None) -> Picks:
    """A copy without the picks that belong to any other sentence."""
    ending = sentence_key("", sentence or "")
    return {key: value for key, value in picks.items() if _ABOUT not in key or key.endswith(ending)}
