"""The maps of all the distinct sentences of a corpus, which are too many to send to the browser with the page."""

import secrets
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sentemb_core.analysis.maps.projection import MapLayout
from sentemb_core.corpus import placing
from sentemb_core.figures.corpus.linked_maps import packed_points, point_text
from sentemb_core.layers.neighbours import Neighbours
from sentemb_core.layers.similarity import Floats
from sentemb_core.panels.corpus.encoded import EncodedCorpus
from sentemb_core.panels.corpus.maps import DrawnMaps, label_groups
from sentemb_core.runtime.jobs import Progress


@dataclass(frozen=True, eq=False)
class EveryPoint:
    """The maps, with what the browser fetches of them. Only a page that was given the `token` can do so."""

    maps: DrawnMaps
    packed: bytes
    sentences: Sequence[str] = field(repr=False)
    token: str = field(default_factory=lambda: secrets.token_hex(16))
    # A page keeps the result of `maps_data` here, once for each language, size and set of method names.
    kept_maps_data: dict[Hashable, dict[str, Any]] = field(default_factory=dict)

    def text_of(self, point: int) -> str | None:
        rows = self.maps.mapped.rows
        return point_text(self.sentences, int(rows[point])) if 0 <= point < len(rows) else None


def every_point(
    corpus: EncodedCorpus, of_sample: DrawnMaps, nearest: Mapping[str, Neighbours], progress: Progress
) -> EveryPoint:
    """Extend the sample's maps to the whole corpus. `nearest` holds each method's `neighbours_in_sample`."""
    sample, layouts, coordinates = of_sample.mapped, dict[str, MapLayout](), dict[str, Floats]()
    for done, (method, layout) in enumerate(of_sample.layouts.items()):
        progress.report(done, len(nearest))
        coordinates[method] = placing.place_all(of_sample.coordinates[method], nearest[method], sample)
        trust = placing.trustworthiness_of_all(corpus.ready[method].vectors, coordinates[method], sample)
        layouts[method] = replace(layout, trustworthiness=trust)
    clusters = placing.group_all(of_sample.clusters, nearest[of_sample.clustered], sample)
    colours = label_groups(corpus, sample.whole) if of_sample.by_label else clusters
    maps = replace(of_sample, mapped=sample.whole, layouts=layouts, coordinates=coordinates)
    packed = packed_points(list(coordinates.values()), colours)
    return EveryPoint(replace(maps, clusters=clusters, colours=colours), packed, corpus.collection.sentences)
