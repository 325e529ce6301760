"""The data of a corpus's linked maps, which `assets/page/pictures/corpus_maps.js` draws on a page and in a handout."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sentemb_core.corpus.groups import Groups, gathering_places
from sentemb_core.figures import placement
from sentemb_core.figures.caption import Caption, Say
from sentemb_core.figures.labels import shorten
from sentemb_core.figures.scatter_maps import UNGROUPED, group_colours
from sentemb_core.layers.neighbours import RowNumbers
from sentemb_core.layers.similarity import Floats

LONGEST_TEXT = 120  # characters of a mapped sentence; with the size of the sample, this bounds what is sent
_REACH = 1000  # positions are whole numbers within this distance of the middle, which are short to send
_PACKED_STEPS, _NOT_DRAWN = 32, -(2**15)  # packed positions are this much finer, since they can be zoomed further
_MOST_NAMED = 30


class MethodMap(NamedTuple):
    name: str  # of the method
    projection: str  # its name, and how far it can be trusted
    coordinates: Floats  # a row for each sampled sentence, which is NaN if the sentence has no vector


def linked_maps(
    say: Say,
    maps: Sequence[MethodMap],
    sentences: Sequence[str],
    rows: RowNumbers,
    groups: Groups,
    ungrouped_name: str,
    is_large: bool,
    address: str = "",
) -> dict[str, Any]:
    """These `rows` of the sentences are on each map. Large maps stand one under another.

    With an `address`, the points are left out. The browser fetches `packed_points` there, and each text when needed.
    """
    names = [*(shorten(name, 36) for name in groups.names), ungrouped_name]
    colours = [*group_colours(len(groups.names)), UNGROUPED]
    points: dict[str, Any] = {"address": address}
    if not address:
        points = {"texts": [point_text(sentences, row) for row in rows.tolist()], "groupOf": groups.group_of.tolist()}
    return points | {
        "count": len(rows),
        "groups": [{"name": name, "colour": colour} for name, colour in zip(names, colours, strict=True)],
        "maps": [_one_map(say, each, groups, not address) for each in maps],
        "across": 1 if is_large or len(maps) == 1 else 2 if len(maps) in (2, 4) else 3,
    }


def point_text(sentences: Sequence[str], row: int) -> str:
    return f"{row + 1}. {shorten(sentences[row], LONGEST_TEXT)}"


def packed_points(maps: Sequence[Floats], groups: Groups) -> bytes:
    """Each point's group, and then each map's x and y, as arrays of 16-bit numbers."""
    axes = (axis for each in maps for axis in placement.fit(each, _REACH * _PACKED_STEPS).round().T)
    return b"".join(np.nan_to_num(each, nan=_NOT_DRAWN).astype("<i2").tobytes() for each in (groups.group_of, *axes))


def _one_map(say: Say, method_map: MethodMap, groups: Groups, with_points: bool) -> dict[str, Any]:
    name, projection, coordinates = method_map
    positions = placement.fit(coordinates, _REACH)
    axes = zip("xy", positions.T, strict=True) if with_points else ()
    points = {name: [None if np.isnan(value) else round(value) for value in axis.tolist()] for name, axis in axes}
    places, share = gathering_places(positions, groups, _MOST_NAMED)
    facts = {"count": int(np.isfinite(positions[:, 0]).sum()), "groups": len(groups.names), "share": share}
    caption = Caption(
        say("picture.corpus_map.title", method=name, projection=projection),
        say("picture.corpus_map.description", **facts),
        say("picture.corpus_map.scale"),
    )
    anchors = [[group, *at.round().tolist()] for group, at in places.items()]
    return {"name": name, "projection": projection, "caption": caption.as_json(), "anchors": anchors} | points
