"""The maps, side by side and linked: PCA at once, and the chosen projection in its place when it is ready."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from pages.parts import services, tasks
from pages.parts.corpus import selection
from pages.parts.corpus.desk import Desk, offer_csv
from pages.parts.frame import say, side_by_side, write
from pages.parts.state import workspace
from pages.parts.widgets import mirror, widget_key
from sentemb_core.analysis.cache import digest
from sentemb_core.analysis.projection import FEWEST_FOR_UMAP
from sentemb_core.corpus import groups, maps, tables
from sentemb_core.corpus.sample import SIZES, Cloud
from sentemb_core.figures import crowd, style
from sentemb_core.figures.labels import shorten
from sentemb_core.jobs import Job
from sentemb_core.layers.similarity import Floats
from sentemb_core.messages import Message
from sentemb_core.paths import ASSETS

_CLUSTER_COUNTS = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 50)
_QUICK = 100  # points
_LABELS = ""  # among the choices of colour, beside the methods' ids

_canvases = st.components.v2.component(
    "sentemb_crowd",
    html='<div class="crowd"></div>',
    css=(ASSETS / "page" / "crowd.css").read_text(encoding="utf-8"),
    js=(ASSETS / "page" / "crowd.js").read_text(encoding="utf-8"),
)


def draw(desk: Desk) -> None:
    if not desk.with_vectors:
        write(say("corpus.no_vectors"), "note")
        return
    clustered, by_label = _controls(desk)
    if (clouds := desk.clouds()) is None or (clusters := _clusters(desk, clustered, clouds[clustered])) is None:
        return
    pca_jobs = {method: _pca_job(desk, method, cloud) for method, cloud in clouds.items()}
    starts = {m: found for m, job in pca_jobs.items() if (found := tasks.outcome(("pca", m), job))}
    if len(starts) < len(clouds):
        return
    jobs = {method: _projection_job(desk, method, clouds[method], starts[method]) for method in clouds}
    if services.umap().is_warm and desk.settings.projection == "umap" and len(desk.sample.rows) <= _QUICK:
        tasks.await_briefly([job for job in jobs.values() if job])
    shown = {method: (job and job.result) or starts[method] for method, job in jobs.items()}
    placed = dict(zip(shown, maps.aligned(list(shown.values()), list(clouds.values()), desk.sample), strict=True))
    labels = tables.labels_of(desk.collection) or ()
    colours = groups.by_label([labels[row] for row in desk.sample.rows]) if by_label else clusters
    _draw_canvases(desk, shown, placed, colours, by_label)
    with st.container(gap="xsmall"):  # always there, so that what follows keeps its place
        unfinished = {m: job for m, job in jobs.items() if job and shown[m] is starts[m]}
        for method in side_by_side(list(unfinished), [f"placing-{m}" for m in unfinished], desk.across):
            write(desk.name(method), "label")
            if tasks.outcome((desk.settings.projection, method), unfinished[method]):
                st.rerun()
    _footnotes(desk, {f"{desk.name(m)} {shown[m].kind}": placed[m] for m in shown}, clusters)
    selection.draw(desk, clusters, clustered)


def _controls(desk: Desk) -> tuple[str, bool]:
    """The method whose clusters are used, and whether the labels give the colours instead."""
    settings = desk.settings
    choices = {method: say("corpus_map.by_clusters", method=desk.name(method)) for method in desk.with_vectors}
    if tables.labels_of(desk.collection):
        choices = {_LABELS: say("corpus_map.by_label")} | choices
    # Count methods cluster poorly, so they are not the first choice.
    usual = min(desk.with_vectors, key=lambda method: workspace().entry(method).needs_fit)
    colour = settings.colour if settings.colour in choices else _LABELS if _LABELS in choices else usual

    def select(name: str, options: dict[Any, str], value: object, on_change: Callable[[Any], None], width: int) -> None:
        state = mirror(widget_key(f"map-{name}", options.values()), value, on_change)
        shown = {"format_func": options.__getitem__, "label_visibility": "collapsed", "filter_mode": None}
        st.selectbox(say(f"corpus_map.{name}"), list(options), width=width, **shown, **state)  # type: ignore[call-overload]

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        kinds = {kind: say(f"corpus_map.{kind}") for kind in maps.PROJECTIONS}
        select("projection", kinds, settings.projection, partial(setattr, settings, "projection"), 110)
        select("colour", choices, colour, partial(setattr, settings, "colour"), 280)
        if colour != _LABELS:
            counts = {count: say("corpus_map.cluster_count", count=count) for count in _CLUSTER_COUNTS}
            select("clusters", counts, settings.clusters, partial(setattr, settings, "clusters"), 140)
        if desk.sample.distinct > SIZES[0]:
            sizes = {size: say("corpus_map.sample_size", count=size) for size in SIZES}
            select("size", sizes, settings.sample_size, partial(setattr, settings, "sample_size"), 180)
        st.toggle(say("corpus_map.large"), **mirror("map-large", settings.large, partial(setattr, settings, "large")))
    return colour or usual, colour == _LABELS


def _clusters(desk: Desk, method: str, cloud: Cloud) -> groups.Groups | None:
    count, sentences = desk.settings.clusters, [desk.collection.sentences[row] for row in desk.sample.rows]
    return tasks.result(
        ("clusters", method),
        (cloud, count),
        partial(groups.by_clusters, cloud, sentences, count),
        desk.is_heavy(method),
    )


def _pca_job(desk: Desk, method: str, cloud: Cloud) -> Job[maps.Map]:
    return tasks.start(("pca", method), cloud, lambda _: maps.pca_map(cloud), desk.is_heavy(method))


def _projection_job(desk: Desk, method: str, cloud: Cloud, start: maps.Map) -> Job[maps.Map] | None:
    kind = desk.settings.projection
    if kind != "tsne" and (abandoned := tasks.find(("tsne", method), cloud)) and not abandoned.is_over:
        tasks.current().drop(("tsne", method))
    if kind == "pca" or not maps.can_go_beyond_pca(cloud):
        return None
    # UMAP's worker has a queue of its own.
    run = (
        partial(maps.tsne_map, cloud, start)
        if kind == "tsne"
        else partial(maps.umap_map, cloud, start, services.umap())
    )
    return tasks.start((kind, method), cloud, run, large=kind == "tsne", patient=False)


def _draw_canvases(
    desk: Desk, shown: dict[str, maps.Map], placed: dict[str, Floats], colours: groups.Groups, by_label: bool
) -> None:
    rows, marks = desk.sample.rows.tolist(), desk.marks
    names = [*(shorten(name, 36) for name in colours.names), say(f"corpus_map.no_{'label' if by_label else 'cluster'}")]
    palette = [*crowd.group_colours(len(colours.names)), crowd.UNGROUPED]
    data = {
        "numbers": [row + 1 for row in rows],
        "texts": [shorten(desk.collection.sentences[row], 160) for row in rows],
        "groupOf": colours.of.tolist(),
        "groups": [{"name": n, "colour": c, "ink": style.ink_on(c)} for n, c in zip(names, palette, strict=True)],
        "maps": [
            {
                "title": desk.name(method),
                "caption": _caption(desk, found),
                "file": desk.file_stem(found.kind, method),
                **crowd.canvas_points(placed[method], colours),
            }
            for method, found in shown.items()
        ],
        "across": 2 if desk.settings.large else max(3, desk.across),
        "loopColour": style.FOCUS,
        "saveLabel": say("column.save_picture"),
    }
    chosen = set(marks.selected)
    data |= {"signature": digest([repr(data)]), "selected": [p for p, row in enumerate(rows) if row in chosen]}

    def choose() -> None:
        choice = st.session_state.crowd.choice
        if choice and choice["sample"] == len(rows):
            marks.selected = tuple(sorted({rows[place] for place in choice["places"] if place in range(len(rows))}))

    _canvases(data=data, key="crowd", on_choice_change=choose)


def _caption(desk: Desk, found: maps.Map) -> str:
    points, name = len(found.coordinates), str(found.kind)
    if found.kind != desk.settings.projection:
        name = "for_now" if points >= FEWEST_FOR_UMAP else "too_few"
    parts = [crowd.caption(found, Message(f"corpus_map.{name}")).render(workspace().language)]
    if absent := len(desk.sample.rows) - points:
        parts.append(say("corpus_map.absent", count=absent))
    return " · ".join(parts)


def _footnotes(desk: Desk, placed: dict[str, Floats], clusters: groups.Groups) -> None:
    sample = desk.sample
    mapped = say(
        "corpus_map." + ("all" if len(sample.rows) == sample.distinct else "sampled"),
        count=len(sample.rows),
        total=sample.distinct,
    )
    write(say("corpus_map.help", mapped=mapped, count=maps.TRUST_NEIGHBOURS), "small")
    for method in desk.ready.keys() - desk.with_vectors:
        write(f"{desk.name(method)} · {say('map.no_vectors')}", "note")
    make = partial(tables.coordinates_csv, desk.collection, sample.rows, placed, clusters)
    offer_csv(make, "coordinates", "coordinates", "corpus_map.coordinates")
