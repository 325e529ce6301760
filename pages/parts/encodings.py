"""The head of each method's column on Corpus and Evaluate, where the whole collection is encoded."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from pages.parts import columns, services, tasks
from pages.parts.frame import attempt, columns_for, say, side_by_side, write
from pages.parts.state import workspace
from sentemb_core.analysis.encoding import Cost, Encoded, encode_all, estimate, warnings_for
from sentemb_core.errors import refuse
from sentemb_core.files.collection import Collection
from sentemb_core.memory import MB
from sentemb_core.messages import Message, duration
from sentemb_core.methods.entry import Entry

ASK_ABOVE_SECONDS = 60
QUEUE_ABOVE_SECONDS = 3
_OWN_MB, _SHARED_MB = 4000, 300  # of vectors, for one visitor
_SLOT = "encode"


@dataclass
class _Plans:
    costs: dict[str, Cost] = field(default_factory=dict)  # the method used last comes last
    agreed: set[str] = field(default_factory=set)
    warnings: dict[str, list[Message]] = field(default_factory=dict)


def draw_heads(collection: Collection) -> dict[str, Encoded]:
    """The methods that are ready, in the order chosen. The others say in their column why they are not."""
    current = workspace()
    entries, ready = current.entries(), {}
    if not entries:
        write(say("page.no_methods"), "note")
    plans = tasks.kept(_Plans)
    for name in plans.costs.keys() - set(current.methods):
        if (job := tasks.find((_SLOT, name))) and job.state != "done":
            tasks.current().drop_method(name)
    for entry in side_by_side(entries, [f"head-{entry.id}" for entry in entries], columns_for(len(entries))):
        write(entry.text("name"), "name")
        if columns.is_ready(entry, _SLOT) and (encoded := _encode(entry, collection, plans)):
            ready[entry.id] = encoded
            _describe(entry, encoded, plans)
    return ready


def _encode(entry: Entry, collection: Collection, plans: _Plans) -> Encoded | None:
    slot, workbench, sentences = (_SLOT, entry.id), services.workbench(), collection.sentences
    job, cost = tasks.find(slot), plans.costs.pop(entry.id, None)
    if cost:
        plans.costs[entry.id] = cost
    if job is None:
        with attempt():
            method = workbench.method(entry)
            cost = plans.costs[entry.id] = cost or estimate(method, sentences)
            _make_room(cost, plans)
            if cost.seconds > ASK_ABOVE_SECONDS and entry.id not in plans.agreed:
                write(say("encoding.slow", time=duration(cost.seconds), count=len(sentences)), "warning")
                st.button(say("encoding.start"), key=f"start-{entry.id}", on_click=plans.agreed.add, args=(entry.id,))
                return None
            job = tasks.start(slot, None, partial(encode_all, method, sentences), cost.seconds > QUEUE_ABOVE_SECONDS)
    return tasks.outcome(slot, job) if job else None


def _make_room(cost: Cost, plans: _Plans) -> None:
    """The vectors of methods no longer chosen are kept for a return to them, until their room is needed."""
    limit = (_SHARED_MB if services.access().shared else _OWN_MB) * MB
    held = {name: other.nbytes for name, other in plans.costs.items() if tasks.find((_SLOT, name))}
    for name in [name for name in held if name not in workspace().methods]:
        if sum(held.values()) + cost.nbytes > limit:
            tasks.current().drop_method(name)
            del held[name]
    if (needed := sum(held.values()) + cost.nbytes) > limit:
        raise refuse("too_many_vectors", needed=needed // MB, limit=limit // MB)


def _describe(entry: Entry, encoded: Encoded, plans: _Plans) -> None:
    if encoded.vectors is not None:
        write(say("encoding.done", dimensions=encoded.vectors.shape[1], seconds=encoded.seconds), "small")
    if entry.id not in plans.warnings:
        plans.warnings[entry.id] = warnings_for(entry, encoded)
    for warning in plans.warnings[entry.id]:
        write(warning, "warning")
    for note in encoded.method.notes:
        write(note, "note")
