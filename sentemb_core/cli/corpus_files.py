"""What `sentemb embed` can write besides vectors: the Corpus page's map, neighbours, near-duplicates and matrix."""

import argparse
from contextlib import closing
from pathlib import Path

import numpy as np

from sentemb_core.analysis.encoding import EncodedSentences
from sentemb_core.analysis.maps.pipeline import stand_in
from sentemb_core.analysis.maps.projection import PROJECTIONS, MapLayout, Projection
from sentemb_core.analysis.maps.umap_service import UmapService
from sentemb_core.cli.bars import ProgressBar
from sentemb_core.cli.console import number, print_note
from sentemb_core.corpus import groups, maps, tables
from sentemb_core.corpus.approximate import EXACT_UP_TO, recall_note
from sentemb_core.corpus.duplicates import find_duplicates
from sentemb_core.corpus.sample import SampleVectors, draw_sample, sample_vectors_of
from sentemb_core.corpus.sample_sizes import DEFAULT_SIZE
from sentemb_core.corpus.selection import matrix_of
from sentemb_core.errors import user_error
from sentemb_core.figures import images, markup
from sentemb_core.figures.corpus import corpus_map
from sentemb_core.files.atomic import write_atomically
from sentemb_core.files.source import MOST_ROWS
from sentemb_core.files.tables.collection import Collection
from sentemb_core.layers.similarity import Vectors
from sentemb_core.messages import Message
from sentemb_core.runtime.jobs import Progress

MOST_IN_MATRIX = 2000
_SIDE, _LEGEND = 640, 260  # the widths of the square map and of its legend, in pixels


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags = parser.add_argument_group("further files, as on the Corpus page; these hold the vectors in memory")
    flags.add_argument("--map", nargs="+", default=[], type=Path, metavar="FILE", help=".csv, .png or .svg")
    flags.add_argument("--projection", choices=PROJECTIONS, default="umap", help="default: umap")
    flags.add_argument(
        "--sample", type=number(int, 1, 50_000), default=DEFAULT_SIZE, help="mapped; default: %(default)s"
    )
    flags.add_argument("--clusters", type=number(int, 1, 200), help="colour by so many; default: the labels, or 8")
    flags.add_argument("--neighbours", type=Path, metavar="CSV", help="the ten nearest of every sentence")
    flags.add_argument("--duplicates", type=Path, metavar="CSV", help="sentences that are near an earlier one")
    flags.add_argument("--threshold", type=number(float, -1, 1), default=0.9, help="their least cosine; default: 0.9")
    about_approximate = f"find neighbours and duplicates approximately; default: above {EXACT_UP_TO:,} rows"
    flags.add_argument("--approximate", action=argparse.BooleanOptionalAction, help=about_approximate)
    flags.add_argument("--matrix", type=Path, metavar="CSV", help=f"every cosine, of up to {MOST_IN_MATRIX} sentences")


def paths(arguments: argparse.Namespace) -> list[Path]:
    """List the files that were asked for."""
    return [*arguments.map, *filter(None, [arguments.neighbours, arguments.duplicates, arguments.matrix])]


def check(arguments: argparse.Namespace, rows: int) -> None:
    """Raise `SentembError` if one of the files cannot be made for this many rows. Call it before encoding."""
    for path in paths(arguments):
        suffixes = (".csv", *images.SUFFIXES) if path in arguments.map else (".csv",)
        if path.suffix.lower() not in suffixes:
            raise user_error("out_kind", path=path, suffixes=" / ".join(suffixes))
        if rows > MOST_ROWS:
            raise user_error("too_many_to_hold", path=path, count=rows, limit=MOST_ROWS)
    if arguments.matrix and rows > MOST_IN_MATRIX:
        raise user_error("too_many_for_matrix", count=rows, limit=MOST_IN_MATRIX)


def write(arguments: argparse.Namespace, collection: Collection, encoded: EncodedSentences) -> None:
    """Write each file that was asked for, and say so."""
    sentences, vectors, index, notes = encoded.sentences, encoded.vectors, encoded.index, list[Message]()
    assert vectors is not None
    rows = np.arange(len(sentences))
    with ProgressBar() as progress:
        if arguments.neighbours:
            neighbours, recall = tables.neighbours_to_write(index, progress, arguments.approximate)
            progress.report(0, 0, Message("corpus_downloads.writing"))
            write_atomically(arguments.neighbours, tables.neighbours_csv(sentences, neighbours))
            notes += _about_recall(arguments.neighbours, recall)
        if arguments.duplicates:
            found = find_duplicates(encoded, arguments.threshold, progress, arguments.approximate)
            write_atomically(arguments.duplicates, tables.duplicates_csv(sentences, found, arguments.threshold))
            doubts = found.summary(arguments.threshold)
            notes += [Message("corpus_file.remark", path=arguments.duplicates, remark=doubt) for doubt in doubts]
            notes += _about_recall(arguments.duplicates, found.recall)
        if arguments.matrix:
            write_atomically(arguments.matrix, tables.matrix_csv(sentences, rows, matrix_of(vectors, rows)))
        if arguments.map:
            notes.append(_write_map(arguments, collection, vectors, progress))
    for note in notes:
        print_note(note)
    for path in paths(arguments):
        print_note(Message("corpus_file.wrote", path=path))


def _about_recall(path: Path, recall: float | None) -> list[Message]:
    return [] if recall is None else [Message("corpus_file.about", path=path, note=recall_note(recall))]


def _write_map(arguments: argparse.Namespace, collection: Collection, vectors: Vectors, progress: Progress) -> Message:
    """Write the map in each format that was asked for, and return a line that describes it."""
    sample = draw_sample(collection.sentences, arguments.sample)
    sampled = sample_vectors_of(vectors, sample, progress)
    layout = _project(arguments.projection, sampled, progress)
    (coordinates,) = maps.aligned_coordinates([layout], sample)
    name = Message(f"corpus_map.{layout.kind}")
    sentences = [collection.sentences[row] for row in sample.rows]
    clusters = groups.by_clusters(sampled, sentences, arguments.clusters or 8, progress)
    labels = None if arguments.clusters else collection.labels
    colours = groups.by_label([labels[row] for row in sample.rows]) if labels else clusters
    for path in arguments.map:
        if path.suffix.lower() == ".csv":
            table = tables.coordinates_csv(collection, sample, {layout.kind: coordinates}, clusters)
            write_atomically(path, table)
        else:
            title = f"{arguments.method} · {corpus_map.caption(layout, name)}"
            images.write_image(corpus_map.corpus_map_figure(coordinates, colours, _SIDE), title, _SIDE + _LEGEND, path)
    score = "–" if layout.trustworthiness is None else markup.number(layout.trustworthiness)
    return Message("corpus_file.map", projection=name, count=len(sample.rows), total=sample.distinct, score=score)


def _project(kind: Projection, sampled: SampleVectors, progress: Progress) -> MapLayout:
    pca = maps.pca_map(sampled)
    if stand_in(pca, kind).status != "pending":
        return pca
    if kind == "tsne":
        return maps.tsne_map(sampled, pca, progress)
    with closing(UmapService()) as umap:
        return maps.umap_map(sampled, pca, umap, progress)
