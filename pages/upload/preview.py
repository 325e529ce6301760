"""Draws a one-line summary of the data, which expands to its first rows and the guesses that can be corrected."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

import streamlit as st

from pages.state.visitor import workspace
from pages.ui.text import literal, say, write
from pages.upload import columns, task_choice
from pages.upload.fields import column_title, role_key, select
from pages.upload.slots import FilePreview, UploadSlot
from sentemb_core.errors import SentembError
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.layout import ENCODINGS, NO_HEADER, ROLES, Choices, TableLayout
from sentemb_core.files.tables.reader import CUT, LEFT_OUT
from sentemb_core.files.tables.rows import Row
from sentemb_core.files.tables.samples import SAMPLE_NAMES
from sentemb_core.files.tables.separators import SEPARATORS
from sentemb_core.files.tables.table import PREVIEW_ROWS
from sentemb_core.files.tables.tasks import Role
from sentemb_core.messages import Message
from sentemb_core.workspace.parts.data_sets import MAIN, DataSet

_MAX_COLUMNS_SHOWN, _MAX_CELL_LENGTH = 8, 200


def display_name(collection: Collection) -> str:
    """Return a sample's translated name, or else the name of the file."""
    is_sample = collection.model_labelled and collection.name in SAMPLE_NAMES
    return say(f"intake.sample.{collection.name}") if is_sample else " ".join(collection.name.split())


def draw(slot: UploadSlot, collection: Collection | None) -> None:
    """Draw the slot's error, if any, and the summary of `collection` or of the file that was refused after it."""
    refused = slot.preview_of(slot.refused.file) if slot.refused else None
    with st.container(key=f"intake-data-{slot.name}", gap="xsmall"):
        with st.empty():  # drawn even without an error, so that the expander below keeps its place
            if error := slot.error or (refused and refused.error):
                _draw_error(slot, error, collection)
            elif slot.notices:
                write(_joined(slot.notices), "note")
        if refused:
            label, collection = say("intake.unread", name=literal(" ".join(refused.file.name.split()))), None
        elif collection:
            label = _summary(collection, slot.data_set)
        else:
            return
        is_open = slot.data.expanded.get(slot.name, False)
        expander = st.expander(label, **slot.mirror("fold", [label], is_open, slot.expand))
        if not (is_open or slot.is_for_scoring):
            return
        original = slot.data_set and slot.data_set.original
        preview = refused or (slot.preview_of(original) if original else None)
        lost = None
        if preview and preview.error and collection:
            lost, preview = Message("data_sets.no_original", reason=preview.error.message), None
        if is_open:
            with expander:
                _draw_details(slot, preview, collection, lost)
        if slot.is_for_scoring:
            task_choice.draw(slot, preview, collection)


def _draw_error(slot: UploadSlot, error: SentembError, collection: Collection | None) -> None:
    problem = error.render(workspace().language)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        write(f"{problem} {say('intake.kept', name=display_name(collection))}" if collection else problem, "error")
        st.button(say("intake.dismiss"), key=f"intake-dismiss-{slot.name}", on_click=slot.dismiss)


def _summary(collection: Collection, data_set: DataSet | None) -> str:
    blank, doubts = (data_set.blank_lines, data_set.doubts) if data_set else (0, 0)
    rows = collection.describe_size().render(workspace().language)
    parts = [literal(display_name(collection)), rows]
    if collection.model_labelled:
        parts.append(say("intake.model_labelled"))
    if collection.open_question and collection.task:
        parts.append(say("intake.task.open"))
    problems = {
        "left_out": collection.noted(LEFT_OUT),
        "missing": collection.noted(["file.missing_ids"]),
        "blank": blank,
        "cut": collection.noted(CUT),
        "to_check": doubts,
    }
    parts += [say(f"intake.{key}", count=count) for key, count in problems.items() if count]
    return " · ".join(parts)


def _draw_details(
    slot: UploadSlot, preview: FilePreview | None, collection: Collection | None, lost: Message | None
) -> None:
    notes = [*(preview.layout.doubts.values() if preview else ()), *([lost] if lost else ())]
    notes += [note for note in (collection.notes if collection else ()) if "count" in note.values]
    if preview:
        with st.container(horizontal=True, gap="xsmall", key=f"intake-guesses-{slot.name}"):
            _draw_settings(slot, preview)
            if not slot.takes_any_kind:
                columns.draw(slot, preview)
    if slot.name == MAIN and not slot.is_for_scoring and (preview or slot.data_set):
        task_choice.draw(slot, preview, collection)
    if preview and not preview.splits:
        _draw_rows(preview.layout)
    elif collection:
        _draw_rows(_layout_of(collection))
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        if notes:
            write(_joined(notes), "warning")
        elif collection and collection.model_labelled:
            write(say("intake.model_labelled_about"), "small")
        if collection and not (collection.open_question and slot.is_for_scoring):  # the question has its own buttons
            st.button(say("intake.done"), key=f"intake-done-{slot.name}", on_click=slot.dismiss)


def _joined(notes: Sequence[Message]) -> str:
    return " ".join(note.render(workspace().language) for note in notes)


def _draw_settings(slot: UploadSlot, preview: FilePreview) -> None:
    """Draw the menus for the file's format. A new separator or sheet has everything after it guessed again."""
    layout, choices, correct = preview.layout, preview.file.choices, slot.corrector(preview.file)
    if layout.encoding:
        select(slot, "encoding", ENCODINGS, layout.encoding, lambda value: correct(replace(choices, encoding=value)))
    if layout.separator is not None:
        marks = {mark: say(f"separator.{name}") for name, mark in SEPARATORS.items()}
        select(slot, "separator", marks, layout.separator, lambda mark: correct(Choices(choices.encoding, mark)))
    if layout.sheet is not None:
        sheets = {name: name for name in layout.sheets}
        select(slot, "sheet", sheets, layout.sheet, lambda value: correct(Choices(sheet=value)))
    if layout.header is not None:
        lines = {NO_HEADER: say("intake.none")} | {r.line: say("intake.header_line", line=r.line) for r in layout.top}
        select(slot, "header", lines, layout.header, lambda value: correct(replace(choices, header=value)))


def _layout_of(collection: Collection) -> TableLayout:
    """Make a layout to preview data that was not read from an upload, such as a sample."""
    by_role = zip(ROLES, (collection.texts, collection.partners, collection.labels, collection.scores), strict=True)
    used: dict[Role, Sequence[object]] = {role: column for role, column in by_role if column is not None}
    preview = [
        Row(line, [f"{cells[row]:g}" if role == "score" else str(cells[row]) for role, cells in used.items()])
        for row, line in enumerate(collection.lines[:PREVIEW_ROWS])
    ]
    return TableLayout(names=[say(f"intake.{role_key(role, collection.task)}") for role in used], preview=preview)


def _draw_rows(layout: TableLayout) -> None:
    """Draw the first rows. Of a wide table only a few columns are shown, but always those in use."""
    if not layout.preview:
        return
    roles = {index: role_key(role, layout.task) for role, index in layout.roles.items()}
    roles |= dict.fromkeys(layout.negatives, "role.negatives")
    shown = sorted(sorted(range(len(layout.names)), key=lambda index: index not in roles)[:_MAX_COLUMNS_SHOWN])
    tone = {index: ' class="se-unread"' if roles and index not in roles else "" for index in shown}
    marks = {index: f"<span>{escape(say(f'intake.{role}'))}</span>" for index, role in roles.items()}
    head = "".join(f"<th{tone[i]}>{marks.get(i, '')}{escape(column_title(layout, i))}</th>" for i in shown)
    body = "".join(
        f"<tr><td>{line}</td>"
        + "".join(f"<td{tone[i]}><div>{escape(cells[i][:_MAX_CELL_LENGTH])}</div></td>" for i in shown)
        + "</tr>"
        for line, cells in layout.preview
    )
    st.html(f'<table class="se-preview"><tr><th>{escape(say("intake.line"))}</th>{head}</tr>{body}</table>')
    if hidden := len(layout.names) - len(shown):
        write(say("intake.more_columns", count=hidden), "small")
