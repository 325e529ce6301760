"""Joins the script that draws every picture, on a page and in a handout."""

import json
from functools import cache

from sentemb_core.figures import style
from sentemb_core.figures.illustration import texts_under
from sentemb_core.messages import LANGUAGES
from sentemb_core.paths import ASSETS

_FOLDER = ASSETS / "page"
# The scripts in `pictures/`. A class must come after the one that it extends.
_HOST_FILES = (
    "picture",
    "enlarging",
    "saving",
    "keyboard",
    "illustration",
    "chart",
    "map_names",
    "corpus_points",
    "corpus_maps",
    "entry",
)


@cache
def pictures_script() -> str:
    """Return the script. It adds its own styles to the page, and defines `window.sentembPictures` and nothing else."""
    colours = {"signed": style.SIGNED, "positive": style.POSITIVE, "focus": style.FOCUS}
    colours |= {"blue": style.SOLID_BLUE, "orange": style.SOLID_ORANGE, "mark": style.MARK}
    styles = _read("pictures/*.css", "illustrations/*.css")
    return f"""(() => {{
"use strict";
const COLOURS = {json.dumps(colours)};
document.head.append(Object.assign(document.createElement("style"), {{ textContent: {json.dumps(styles)} }}));
{_read("illustrations/*.js")}
{{
const TEXTS = {json.dumps({language: texts_under("picture_tools", language) for language in LANGUAGES})};
{_read(*(f"pictures/{name}.js" for name in _HOST_FILES))}
}}
}})();
"""


def _read(*patterns: str) -> str:
    return "\n".join(path.read_text("utf-8") for pattern in patterns for path in sorted(_FOLDER.glob(pattern)))
