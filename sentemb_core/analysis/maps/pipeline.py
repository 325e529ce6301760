"""How every map is made: first PCA, then UMAP or t-SNE starting from it, then alignment with the other maps.

PCA stands in, with a status that says why, while the other projection is pending, has failed or has too few points.
Pages that cannot wait call `aligned_maps` or `umap_map`. Jobs and commands call `await_umap` or `await_tsne`.
"""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from sentemb_core.analysis.maps.packets import MapRequest, pack, unpack
from sentemb_core.analysis.maps.projection import FEWEST_FOR_UMAP, SEED, MapLayout, Projection, align
from sentemb_core.analysis.maps.umap_service import UmapService
from sentemb_core.errors import first_line, user_error
from sentemb_core.layers.neighbours import Index
from sentemb_core.messages import Message
from sentemb_core.runtime.jobs import Progress
from sentemb_core.runtime.workers import WorkerEnded, WorkerProcess

_TSNE_WORKER = "sentemb_core.analysis.maps.tsne_worker"
_PERPLEXITY = 30
_POLL_SECONDS = 0.2


class MapSource(Protocol):
    """What one method's map is made from. `workspace.results.MethodResults` is such a source."""

    @property
    def pca(self) -> MapLayout: ...

    @property
    def umap_request(self) -> MapRequest | None: ...


def aligned_maps(sources: Sequence[MapSource], umap: UmapService | None, wait: float | None = 0) -> list[MapLayout]:
    """Return each source's map, aligned. Wait up to `wait` seconds in all for UMAP, or until it is done if None."""
    started = time.monotonic()
    layouts = [umap_map(source, umap) for source in sources]
    for layout in layouts:
        if layout.job:
            layout.job.wait(None if wait is None else max(0, started + wait - time.monotonic()))
    return align([umap_map(source, umap) if each.job else each for source, each in zip(sources, layouts, strict=True)])


def umap_map(source: MapSource, umap: UmapService | None, neighbours: int | None = None) -> MapLayout:
    """Return the UMAP if it is ready, or else the PCA. Each point keeps its first `neighbours`, itself included."""
    request = source.umap_request
    if request is None:
        return replace(source.pca, status="too_few_points")
    if umap is None:
        return replace(source.pca, status="no_service")
    shortened = {name: request[name][:, :neighbours] for name in ("neighbours", "distances")}
    return _ask_for_umap(source.pca, request | shortened, umap)


def stand_in(pca: MapLayout, wanted: Projection) -> MapLayout:
    """Return the map to show before any work on `wanted` has ended. Only if it is "pending" is there work to do."""
    if wanted == "pca":
        return pca
    return replace(pca, status="pending" if len(pca.points) >= FEWEST_FOR_UMAP else "too_few_points")


def await_umap(pca: MapLayout, request: MapRequest, umap: UmapService, progress: Progress) -> MapLayout:
    """Wait for the UMAP, reporting its place in the queue meanwhile. Raises `SentembError` if it fails."""
    while job := (layout := _ask_for_umap(pca, request, umap)).job:
        if not umap.is_warm:
            progress.report(0, 0, Message("corpus_map.warming"))
        elif position := job.position:
            progress.report(0, 0, Message("job.waiting", position=position))
        else:
            progress.report(0, 0, Message("corpus_map.placing"))
        if job.wait(_POLL_SECONDS) and job.state == "cancelled":  # the queue is full, so pause before asking again
            time.sleep(_POLL_SECONDS)
    if layout.error:
        raise layout.error
    return layout


def await_tsne(pca: MapLayout, index: Index, progress: Progress) -> MapLayout:
    """Run t-SNE in a process of its own, because killing that is the only way to stop scikit-learn."""
    perplexity = min(_PERPLEXITY, (index.size - 2) / 3)
    progress.report(0, index.size, Message("corpus_map.neighbours"))
    rows, scores = index.nearest_to_each(min(index.size - 1, int(3 * perplexity) + 2), progress, keep_zeros=True)
    request = {"rows": rows, "scores": scores, "start": pca.coordinates, "perplexity": perplexity, "seed": SEED}
    progress.report(0, 0, Message("corpus_map.placing"))
    try:
        with WorkerProcess(_TSNE_WORKER) as worker:
            worker.send(pack(request))
            while (answer := worker.poll(_POLL_SECONDS)) is None:
                progress.report(0, 0)
    except WorkerEnded as error:
        raise user_error("tsne", reason=first_line(error)) from None
    return MapLayout(pca.points, unpack(answer)["coordinates"], "tsne")


def _ask_for_umap(pca: MapLayout, request: MapRequest, umap: UmapService) -> MapLayout:
    job = umap.job_for(request)
    if job.result is not None:
        return MapLayout(pca.points, job.result, "umap", neighbour_count=request["neighbours"].shape[1])
    if job.error:
        return replace(pca, status="failed", error=job.error)
    return replace(pca, status="pending" if umap.is_warm else "warming", job=job)
