"""The handout of Corpus: a report with its maps, its search, its near-duplicates and the methods' agreement."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from sentemb_core.analysis.maps.pipeline import stand_in
from sentemb_core.analysis.maps.projection import MapLayout
from sentemb_core.catalogue.entry import Entry
from sentemb_core.corpus import groups, maps
from sentemb_core.corpus.agreement import FEWEST_COMPARED, agreement
from sentemb_core.corpus.duplicates import find_duplicates, seconds_for_every_pair
from sentemb_core.corpus.masks import to_bits
from sentemb_core.corpus.sample import SampleVectors, sample_vectors_of
from sentemb_core.errors import SentembError
from sentemb_core.figures.corpus.linked_maps import LONGEST_TEXT
from sentemb_core.figures.labels import shorten
from sentemb_core.files.tables.collection import Collection
from sentemb_core.messages import Message
from sentemb_core.panels.corpus.agreement import draw_agreement
from sentemb_core.panels.corpus.duplicates import draw_duplicates
from sentemb_core.panels.corpus.encoded import EncodedCorpus
from sentemb_core.panels.corpus.maps import colouring, draw_footnotes, maps_data, sample_maps
from sentemb_core.panels.corpus.search import draw_hits, draw_request, search_job
from sentemb_core.panels.corpus.selection import (
    draw_selected_matrices,
    draw_selected_rows,
    note_unmapped,
    selected_rows,
)
from sentemb_core.sharing.handouts.base import (
    LARGE_ABOVE_SENTENCES,
    Handout,
    data_name,
    draw_data,
    draw_methods,
    file_paths,
    model_folders,
    notices_of,
)
from sentemb_core.sharing.handouts.surface import HandoutSurface
from sentemb_core.sharing.handouts.work import HandoutWork
from sentemb_core.text.tokens import is_blank
from sentemb_core.workspace.parts.corpus import LEAST_THRESHOLD, CorpusPart
from sentemb_core.workspace.parts.data_sets import RowPicks

_MOST_SECONDS = 60  # comparing every pair under one method is not begun in the app if it would take longer


@dataclass(frozen=True)
class CorpusHandout(Handout):
    collection: Collection
    entries: list[Entry]
    settings: CorpusPart
    picks: RowPicks
    page = "corpus"

    @property
    def is_large(self) -> bool:
        return len(self.collection.sentences) > LARGE_ABOVE_SENTENCES

    def contents(self) -> list[Message]:
        query, mapped = self.settings.query, min(len(set(self.collection.sentences)), self.settings.sample_size)
        listed = [Message("handout.has.data", name=data_name(self.collection)), Message("handout.has.methods")]
        listed.append(Message("handout.has.maps", count=mapped, longest=LONGEST_TEXT))
        listed += [Message("handout.has.selection")] if self.picks.selected or self.picks.many_selected else []
        search = "handout.has.neighbours" if is_blank(query) else "handout.has.search"
        listed.append(Message(search, query=shorten(query, 60), count=self.settings.count))
        return [*listed, Message("handout.has.duplicates"), Message("handout.has.agreement")]

    def draw(self, surface: HandoutSurface, work: HandoutWork) -> None:
        surface.begin(surface.say("handout.title.corpus", name=data_name(self.collection)))
        draw_data(surface, self.collection)
        ready, failures = work.encoded(self.entries, self.collection.sentences)
        draw_methods(surface, self.entries, notices_of(ready), failures)
        corpus = EncodedCorpus(self.collection, {entry.id: entry for entry in self.entries}, ready, self.settings)
        report = _CorpusReport(surface, work, corpus, self.picks)
        views = {
            "maps": corpus.with_vectors and report.draw_maps,
            "search": len(failures) < len(self.entries) and report.draw_search,
            "duplicates": corpus.with_vectors and report.draw_duplicates,
            "agreement": len(corpus.with_vectors) > 1 and report.draw_agreement,
        }
        for name, draw in views.items():
            with surface.section(name):
                try:
                    if callable(draw):
                        draw()
                except SentembError as error:
                    surface.fails(Message(f"corpus.{name}"), error)

    def paths(self) -> Iterable[str]:
        return [*model_folders(self.entries), *file_paths(self.collection.name)]


@dataclass(frozen=True)
class _CorpusReport:
    """Each view asks for its results under the keys that the page's jobs have, so neither repeats the other's work."""

    surface: HandoutSurface
    work: HandoutWork
    corpus: EncodedCorpus
    picks: RowPicks

    @cached_property
    def sampled(self) -> dict[str, SampleVectors]:
        """Each method's vectors of the sample."""
        corpus, found = self.corpus, {}
        for method in corpus.with_vectors:
            encoded, saved_as = corpus.ready[method], corpus.sample_saved_as(method)
            run = partial(sample_vectors_of, encoded.vectors, corpus.sample, device=encoded.method.device)
            found[method] = self.work.result(("sample", method), len(corpus.sample.rows), run, saved_as)
        return found

    def draw_maps(self) -> None:
        surface, corpus, say, settings = self.surface, self.corpus, self.surface.say, self.corpus.settings
        clustered, by_label = colouring(corpus)
        clusters_of = say("corpus_map.by_clusters", method=corpus.name(clustered, surface.language))
        surface.title("corpus.maps", say("corpus_map.by_label") if by_label else clusters_of)
        sentences, vectors = [corpus.collection.sentences[row] for row in corpus.sample.rows], self.sampled[clustered]
        run = partial(groups.by_clusters, vectors, sentences, settings.clusters)
        saved_as = [*corpus.sample_saved_as(clustered), settings.clusters]
        clusters = self.work.result(("clusters", clustered), (vectors, settings.clusters), run, saved_as)
        shown = {method: self._layout(method) for method in corpus.with_vectors}
        drawn, selected = sample_maps(corpus, shown, clusters), selected_rows(corpus.sample, self.picks)
        bits = to_bits(corpus.sample.place_of_row[selected], len(corpus.sample.rows))
        surface.corpus_maps(maps_data(surface, corpus, drawn), bits)
        draw_footnotes(surface, corpus, drawn)
        if any(layout.status == "pending" for layout in shown.values()):
            surface.lacks(Message("handout.lacks.projection", projection=Message(f"corpus_map.{settings.projection}")))
        note_unmapped(surface, corpus.sample, self.picks)
        if len(selected):
            draw_selected_rows(surface, corpus, selected)
            draw_selected_matrices(surface, corpus, selected, drawn)

    def draw_search(self) -> None:
        surface, work, entries = self.surface, self.work, self.corpus.entries
        surface.title("corpus.search")
        if not (request := draw_request(surface, self.corpus, self.picks.focus)):
            return
        # A method without a prompt for documents searches the vectors that the other views have.
        same = {
            key: each
            for key, each in self.corpus.ready.items()
            if not work.result_cache.has_document_prompt(entries[key])
        }
        others = [entry for entry in entries.values() if entry.id not in same]
        ready = same | work.encoded(others, self.corpus.collection.sentences, as_documents=True)[0]
        corpus = replace(self.corpus, ready=ready)
        for method in self.corpus.ready:
            if method not in ready:
                surface.lacks(Message("corpus_search.lacking", method=entries[method].text("name")))
        hits = {method: work.result(("search", method), *search_job(corpus, method, request)) for method in ready}
        draw_hits(surface, corpus, request.query, hits, lambda _: None)

    def draw_duplicates(self) -> None:
        surface, corpus, work = self.surface, self.corpus, self.work
        least, order = corpus.settings.threshold, Message(f"near_duplicates.{corpus.settings.order}")
        surface.title("corpus.duplicates", surface.say("handout.threshold", least=least, order=order))
        surface.write(surface.say("near_duplicates.help"), "small")
        for column, method in enumerate(corpus.columns(surface, "duplicates")):
            key, index, saved_as = ("duplicates", method), corpus.ready[method].index, corpus.saved_as(method)
            found = work.found(key, None, saved_as)
            if found is None and work.app and seconds_for_every_pair(index) > _MOST_SECONDS:
                surface.lacks(Message("handout.lacks.duplicates", method=corpus.entries[method].text("name")))
            else:
                run = partial(find_duplicates, corpus.ready[method], LEAST_THRESHOLD)
                found = found or work.result(key, None, run, saved_as)
                draw_duplicates(surface, corpus, method, column, found)

    def draw_agreement(self) -> None:
        self.surface.title("corpus.agreement")
        compared, saved_as = tuple(self.sampled.values()), self.corpus.sample_saved_as(*self.sampled)
        if found := self.work.result(("agreement", ""), compared, partial(agreement, compared), saved_as):
            draw_agreement(self.surface, self.corpus, found)
        else:
            self.surface.write(self.surface.say("agreement.too_few", least=FEWEST_COMPARED), "note")

    def _layout(self, method: str) -> MapLayout:
        """The chosen projection, or the PCA that stands in for it."""
        work, kind, vectors = self.work, self.corpus.settings.projection, self.sampled[method]
        key, saved_as = (kind, method), self.corpus.sample_saved_as(method)
        pca = work.result(("pca", method), vectors, lambda _: maps.pca_map(vectors), saved_as)
        if (shown := stand_in(pca, kind)).status != "pending" or (kind == "umap" and work.umap is None):
            return shown if shown.status != "pending" else pca
        try:
            if kind == "tsne":
                return work.result(key, vectors, partial(maps.tsne_map, vectors, shown), saved_as)
            if work.umap and work.waits_for_umap:
                return work.result(key, vectors, partial(maps.umap_map, vectors, shown, work.umap), saved_as)
            return work.found(key, vectors, saved_as, waits=False) or shown
        except SentembError as error:
            self.surface.fails(Message(f"corpus_map.{kind}"), error)
            return pca
