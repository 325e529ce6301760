"""The Maps view: one linked map for each method. PCA is shown first, and the chosen projection once it is ready."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from pages.panels.page_surface import PageSurface
from pages.state import data_in_use, services, tasks
from pages.state.visitor import method_name, visitor, workspace
from pages.ui import corpus_maps, progress
from pages.ui.layout import side_by_side
from pages.ui.text import say, write
from pages.ui.widgets import mirror, widget_key
from pages.views.corpus import selection
from pages.views.corpus.results import CorpusResults, offer_csv
from sentemb_core.analysis.maps.pipeline import stand_in
from sentemb_core.analysis.maps.projection import PROJECTIONS, MapLayout
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.corpus import groups, maps, placing, tables
from sentemb_core.corpus.sample import SampleVectors
from sentemb_core.corpus.sample_sizes import SIZES
from sentemb_core.files.tables.samples import SAMPLE_NAMES
from sentemb_core.panels.corpus.every_point import EveryPoint, every_point
from sentemb_core.panels.corpus.maps import DrawnMaps, colouring, draw_footnotes, maps_data, sample_maps
from sentemb_core.panels.corpus.selection import note_unmapped, picks_for, selected_rows
from sentemb_core.runtime.jobs import Job
from sentemb_core.workspace.parts.corpus import ClusterCount
from sentemb_core.workspace.parts.data_sets import MAIN

_QUICK_UMAP_POINTS = 100  # a warm UMAP maps this many points so quickly that the page waits for it
_ALL_POINTS = ("every-point", "")
_BY_LABEL = ""  # the choice of colour that is not a method's id


def draw(corpus: CorpusResults) -> None:
    """Draw the controls, the maps and the selection, as far as their jobs have finished."""
    if not corpus.with_vectors:
        write(say("corpus.no_vectors"), "note")
        return
    clustered, by_label = colouring(corpus)
    _controls(corpus, _BY_LABEL if by_label else clustered)
    if (sampled := corpus.sample_vectors()) is None:
        return
    if (clusters := _clusters(corpus, clustered, sampled[clustered])) is None:
        return
    pcas = {method: pca for method, vectors in sampled.items() if (pca := _pca(corpus, method, vectors))}
    if len(pcas) < len(sampled):
        return
    shown = {method: stand_in(pca, corpus.settings.projection) for method, pca in pcas.items()}
    jobs = _projection_jobs(corpus, sampled, shown)
    shown |= {method: job.result for method, job in jobs.items() if job.result}
    drawn, pick = sample_maps(corpus, shown, clusters), data_in_use.picker()
    with st.container(gap="xsmall"):  # it is drawn even when empty, so that the maps keep their position
        points = _every_point(corpus, sampled, drawn) if _can_place_all(corpus) else None
    drawn = points.maps if points else drawn
    selected = selected_rows(drawn.mapped, data_in_use.picks())
    corpus_maps.draw(
        _data_for_browser(corpus, drawn, points), drawn.mapped, selected, lambda rows: pick(**picks_for(rows))
    )
    with st.container(gap="xsmall"):  # it is drawn even when empty, so that what follows keeps its position
        pending = {method: job for method, job in jobs.items() if shown[method].status == "pending"}
        _draw_progress(pending, corpus.settings.projection, "placing", corpus.across)
    _footnotes(corpus, drawn)
    note_unmapped(PageSurface(), drawn.mapped, data_in_use.picks())
    selection.draw(corpus, drawn, selected)


def _draw_progress(jobs: dict[str, Job[Any]], job_kind: str, key_prefix: str, across: int) -> None:
    """Draw the methods' unfinished jobs side by side, and run the page again if one of them has just finished."""
    for method in side_by_side(list(jobs), [f"{key_prefix}-{method}" for method in jobs], across):
        write(method_name(method), "label")
        if progress.outcome((job_kind, method), jobs[method]):
            st.rerun()


def _can_place_all(corpus: CorpusResults) -> bool:
    return len(corpus.sample.rows) < corpus.sample.distinct and not services.access().shared


def _every_point(corpus: CorpusResults, sampled: dict[str, SampleVectors], drawn: DrawnMaps) -> EveryPoint | None:
    """Extend the sample's maps to all the sentences. Until that is done, draw the progress and return None."""
    if not corpus.settings.every_point:  # unfinished placing stops, as its Cancel button is gone
        started = tasks.current()
        started.drop_where(lambda key: key[0] == "placing" and not started.jobs[key].job.is_over)
        return None
    jobs = {}
    for method, vectors in sampled.items():
        run = partial(placing.neighbours_in_sample, corpus.ready[method].vectors, corpus.sample, vectors)
        jobs[method] = tasks.start(("placing", method), vectors, run, True, saved_as=corpus.sample_saved_as(method))
    unfinished = {method: job for method, job in jobs.items() if job.result is None}
    _draw_progress(unfinished, "placing", "placing-all", corpus.across)
    nearest = {method: job.result for method, job in jobs.items() if job.result is not None}
    if len(nearest) < len(jobs):
        return None
    # A stand-in is made anew on each run, so a layout is known by its kind and its status.
    kinds = tuple((sampled[method], layout.kind, layout.status) for method, layout in drawn.layouts.items())
    labels = corpus.collection.labels if drawn.by_label else None
    return progress.result(_ALL_POINTS, (kinds, drawn.clusters, labels), partial(every_point, corpus, drawn, nearest))


def _data_for_browser(corpus: CorpusResults, drawn: DrawnMaps, points: EveryPoint | None) -> dict[str, Any]:
    """Finding where the groups' names go on maps of every point takes too long to repeat on each run."""
    if points is None:
        return maps_data(PageSurface(), corpus, drawn)
    look = workspace().language, corpus.settings.large, *map(method_name, drawn.layouts)
    if look not in points.kept_maps_data:
        points.kept_maps_data[look] = maps_data(PageSurface(), corpus, drawn, corpus_maps.offer(points))
    return points.kept_maps_data[look]


def _controls(corpus: CorpusResults, colour: str) -> None:
    settings = corpus.settings
    colours = {method: say("corpus_map.by_clusters", method=method_name(method)) for method in corpus.with_vectors}
    if tables.labels_of(corpus.collection):
        colours = {_BY_LABEL: say("corpus_map.by_label")} | colours

    def select(name: str, options: dict[Any, str], value: object, setting: str, width: int) -> None:
        state = mirror(widget_key(f"map-{name}", options.values()), value, partial(setattr, settings, setting))
        look = {"format_func": options.__getitem__, "label_visibility": "collapsed", "filter_mode": None}
        st.selectbox(say(f"corpus_map.{name}"), list(options), width=width, **look, **state)  # type: ignore[call-overload]

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        kinds = {kind: say(f"corpus_map.{kind}") for kind in PROJECTIONS}
        select("projection", kinds, settings.projection, "projection", 110)
        select("colour", colours, colour, "colour", 280)
        if colour != _BY_LABEL:
            counts = {count: say("corpus_map.cluster_count", count=count) for count in get_args(ClusterCount)}
            select("clusters", counts, settings.clusters, "clusters", 140)
        if corpus.sample.distinct > SIZES[0]:
            sizes = {size: say("corpus_map.sample_size", count=size) for size in SIZES}
            select("size", sizes, settings.sample_size, "sample_size", 180)
        if _can_place_all(corpus):
            state = mirror("map-every-point", settings.every_point, partial(setattr, settings, "every_point"))
            st.toggle(say("corpus_map.every_point"), **state)
        st.toggle(say("corpus_map.large"), **mirror("map-large", settings.large, partial(setattr, settings, "large")))


def _clusters(corpus: CorpusResults, method: str, vectors: SampleVectors) -> groups.Groups | None:
    count, sentences = corpus.settings.clusters, [corpus.collection.sentences[row] for row in corpus.sample.rows]
    run = partial(groups.by_clusters, vectors, sentences, count)
    saved_as = [*corpus.sample_saved_as(method), count]
    return progress.result(("clusters", method), (vectors, count), run, corpus.is_heavy(method), saved_as)


def _pca(corpus: CorpusResults, method: str, vectors: SampleVectors) -> MapLayout | None:
    saved_as = corpus.sample_saved_as(method)
    return progress.result(("pca", method), vectors, lambda _: maps.pca_map(vectors), corpus.is_heavy(method), saved_as)


def _projection_jobs(
    corpus: CorpusResults, sampled: dict[str, SampleVectors], pcas: dict[str, MapLayout]
) -> dict[str, Job[MapLayout]]:
    """Start the chosen projection for each map that is pending, and stop any t-SNE that is no longer wanted."""
    kind, jobs = corpus.settings.projection, {}
    for method, vectors in sampled.items():
        if kind != "tsne" and (unwanted := tasks.find(("tsne", method), vectors)) and not unwanted.is_over:
            tasks.current().drop(("tsne", method))
        if pcas[method].status == "pending":
            if kind == "tsne":
                run = partial(maps.tsne_map, vectors, pcas[method])
            else:
                run = partial(maps.umap_map, vectors, pcas[method], services.umap(), owner=_map_owner(method))
            # UMAP is not a large job here, because it waits in the queue of its own service.
            is_large, saved_as = kind == "tsne", corpus.sample_saved_as(method)
            jobs[method] = tasks.start((kind, method), vectors, run, is_large, patient=False, saved_as=saved_as)
    if kind == "umap" and services.umap().is_warm and len(corpus.sample.rows) <= _QUICK_UMAP_POINTS:
        tasks.await_briefly(list(jobs.values()))
    return jobs


def _map_owner(method: str) -> str:
    """A bundled sample under a bundled method is nobody's own, so all visitors share its map."""
    return "" if method in BY_ID and workspace().data.in_use.get(MAIN) in SAMPLE_NAMES else visitor().owner


def _footnotes(corpus: CorpusResults, drawn: DrawnMaps) -> None:
    draw_footnotes(PageSurface(), corpus, drawn)
    named = {f"{method_name(method)} {drawn.layouts[method].kind}": at for method, at in drawn.coordinates.items()}
    make = partial(tables.coordinates_csv, corpus.collection, drawn.mapped, named, drawn.clusters)
    offer_csv(make, "coordinates", "coordinates", "corpus_map.coordinates")
