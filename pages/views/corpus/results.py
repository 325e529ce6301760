"""What the Corpus page's views share: the collection, each method's vectors of it, and the visitor's choices."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
import streamlit as st

from pages.panels.collection_heads import QUEUE_ABOVE_SECONDS
from pages.state import tasks
from pages.state.visitor import visitor
from pages.ui import exports, progress
from pages.ui.text import say, write
from sentemb_core.corpus.approximate import is_approximate
from sentemb_core.corpus.duplicates import seconds_for_every_pair
from sentemb_core.corpus.sample import Sample, SampleVectors, draw_sample, sample_vectors_of
from sentemb_core.messages import duration
from sentemb_core.panels.corpus.encoded import EncodedCorpus
from sentemb_core.runtime.jobs import Progress

Result = TypeVar("Result")

_QUEUE_ABOVE_MULTIPLICATIONS = 2e10
_SPARSE_WIDTH = 400  # comparing sparse vectors takes about as long as comparing dense ones of this width


class CorpusResults(EncodedCorpus):
    """Every view of the page is drawn from this. It adds the visitor's jobs to what the core draws from."""

    @property
    def sample(self) -> Sample:
        """The sentences that are mapped, and on which the methods are compared."""
        samples, size = tasks.current().samples, self.settings.sample_size
        if size not in samples:
            samples[size] = draw_sample(self.collection.sentences, size)
        return samples[size]

    @property
    def sentences_digest(self) -> str:
        return tasks.current().sentences_digest

    def over_every_pair(self, work: str, method: str, run: Callable[[Progress], Result], label: str) -> Result | None:
        """Run work that compares every pair of sentences. If that is slow, first ask with a button named `label`."""
        key, saved_as = (work, method), self.saved_as(method)
        if job := tasks.find(key, None, saved_as):
            return progress.outcome(key, job)
        index = self.ready[method].index
        estimate = tasks.estimate(key, None, lambda: (seconds_for_every_pair(index), 0), saved_as)
        is_slow = estimate.seconds > QUEUE_ABOVE_SECONDS
        if is_slow and not estimate.is_agreed:
            st.button(label, key=f"ask-{work}-{method}", on_click=estimate.agree, width="stretch")
            about = "approximate.slow" if is_approximate(index) else "near_duplicates.slow"
            write(say(about, count=index.size, time=duration(estimate.seconds)), "small")
            return None
        return progress.result(key, None, run, is_slow, saved_as)

    def warn_of_refits(self) -> None:
        """Say that a count method will score a pair differently on Explain, if one is shown."""
        if any(visitor().entry(method).needs_fit for method in self.ready):
            write(say("corpus.refit"), "small")

    def is_heavy(self, method: str) -> bool:
        """Whether work on the method's sample takes seconds, and so must wait in the server's queue."""
        vectors = self.ready[method].vectors
        width = vectors.shape[1] if isinstance(vectors, np.ndarray) else _SPARSE_WIDTH
        return len(self.sample.rows) ** 2 * width > _QUEUE_ABOVE_MULTIPLICATIONS

    def sample_vectors(self) -> dict[str, SampleVectors] | None:
        """Return each method's vectors of the sample. Until all are ready, draw one's progress and return None."""
        jobs, found = {}, {}
        for method in self.with_vectors:
            encoded = self.ready[method]
            run = partial(sample_vectors_of, encoded.vectors, self.sample, device=encoded.method.device)
            size, saved_as = len(self.sample.rows), self.sample_saved_as(method)
            jobs[method] = tasks.start(("sample", method), size, run, self.is_heavy(method), saved_as=saved_as)
        for method, job in jobs.items():
            if (vectors := progress.outcome(("sample", method), job)) is None:
                return None
            found[method] = vectors
        return found


def offer_csv(make: Callable[[], bytes], stem: str, key: str, label_key: str = "corpus.csv") -> None:
    """Draw this page's small button for a CSV file."""
    exports.csv_button(say(label_key), make, stem, key, "tertiary")
