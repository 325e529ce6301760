"""Shows pictures, and reports what the user chooses in them. The scripts in `assets/page/pictures/` draw them."""

import json
import re
from collections.abc import Callable
from importlib.metadata import version
from importlib.resources import files
from typing import Any, Literal

import streamlit as st
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from pages.state.visitor import workspace
from sentemb_core.figures.caption import Caption
from sentemb_core.figures.illustration import Illustration, OnChoose
from sentemb_core.figures.script import pictures_script
from sentemb_core.figures.serialisation import figure_json, illustration_json
from sentemb_core.figures.style import Figure
from sentemb_core.runtime.digest import digest

_PLOTLY = f"plotly-{version('plotly')}.js"
_PICTURES = f"pictures-{digest([pictures_script()])[:12]}.js"
_CACHE_FOR_A_YEAR = {"Cache-Control": "public, max-age=31536000, immutable"}
_TOOLS_PIXELS = 26  # the height of the buttons under a picture, in pictures.css


def _serve_script(request: Request) -> Response:
    if request.url.path.endswith(_PICTURES):
        return Response(pictures_script(), media_type="text/javascript", headers=_CACHE_FOR_A_YEAR)
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"), headers=_CACHE_FOR_A_YEAR)


# The server itself hands out the scripts. The routes match under any folder, since a proxy may put the app in one.
SCRIPT_ROUTES = [Route(f"/{{folder:path}}{name}", _serve_script) for name in (_PLOTLY, _PICTURES)]


def _component(name: str, html: str, call: str) -> Callable[..., Any]:
    """Streamlit sends a component's script with each of its uses, so this one only fetches and calls the real one."""
    script = f"""export default function ({{ data, parentElement, setTriggerValue, setStateValue }}) {{
        const call = () => sentembPictures.{call};
        window.sentembPictures ? call() : import(new URL("{_PICTURES}", location.href)).then(call);
    }}"""
    return st.components.v2.component(f"sentemb_{name}", html=html, js=script, isolate_styles=False)


_preloader = _component("preloader", "<div></div>", f'loadPlotly("{_PLOTLY}")')
_picture = _component(
    "picture",
    '<div class="se-picture" role="figure" aria-busy="true"></div>',
    f"""receive(parentElement.querySelector(".se-picture, .se-linked-maps"), data, "{_PLOTLY}",
        (kind, value) => (kind === "maps" ? setStateValue : setTriggerValue)("chosen", value))""",
)


def preload() -> None:
    """Have the browser fetch the scripts while the server works out the first results."""
    _preloader(key="plotly")


def show(figure: Figure, key: str, caption: Caption, on_click: Callable[..., object] | None = None) -> None:
    """Draw a Plotly figure. `on_click` gets the `customdata` of a point that is clicked, or chosen by keyboard."""
    on_choose = (lambda numbers: on_click(*map(int, numbers))) if on_click else None
    mount("figure", figure_json(figure, caption), key, on_choose, int(figure["layout"]["height"]) + _TOOLS_PIXELS)


def illustrate(illustration: Illustration, key: str, on_choose: OnChoose | None = None) -> None:
    mount("illustration", illustration_json(illustration), key, on_choose)


def mount(
    kind: Literal["figure", "illustration", "maps"],
    picture: str,
    key: str,
    on_choose: Callable[[Any], object] | None = None,
    height: int | Literal["content"] = "content",
    **more: object,
) -> None:
    """Send a picture's JSON to the browser. `assets/page/pictures/entry.js` says what `more` may hold.

    It goes as bytes, under a line about it. Streamlit would encode anything else as JSON two more times.
    """
    key = re.sub("_(?=_)", "_-", key)  # two underscores are reserved in a component's key

    def choose() -> None:
        if on_choose and (chosen := st.session_state[key].chosen):
            on_choose(chosen)

    about = {"kind": kind, "key": key, "language": workspace().language, "reports": bool(on_choose), **more}
    _picture(
        data=f"{json.dumps(about)}\n{picture}".encode(errors="replace"), key=key, height=height, on_chosen_change=choose
    )
