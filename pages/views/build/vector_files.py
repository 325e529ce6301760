"""Lets the visitor read their own word vectors. If a file fails, the vectors read before stay in place."""

import io
from dataclasses import dataclass, field
from typing import NamedTuple

import streamlit as st

from pages.state import services
from pages.state.visitor import visitor, workspace
from pages.ui.text import attempt, say, write
from pages.ui.uploads import upload_box
from pages.ui.widgets import mirror
from sentemb_core.errors import SentembError
from sentemb_core.files.archives import SeveralFilesError
from sentemb_core.layers.sources.own_table import OwnTable, read_vectors, table_from_stream
from sentemb_core.messages import Message
from sentemb_core.workspace.parts.build import MOST_VECTOR_WORDS, OwnWordVectors
from sentemb_core.workspace.parts.data_sets import LONGEST_FILE_NAME
from sentemb_core.workspace.word_vectors import table_of, word_vectors_of


class _Request(NamedTuple):
    """A file that waits to be read. A rerun may interrupt the reading, and the next run then starts it again."""

    name: str
    upload: bytes | None  # None if the name is a path
    member: str | None = None  # the file to read, if this is a zip of several


@dataclass
class _VectorState:
    """The workspace's word vectors in loaded form, and the file that is being read or was refused."""

    loaded: tuple[OwnWordVectors, OwnTable] | None = None
    request: _Request | None = None
    refusal: SentembError | None = None
    archive: _Request | None = None  # a zip that is kept until one of its `members` is chosen
    members: list[str] = field(default_factory=list)


def own_table() -> OwnTable | None:
    """The visitor's word vectors, if they have any. Raises `SentembError` if those cannot be loaded."""
    state, vectors = visitor().state_of(_VectorState), workspace().build.word_vectors
    if (state.loaded and state.loaded[0]) != vectors:
        state.loaded = (vectors, table_of(vectors)) if vectors else None
    return state.loaded[1] if state.loaded else None


def draw() -> None:
    """Draw the word limit, the upload box and the box for a path, and then what was read."""
    state, build = visitor().state_of(_VectorState), workspace().build

    def ask(name: str, upload: bytes | None = None) -> None:
        state.request = _Request(name, upload) if name else None

    limit = mirror("vector-cap", build.most_words, lambda most: setattr(workspace().build, "most_words", most))
    st.number_input(say("vectors.most"), 1, MOST_VECTOR_WORDS, step=10_000, **limit)
    upload_box("vector-upload", say("vectors.upload"), ask)
    if services.access().paths:
        path = mirror("vector-path", build.vector_path, lambda text: setattr(workspace().build, "vector_path", text))
        st.text_input(say("vectors.path"), max_chars=LONGEST_FILE_NAME, **path)
        st.button(say("vectors.read"), width="stretch", on_click=lambda: ask(workspace().build.vector_path.strip()))
    with st.container(gap="xsmall", key="vector-notes"):
        if state.request:
            with attempt():
                _read(state, state.request)
        if state.archive:
            _offer_members(state, state.archive)
        if state.refusal:
            write(state.refusal, "error")
        try:
            table = own_table()
        except SentembError:
            return  # the draft needs the same table, and shows the error
        for note in table.notes if table else ():
            write(note, "small")


def _offer_members(state: _VectorState, archive: _Request) -> None:
    """Ask which of a zip's files to read. Either button lets go of the zip."""

    def answer(request: _Request | None) -> None:
        state.request, state.archive = request, None

    write(Message("vectors.several", name=archive.name, count=len(state.members)), "small")
    member = st.selectbox(say("vectors.member"), state.members, key="vector-member")

    def read() -> None:
        answer(archive._replace(member=st.session_state.get("vector-member", member)))

    with st.container(horizontal=True):
        st.button(say("vectors.read_member"), type="primary", on_click=read)
        st.button(say("vectors.no_member"), on_click=answer, args=(None,))


def _read(state: _VectorState, request: _Request) -> None:
    reader, bar, limit = visitor(), st.empty(), workspace().build.most_words

    def report(words: int, share: float) -> None:
        bar.progress(min(1.0, share), say("vectors.progress", words=words))

    state.archive = None
    try:
        if request.upload is None:
            table = read_vectors(f"{request.name}/{request.member}" if request.member else request.name, limit, report)
        else:
            table = table_from_stream(io.BytesIO(request.upload), request.name, limit, report, request.member)
    except SeveralFilesError as error:
        state.archive, state.members, state.refusal = request, error.members, None
    except SentembError as error:
        state.refusal = SentembError(error.message)  # the traceback would keep the file in memory
    else:
        vectors, earlier = word_vectors_of(table, table.file_name, limit), reader.workspace.build.word_vectors
        state.loaded, state.refusal = (vectors, table), None
        if earlier:
            with reader.undoable(Message("vectors.replaced", name=earlier.name)):
                reader.workspace.build.word_vectors = vectors
        else:
            reader.workspace.build.word_vectors = vectors
    if state.request is request:
        state.request = None
    st.rerun()  # the offer of Undo is at the top of the page, which has been drawn already
