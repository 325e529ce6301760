"""The frame around every page: bringing work back, the Workspace menu, the notices, and whose work is whose."""

import errno
import re
from dataclasses import replace

import pytest
from streamlit.runtime.scriptrunner import StopException
from streamlit.testing.v1 import AppTest

from pages.state import services, tab, tasks
from pages.ui import typed_text, uploads
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.runtime.access import shared_access
from sentemb_core.runtime.disk_cache import DiskCache
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.store.database import DATABASE_NAME
from sentemb_core.workspace.store.disk import DiskStore
from sentemb_core.workspace.store.faults import fault_of
from sentemb_core.workspace.store.owners import COOKIE_NAME
from tests.support.scripts import written
from tests.support.stores import Tab, names, run_sql


def frame():
    """The app, with a page that only has a text box, since the real pages take long to draw."""
    from unittest.mock import patch

    import streamlit as st

    import app
    from pages import sidebar

    with patch.object(st.Page, "run", lambda _: sidebar.draw()):
        app.main()


class Browser:
    """One tab. It answers at once which workspace it had open."""

    def __init__(self, owner="", remembered=""):
        self.page = AppTest.from_function(frame, default_timeout=120)
        self.page.session_state.tab = tab.Tab(owner, has_cookie=True, remembered=remembered)
        self.run()

    def run(self):
        self.page.session_state.workspaces = True  # the menu is open
        assert not self.page.run().exception
        return self

    def type(self, text):
        self.page.text_area[0].set_value(text)
        return self.run()

    def press(self, key):
        self.page.button(key=key).click()
        return self.run().run()

    def rename(self, name):
        self.page.text_input(key=f"workspace-name-{self.id}").set_value(name)
        return self.run()

    @property
    def id(self):
        return self.page.session_state.tab.opened.autosave.workspace_id

    @property
    def text(self):
        return self.page.text_area[0].value

    def says(self, tone="[a-z]+"):
        return written(self.page, tone)


@pytest.fixture
def serve_a_room(monkeypatch, tmp_path):
    def serve(**settings):
        rules = replace(shared_access(), **{"store": str(tmp_path), **settings})
        monkeypatch.setattr(services, "access", lambda: rules)

    return serve


def test_looking_around_stores_nothing_and_the_first_edit_is_found_after_a_restart():
    browser = Browser()
    assert f"saved on this computer, in {services.home()}." in browser.says("note")
    assert names(services.store()) == []
    browser.type("red fox")
    services.close_store()
    assert Browser().text == "red fox"


def test_workspaces_are_renamed_copied_started_and_opened():
    browser = Browser().type("red fox").rename("  *Foxes*  ")
    foxes = browser.id
    browser.press("workspace-duplicate").press("workspace-start")
    assert names(services.store()) == ["*Foxes*", "*Foxes* (copy)", "New workspace"]
    assert "red fox" not in browser.text
    browser.type("blue sky").rename("*Foxes*").rename(" ")
    assert "between 1 and 80 characters" in browser.says("warning")
    assert names(services.store()) == ["*Foxes*", "*Foxes* (copy)", "*Foxes* 2"]
    skies = browser.id
    assert browser.press("go-back").text == "red fox"
    assert browser.press(f"workspace-open-{skies}").text == "blue sky"
    services.close_store()
    assert (Browser().text, Browser(remembered=foxes).text) == ("blue sky", "red fox")


def test_a_deleted_workspace_comes_back_by_undo_or_from_the_menu():
    browser = Browser().type("red fox")
    foxes = browser.id
    browser.press(f"workspace-delete-{foxes}")
    assert "red fox" not in browser.text
    assert "“My work” has been deleted." in browser.says()
    assert browser.press("undo-deletion").text == "red fox"
    browser.press("workspace-start").press(f"delete-{foxes}").rename("My work")
    services.close_store()
    browser = Browser().press(f"restore-{foxes}")
    assert names(services.store()) == ["My work", "My work 2"]
    assert browser.press(f"workspace-open-{foxes}").text == "red fox"


def test_undo_brings_back_replaced_text():
    browser = Browser().type("red fox\nred hen\nold cat").type("blue sky")
    assert browser.press("undo").text == "red fox\nred hen\nold cat"


def test_two_tabs_follow_each_other_and_keep_both_versions_of_one_text():
    first = Browser().type("red fox")
    second = Browser()
    first.type("red fox\nred hen")
    assert second.run().text == "red fox\nred hen"
    first.type("red fox\nred hen\nold cat")
    second.type("red fox\nred hen\nblue sky")
    assert "Both versions are kept" in second.says()
    services.close_store()
    assert [Browser(remembered=each.id).text[-3:] for each in (first, second)] == ["cat", "sky"]


def test_a_tab_says_why_its_workspace_did_not_come_back():
    newer = Browser().type("red fox").id
    assert "could not be brought back" in Browser(remembered="0" * 16).says("warning")
    services.close_store()
    run_sql(services.home(), "UPDATE workspaces SET version = 99")
    browser = Browser(remembered=newer)
    assert "“My work” was saved by a newer version" in browser.says("warning")
    assert browser.press("dismiss-lost").says("warning") == ""


@pytest.mark.parametrize("fault", ["damaged", "newer", "cannot be written to"])
def test_the_app_runs_on_in_memory_and_leaves_a_faulty_store_alone(fault):
    home = services.home()
    if fault == "newer":
        Browser().type("old cat")
        services.close_store()
        run_sql(home, "PRAGMA user_version = 99")
        file = home / DATABASE_NAME
    else:
        file = home / DATABASE_NAME if fault == "damaged" else home  # a file stands where the folder should be
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(b"not a store" * 100)
    before = file.read_bytes()
    browser = Browser().type("red fox")
    assert re.search(f"not being saved.*{fault}", browser.says("error"))
    assert "Every change is saved" not in browser.says()
    assert (Browser().text, file.read_bytes()) == ("red fox", before)


def test_a_tab_is_not_told_that_its_work_was_deleted_when_the_store_is_only_newer():
    remembered = Browser().type("red fox").id
    services.close_store()
    run_sql(services.home(), "PRAGMA user_version = 99")
    assert "Nothing has been deleted. This is a new workspace." in Browser(remembered=remembered).says("warning")


def test_the_notice_of_a_full_disk_goes_when_there_is_room(monkeypatch):
    def refuse(*_):
        raise fault_of(OSError(errno.ENOSPC, "No space left on device"))

    monkeypatch.setattr("sentemb_core.workspace.store.store.PAUSE_FACTOR", 0)
    with monkeypatch.context() as full:
        full.setattr(DiskStore, "write", refuse)
        browser = Browser().type("red fox")
        assert "is full" in browser.says("error")
    assert browser.run().says("error") == ""
    services.close_store()
    assert Browser().text == "red fox"


@pytest.mark.parametrize(("is_stored", "promise"), [(True, "kept for 2 days"), (False, "lost when the server stops")])
def test_a_visitor_sees_only_their_own_work_and_no_path(serve_a_room, is_stored, promise):
    serve_a_room(keep_days=2.0, **({} if is_stored else {"store": ""}))
    ann = Browser("ann").type("red fox").rename("Ann's")
    guesser, blind = Browser("bob", remembered=ann.id), Browser("bob", remembered="0" * 16)
    assert (guesser.text, guesser.says()) == (blind.text, blind.says())
    assert "red fox" not in guesser.text
    assert promise in ann.says("note")
    assert str(services.home()) not in ann.says()
    services.close_store()
    assert (Browser("ann").text == "red fox") == is_stored


def test_a_browser_without_the_cookie_is_told_and_shares_work_with_nobody(serve_a_room, monkeypatch):
    monkeypatch.setattr("streamlit.runtime.context.ContextProxy.cookies", {COOKIE_NAME: ""})
    serve_a_room()
    pages = [AppTest.from_function(frame, default_timeout=120).run() for _ in range(2)]
    pages[0].text_area[0].set_value("red fox").run()
    assert "refuses this server’s cookie" in written(pages[0], "error")
    assert len({"", *(page.session_state.visitor.owner for page in pages)}) == 3


def test_one_visitors_quota_does_not_stop_anothers_saving(serve_a_room):
    serve_a_room(quota_mb=1)
    Tab(services.store(), "ann").upload(b"x" * 1_100_000)
    assert "larger than the 1 MB" in Browser("ann").says("error")
    assert Browser("bob").type("red fox").says("error") == ""


def upload_page():
    import streamlit as st

    from pages.ui.uploads import upload_box

    upload_box("box", "File", lambda name, _: st.session_state.taken.append(name))


def test_an_upload_is_taken_once_even_if_a_newer_run_stops_its_callback(monkeypatch):
    def interrupted():
        raise StopException

    page = AppTest.from_function(upload_page)
    page.session_state.taken = []
    page.run().file_uploader[0].set_value(("more.txt", b"red fox", "text/plain"))
    with monkeypatch.context() as patch:
        patch.setattr(uploads, "visitor", interrupted)
        page.run()
    assert page.session_state.taken == []
    for _ in range(2):
        assert not page.run().exception
        assert (page.session_state.taken, page.file_uploader[0].value) == (["more.txt"], None)


def test_a_visitor_who_is_over_their_quota_can_upload_nothing_more(serve_a_room):
    def taken_from(visitor):
        page = AppTest.from_function(upload_page)
        page.session_state.visitor, page.session_state.taken = visitor, []
        assert not page.run().file_uploader[0].set_value(("more.txt", b"red fox", "text/plain")).run().exception
        return page.session_state.taken, [loss.key for loss in visitor.losses]

    serve_a_room(quota_mb=1)
    ann, bob = (Tab(services.store(), name).upload(b"x" * size) for name, size in (("ann", 1_100_000), ("bob", 9)))
    assert taken_from(ann.visitor) == ([], ["store.upload_over_quota"])
    assert taken_from(bob.visitor) == (["more.txt"], [])


def test_delete_my_work_leaves_nothing_on_disk_or_in_memory(serve_a_room, tmp_path):
    def traces(word):
        return sum(path.read_bytes().count(word.encode()) for path in tmp_path.rglob("*") if path.is_file())

    def results_of(owner):
        return services.result_cache().results_for(BY_ID["sif"], ["red fox"], disk=services.disk_cache().of(owner))

    serve_a_room()
    for owner in ("ann", "bob"):
        Tab(services.store(), owner).type(f"{owner}-typed").upload(f"{owner}-uploaded".encode())
        services.disk_cache().of(owner).write("vectors", {"red fox": f"{owner}-vector".encode() * 9000})
    anns, bobs, ann, other_tab = results_of("ann"), results_of("bob"), Browser("ann"), Browser("ann")
    jobs = other_tab.page.session_state.visitor.state_of(tasks.JobTable)
    job = jobs.start(("wait", ""), None, lambda progress: progress.cancelled.wait(60), large=False)
    assert ann.press("erase").press("erase-no").text == "ann-typed"
    assert all(traces(f"ann-{kind}") for kind in ("typed", "uploaded", "vector"))

    ann.press("erase").press("erase-yes")
    other_tab.run()
    for each in (ann, other_tab):
        assert "All your work has been deleted." in each.says()
        assert "ann-typed" not in each.text
    assert job.progress.cancelled.is_set()
    assert traces("ann-") == 0
    assert all(traces(f"bob-{kind}") for kind in ("typed", "uploaded", "vector"))
    assert (results_of("ann") is anns, results_of("bob") is bobs) == (False, True)
    ann.type("a new start")
    services.close_store()
    assert Browser("ann").text == "a new start"


def test_deleting_drops_unapplied_text_and_says_if_the_cache_could_not_be_emptied(serve_a_room, monkeypatch):
    serve_a_room()
    monkeypatch.setattr(DiskCache, "forget", lambda *_: False)
    ann, fields = Browser("ann").type("ann-typed"), {"base": 0, "count": 0, "workspace": "", "session": "earlier"}
    rescue = ann.page.session_state.rescue
    rescue.waiting["1"] = typed_text._Draft(id="1", key="on-another-page", text="ann-unapplied", **fields)
    ann.press("erase").press("erase-yes")
    assert (rescue.waiting, rescue.settled, "ann-typed" in ann.text) == ({}, {"1"}, False)
    assert ("but not the vectors" in ann.says(), "All your work has been deleted." in ann.says()) == (True, False)


def test_a_visitor_past_their_quota_cannot_multiply_their_work(serve_a_room):
    serve_a_room(quota_mb=0.01)
    browser = Browser("ann").type("red fox " * 500).press("workspace-duplicate").press("workspace-duplicate")
    assert "Nothing was added, because your work is already larger" in browser.says("warning")
    assert len(names(services.store(), "ann")) == 2


def test_a_visitors_other_tabs_count_against_their_vectors_and_closed_ones_give_way(serve_a_room, monkeypatch):
    serve_a_room()
    pool, holders = services.visitors(), [object() for _ in range(4)]
    here, open_tab, closed_tab, stranger = (
        pool.start(holder, owner, Workspace()).visitor for holder, owner in zip(holders, "aaab", strict=True)
    )
    for size, each in enumerate((here, open_tab, closed_tab, stranger), 1):
        jobs = each.state_of(tasks.CollectionJobs)
        jobs.jobs["encode", "sif"] = tasks.StartedJob(None, services.jobs().submit(lambda _: None, large=False))
        jobs.vector_sizes.put(("encode", "sif"), 10**size)
    pool.release(holders[2])
    monkeypatch.setattr(tasks, "visitor", lambda: here)
    assert (tasks.vector_bytes_elsewhere(room=1100), tasks.vector_bytes_elsewhere(room=1099)) == (1100, 100)
