"""The colours of a corpus's maps, and the words around them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sentemb_core.analysis.maps.projection import MapLayout
from sentemb_core.corpus import groups, maps, tables
from sentemb_core.corpus.sample import Sample
from sentemb_core.figures.corpus import corpus_map
from sentemb_core.figures.corpus.linked_maps import MethodMap, linked_maps
from sentemb_core.layers.similarity import Floats
from sentemb_core.messages import Message
from sentemb_core.panels.corpus.encoded import EncodedCorpus
from sentemb_core.panels.surface import Surface

_STAND_IN_NAMES = {"pending": "for_now", "too_few_points": "too_few"}


@dataclass(frozen=True, eq=False)
class DrawnMaps:
    """The methods' maps of the `mapped` sentences. Coordinates and groups have one item for each of those."""

    mapped: Sample
    layouts: Mapping[str, MapLayout]  # of the sample that the projection was fitted on
    coordinates: Mapping[str, Floats]  # aligned; NaN for a sentence that is not on the map
    clustered: str  # the method whose clusters these are
    clusters: groups.Groups
    by_label: bool
    colours: groups.Groups  # the labels, or else the clusters


def colouring(corpus: EncodedCorpus) -> tuple[str, bool]:
    """The method whose clusters are used, and whether the labels give the colours instead."""
    if corpus.settings.colour in corpus.with_vectors:
        return str(corpus.settings.colour), False
    # Count methods cluster poorly, so another method is preferred.
    preferred = min(corpus.with_vectors, key=lambda method: corpus.entries[method].needs_fit)
    return preferred, bool(tables.labels_of(corpus.collection))


def label_groups(corpus: EncodedCorpus, mapped: Sample) -> groups.Groups:
    """The mapped sentences, grouped by their labels."""
    labels = tables.labels_of(corpus.collection) or ()
    return groups.by_label([labels[row] for row in mapped.rows.tolist()])


def sample_maps(corpus: EncodedCorpus, layouts: Mapping[str, MapLayout], clusters: groups.Groups) -> DrawnMaps:
    """Align and colour each method's layout of the sample."""
    (clustered, by_label), sample = colouring(corpus), corpus.sample
    aligned = dict(zip(layouts, maps.aligned_coordinates(list(layouts.values()), sample), strict=True))
    colours = label_groups(corpus, sample) if by_label else clusters
    return DrawnMaps(sample, layouts, aligned, clustered, clusters, by_label, colours)


def maps_data(surface: Surface, corpus: EncodedCorpus, drawn: DrawnMaps, address: str = "") -> dict[str, Any]:
    """What the browser needs to draw the maps. `linked_maps` says what the `address` is for."""
    shown = [
        MethodMap(corpus.name(method, surface.language), _projection(surface, drawn.layouts[method], placed), placed)
        for method, placed in drawn.coordinates.items()
    ]
    ungrouped = surface.say("corpus_map.no_label" if drawn.by_label else "corpus_map.no_cluster")
    sentences, rows = corpus.collection.sentences, drawn.mapped.rows
    return linked_maps(surface.say, shown, sentences, rows, drawn.colours, ungrouped, corpus.settings.large, address)


def _projection(surface: Surface, layout: MapLayout, coordinates: Floats) -> str:
    """Name the projection, and say how far it can be trusted and how many sentences it lacks."""
    caption = corpus_map.caption(layout, Message(f"corpus_map.{_STAND_IN_NAMES.get(layout.status, layout.kind)}"))
    absent = int(np.isnan(coordinates[:, 0]).sum())
    reason = "absent" if len(coordinates) - absent == len(layout.points) else "unplaced"
    lacking = f" · {surface.say(f'corpus_map.{reason}', count=absent)}" if absent else ""
    return surface.say(caption.key, **caption.values) + lacking


def draw_footnotes(surface: Surface, corpus: EncodedCorpus, drawn: DrawnMaps) -> None:
    say, count, total = surface.say, len(corpus.sample.rows), corpus.sample.distinct
    extent = "all" if count == total else "sampled" if len(drawn.mapped.rows) < total else "placed"
    mapped = say(f"corpus_map.{extent}", count=count, total=total)
    surface.write(say("corpus_map.help", mapped=mapped, count=maps.TRUST_NEIGHBOURS), "small")
    for method in corpus.ready:
        if method not in corpus.with_vectors:
            surface.write(f"{corpus.name(method, surface.language)} · {say('map.no_vectors')}", "note")
