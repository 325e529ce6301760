"""Shows linked maps of a corpus, on which the user selects sentences."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from pages.ui import charts
from sentemb_core.corpus.masks import from_bits, to_bits
from sentemb_core.figures.serialisation import plain_json

if TYPE_CHECKING:  # these import torch, which the server starts without
    from sentemb_core.corpus.sample import Sample
    from sentemb_core.layers.neighbours import RowNumbers
    from sentemb_core.panels.corpus.every_point import EveryPoint

_NOT_KEPT = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_offered: WeakValueDictionary[str, "EveryPoint"] = WeakValueDictionary()  # by token, while a visitor's job holds them


def draw(
    maps: dict[str, Any], mapped: "Sample", selected: "RowNumbers", on_select: Callable[["RowNumbers"], object]
) -> None:
    """`maps` comes from `linked_maps`. `selected`, and what `on_select` gets, are rows of the collection."""
    rows = mapped.rows

    def select(selection: dict[str, Any]) -> None:
        if selection["sampleSize"] == len(rows):  # otherwise it was made on an earlier sample
            on_select(rows[from_bits(str(selection["bits"]), len(rows))])

    bits = to_bits(mapped.place_of_row[selected], len(rows)) if len(selected) else ""
    charts.mount("maps", plain_json(maps), "corpus-maps", select, selected=bits)


def offer(points: "EveryPoint") -> str:
    """Let the browser fetch these points, and return their address."""
    _offered[points.token] = points
    return f"points-{points.token}"


def _serve_points(request: Request) -> Response:
    """Answer with all the positions, or with the text of one point."""
    points, asked = _offered.get(request.path_params["token"]), request.query_params.get("point")
    if points and asked is None:
        return Response(points.packed, media_type="application/octet-stream", headers=_NOT_KEPT)
    text = points.text_of(int(asked)) if points and asked and asked.isdecimal() and len(asked) < 10 else None
    return PlainTextResponse((text or "").encode(errors="replace"), 200 if text else 404, _NOT_KEPT)


POINTS_ROUTE = Route("/{folder:path}points-{token}", _serve_points)
