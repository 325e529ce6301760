"""The head of each method's column on Corpus and Evaluate, where the whole collection is encoded."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from pages.panels.encoding import draw_notices
from pages.panels.page_surface import PageSurface
from pages.state import services, tasks
from pages.state.visitor import visitor, workspace
from pages.ui import progress
from pages.ui.downloads import is_ready
from pages.ui.layout import head_columns
from pages.ui.text import attempt, say, write
from sentemb_core.analysis.encoding import EncodedSentences, encode_all, estimate, lies_on_disk
from sentemb_core.errors import SentembError, user_error
from sentemb_core.files.tables.collection import Collection
from sentemb_core.messages import duration
from sentemb_core.models.identity import identity_of
from sentemb_core.panels.prompts import write_prompts
from sentemb_core.runtime.jobs import Job
from sentemb_core.runtime.memory import MB, MOST_UNCHOSEN_METHODS
from sentemb_core.workspace.encoding_jobs import ALL, ENCODING_KINDS, EncodingJob, encoding_job
from sentemb_core.workspace.evaluation_steps import about_documents

ASK_ABOVE_SECONDS = 60
QUEUE_ABOVE_SECONDS = 3


def draw_heads(
    collection: Collection,
    enough: tuple[str, ...] | None = None,
    as_documents: bool = False,
    queries: Sequence[str] = (),
) -> dict[str, EncodedSentences]:
    """Encode under each chosen method, and return those that are ready. The others say in their column why not.

    If some sentences are `enough`, only they are encoded, unless a method is fitted on them all or has them already.
    With `as_documents`, exactly those sentences are encoded, as the documents of a search. A served model then
    asks about the search's `queries` too, although they are sent later.
    """
    entries, ready = visitor().entries(), {}
    if not entries:
        write(say("page.no_methods"), "note")
    _drop_unwanted()
    services.result_cache().loaded.keep_together(entries)
    for entry in head_columns(entries):
        write(entry.text("name"), "name")
        if not is_ready(entry, ALL):
            continue
        has_all = not as_documents and tasks.find((ALL, entry.id), collection.sentences)
        try:
            cache, sentences = services.result_cache(), collection.sentences
            wanted = encoding_job(cache, entry, sentences, None if has_all else enough, as_documents)
        except SentembError as error:
            write(error, "error")
            continue
        tasks.current().vector_sizes.get(wanted.key)  # marks these vectors as recently used
        job = tasks.find(wanted.key, wanted.inputs) or _start(wanted, queries)
        if job and (encoded := progress.outcome(wanted.key, job)):
            ready[entry.id] = encoded
            if encoded.vectors is not None:
                done = {None: "done", 0: "read"}.get(encoded.encoded_now, "read_and_encoded")
                facts = {"dimensions": encoded.vectors.shape[1], "count": encoded.encoded_now}
                write(say(f"encoding.{done}", seconds=encoded.seconds, **facts), "small")
                if encoded.method.precision == "fast":
                    write(say("encoding.fast", number_type=encoded.method.number_type), "small")
            if as_documents:
                write_prompts(PageSurface(), entry, encoded.method)
            warnings = about_documents(encoded.warnings) if as_documents and enough else encoded.warnings
            draw_notices(warnings, encoded.method.notes)
    return ready


def _drop_unwanted() -> None:
    """Cancel the unfinished jobs of methods that are no longer chosen. A deleted method loses its results too."""
    for (kind, method_id), (_, job) in list(tasks.current().jobs.items()):
        is_deleted = method_id.startswith("built-") and method_id not in visitor().user_methods
        if method_id and method_id not in workspace().methods and (is_deleted or job.state != "done"):
            tasks.current().drop((kind, method_id))


def _start(wanted: EncodingJob, queries: Sequence[str]) -> Job[EncodedSentences] | None:
    """Start encoding. Returns None, and says why, if it is refused or is so slow that the visitor must agree first."""
    entry, key, sentences = wanted.entry, wanted.key, wanted.sentences
    tasks.current().drop(key)
    with attempt():
        loaded = services.result_cache().method(entry).with_precision(workspace().data.precision)
        method, disk = wanted.reader(loaded), tasks.disk()
        method.with_prompts(entry.prompts.query).before_encoding(sentences, queries, is_data_set=True)
        saved_as = identity_of(method), tasks.current().sentences_digest
        cost = tasks.estimate(key, wanted.inputs, lambda: estimate(method, sentences, disk), saved_as)
        in_memory = 0 if lies_on_disk(method, cost.nbytes) and not services.access().shared else cost.nbytes
        _make_room(in_memory)
        if cost.seconds <= ASK_ABOVE_SECONDS or cost.is_agreed:
            is_large = cost.seconds > QUEUE_ABOVE_SECONDS
            job = tasks.start(key, wanted.inputs, partial(encode_all, method, sentences, disk=disk), is_large)
            tasks.current().vector_sizes.put(key, in_memory)
            return job
        write(say("encoding.slow", time=duration(cost.seconds), count=cost.missing or len(sentences)), "warning")
        st.button(say("encoding.start"), key=f"start-{entry.id}", on_click=cost.agree)
    return None


def _make_room(nbytes: int) -> None:
    """Keep the visitor's vectors within their limit. Those of methods no longer chosen stay until room is needed."""
    sizes = tasks.current().vector_sizes
    chosen = [(kind, method_id) for kind in ENCODING_KINDS for method_id in workspace().methods]
    dropped = sizes.make_room(nbytes, protected=chosen, most_others=MOST_UNCHOSEN_METHODS)
    tasks.current().drop_where(lambda key: any((kind, key[1]) in dropped for kind in ENCODING_KINDS))
    needed = sizes.used + nbytes
    if (needed := needed + tasks.vector_bytes_elsewhere(sizes.budget - needed)) > sizes.budget:
        raise user_error("too_many_vectors", needed=needed // MB, limit=sizes.budget // MB)
