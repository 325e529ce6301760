"""The Download view: each method's vectors and neighbours as files, which are made only when asked for."""

from collections.abc import Callable
from functools import partial

from pages.panels.page_surface import PageSurface
from pages.ui.exports import download_button
from pages.ui.text import say, write
from pages.views.corpus.results import CorpusResults, offer_csv
from sentemb_core.corpus import tables
from sentemb_core.corpus.approximate import recall_note
from sentemb_core.errors import SentembError
from sentemb_core.files.vector_exports import VECTOR_FILE_KINDS, vector_file, vector_suffix

_ICON = ":material/download:"


def draw(corpus: CorpusResults) -> None:
    """Draw a button for the sentences, and a column of buttons for each method."""
    collection = corpus.collection
    write(say("corpus_downloads.help"), "small")
    every_row = partial(tables.sentences_csv, collection, range(len(collection.sentences)))
    offer_csv(every_row, "sentences", "sentences-csv", "corpus_downloads.sentences")
    for method in corpus.columns(PageSurface(), "files"):
        for kind in VECTOR_FILE_KINDS:
            _offer_vectors(corpus, method, kind)
        label = say("corpus_downloads.neighbours", count=tables.NEIGHBOURS_WRITTEN)
        run = partial(tables.neighbours_to_write, corpus.ready[method].index)
        if found := corpus.over_every_pair("neighbours", method, run, say("corpus_downloads.prepare", what=label)):
            make = partial(tables.neighbours_csv, collection.sentences, found.neighbours)
            _offer(label, make, corpus.file_stem("neighbours", method) + ".csv", method)
            if found.recall is not None:
                write(recall_note(found.recall), "small")


def _offer_vectors(corpus: CorpusResults, method: str, kind: str) -> None:
    vectors = corpus.ready[method].vectors
    sentences, labels = corpus.collection.sentences, tables.labels_of(corpus.collection)
    try:
        suffix = vector_suffix(kind, vectors)
    except SentembError as error:
        write(error, "small")
        return
    name = corpus.file_stem("projector" if kind == "projector" else "vectors", method) + suffix
    _offer(say(f"corpus_downloads.{kind}"), lambda: vector_file(kind, vectors, sentences, labels)[1], name, method)


def _offer(label: str, make: Callable[[], bytes], name: str, method: str) -> None:
    download_button(label, make, name, f"file-{method}-{name}", icon=_ICON, width="stretch")
