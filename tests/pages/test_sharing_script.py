"""What opening does to a visitor's work, and what waits for a click, without a browser."""

import streamlit as st
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.testing.v1 import AppTest

from pages.share import incoming
from pages.share.state import ShareDialog
from pages.sidebar import picker
from pages.state import services
from sentemb_core.catalogue.design import design_of
from sentemb_core.classroom.hand_ins import WorkSummary
from sentemb_core.runtime.access import Access, shared_access
from sentemb_core.workspace.snapshots import opening
from sentemb_core.workspace.snapshots.formats import read_link
from tests.support import tiny_models
from tests.support.scripts import FIVE, show, written
from tests.support.visitors import visitor_with
from tests.support.workspaces import design, packed, plain


def above_the_page():
    from pages.share import incoming, notices

    incoming.receive(open_as_new=None)
    notices.draw()


def follow(fields):
    page = AppTest.from_function(above_the_page, default_timeout=600)
    page.session_state.visitor = visitor_with("my own text", ["mean"])
    page.query_params["work"] = packed(fields)
    page.run()
    assert (list(page.exception), dict(page.query_params)) == ([], {})
    return page, page.session_state.visitor


def test_a_link_that_fails_at_its_last_method_changes_nothing():
    page, current = follow(plain(built=[{"name": "a", "design": design()}, {"name": "b", "design": design("file")}]))
    assert "“b” cannot be opened" in written(page, "error")
    assert (current.workspace, current.user_methods, current.going_to) == (
        visitor_with("my own text", ["mean"]).workspace,
        {},
        None,
    )


def test_an_unforeseen_failure_to_open_is_reported_once_and_not_tried_again(monkeypatch):
    monkeypatch.setattr(opening, "added", lambda *_: {}["/srv/secret"])
    page, current = follow(plain())
    assert written(page.run(), "error").startswith("The link is damaged (KeyError), so nothing was changed.")
    assert (list(page.exception), current.workspace.compare.text) == ([], "my own text")


def test_the_board_outlasts_a_browsers_request_to_empty_streamlits_cache():
    post = services.classroom().hand_ins.add("ann", "class", "Ours", "", WorkSummary("Compare"), b"work")
    st.cache_resource.clear()
    assert services.classroom().hand_ins.posts() == [post]


def share_button():
    from pages.share import button

    button.draw()


def test_the_dialog_closes_when_back_leads_to_another_page():
    page = AppTest.from_function(share_button, default_timeout=600)
    current = page.session_state.visitor = visitor_with("my own text", ["mean"])
    page.run().button(key="share").click().run()
    assert page.run().session_state.visitor.state_of(ShareDialog).outgoing
    current.workspace.page = "explain"
    assert not page.run().session_state.visitor.state_of(ShareDialog).is_open


def similar_downloads():
    from pages.ui.exports import download_button

    for key, word in (("ann", b"ann"), ("bob", b"bob")):
        download_button(key, lambda word=word: b"." * 100_000 + word + b"." * 2_000_000, "handout.html", key)


def test_two_large_downloads_that_differ_in_one_word_are_never_mixed_up(monkeypatch):
    offered, storage = [], MemoryMediaFileStorage("/media")
    monkeypatch.setattr(MediaFileManager, "add_deferred", lambda _, *given, **__: offered.append(given[:2]) or "id")
    assert not AppTest.from_function(similar_downloads).run().exception
    ids = [storage.load_and_get_id(make(), media_type, MediaFileKind.DOWNLOADABLE) for make, media_type in offered]
    assert [storage.get_file(each).content.strip(b".") for each in ids] == [b"ann", b"bob"]


def test_a_folder_is_used_only_after_a_click_and_undo_takes_it_all_back(tmp_path):
    model = f"hf:{tiny_models.write_bert(tmp_path / 'model')}"
    built, draft = [{"name": "a", "design": design(model)}], {"start": "mean", "design": design(model)}
    page, current = follow(plain(methods=[model, "sif", "built:0"], built=built, draft=draft))
    workspace = current.workspace
    assert (workspace.methods, workspace.own_methods, workspace.build.design.uses_model) == (["sif"], {}, False)
    page.button(key="allow-0").click().run()
    (built_id,) = workspace.own_methods
    assert (workspace.methods, workspace.build.design.vectors.name) == ([model, "sif", built_id], model)
    current.undo()
    current.undo()
    assert workspace == visitor_with("my own text", ["mean"]).workspace


def test_opening_never_reads_the_session_state_where_a_rerun_could_stop_it(monkeypatch):
    monkeypatch.setattr("pages.state.visitor.st", None)
    opener, state = visitor_with("my own text", ["mean"]), incoming.Incoming()
    link = packed(plain(text="shared", methods=["built:0"], built=[{"name": "a", "design": design()}]))
    state.request = incoming.OpenRequest("the link", lambda: read_link(link))
    incoming._open(state.request, opener, state, open_as_new=None)
    assert (opener.workspace.compare.text, opener.workspace.methods) == ("shared", [*opener.user_methods])


def test_a_kept_method_reopens_on_build():
    page = show(FIVE, page="build", draft_name="Mine")
    current = page.session_state.visitor
    kept = current.workspace.build.design = current.workspace.build.design.changed(beside=("tf",))
    page.run()
    next(button for button in page.button if button.label == "Keep").click().run()
    current.workspace.build.design = design_of(current.entry("lsa"))
    page.button(key=f"reopen-{current.workspace.methods[-1]}").click().run()
    assert current.workspace.build.design == kept


def test_a_closed_server_does_not_tell_which_folders_exist(tmp_path, monkeypatch):
    def answers(access):
        monkeypatch.setattr(services, "access", lambda: access)
        found = (picker._refusal(str(name)) for name in (tmp_path, tmp_path / "absent", "some/model"))
        return [message and message.key.removeprefix("error.") for message in found]

    assert answers(shared_access(hub_models=True)) == ["no_folders_here", "no_folders_here", None]
    assert answers(shared_access(paths=True)) == [None, "model_not_allowed", "model_not_allowed"]
    assert answers(Access()) == [None, "model_name", None]
