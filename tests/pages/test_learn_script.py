"""The Learn page's own decisions, without a browser."""

import shutil
import time

import pytest

from pages.state import services
from sentemb_core.catalogue.downloads import Downloads
from sentemb_core.lessons.library import FOLDER_VARIABLE
from sentemb_core.messages import catalogue
from sentemb_core.paths import APP_FOLDER
from sentemb_core.runtime.jobs import JobQueue
from sentemb_core.text.lines import MAX_CHARACTERS
from tests.support.scripts import charts, show, written

pytestmark = pytest.mark.usefixtures("umap_job")


@pytest.fixture(autouse=True)
def no_models(hub, monkeypatch):
    downloads = Downloads(JobQueue(0))
    monkeypatch.setattr(services, "downloads", lambda: downloads)
    yield
    services.result_cache.clear()  # it must not keep a tiny model under a real one's id
    services.explainer.clear()


def revealed(lesson, language="en"):
    page = show("my own", language=language, page="learn", lesson=lesson)
    return press(page, "lesson-skip")


def press(page, key):
    page.button(key=key).click().run()
    assert not page.exception
    return page


def edit(page, text):
    page.text_area[0].set_value(text).run()
    assert not page.exception
    return page


def shown(page):
    """The page's HTML and Markdown."""
    return "\n".join([*(element.proto.body for element in page.get("html")), *(text.value for text in page.markdown)])


def test_try_it_replaces_the_visitors_sentences_and_undo_brings_them_back():
    page = edit(revealed("counting"), "my own\nexperiment")
    assert "What this change shows" in shown(press(page, "lesson-change"))
    assert page.text_area[0].value.splitlines()[1] == "One physician purchased this car."
    page.session_state.visitor.undo()
    assert page.run().text_area[0].value == "my own\nexperiment"
    assert "What your sentences show" in shown(page)


def test_no_undo_is_offered_when_only_the_lessons_sentences_are_replaced():
    page = revealed("counting")
    for key in ("lesson-change", "lesson-reset", "lesson-change", "lesson-again"):
        assert press(page, key).session_state.visitor.undo_steps == []


def test_a_download_starts_only_when_asked_and_the_lesson_then_goes_live(hub):
    page = revealed("bert")
    assert written(page, "name").count("(recorded)") == 3
    assert written(edit(page, "the dog\nthe cat"), "error").count("not in the recording") == 3
    assert next(menu for menu in page.selectbox if "inspected" in menu.key).value == "pocket-transformer"
    assert "Where does each token look?" in "".join(each.proto.body for each in page.get("html"))
    assert hub.requests == []
    press(page, "lesson-download-bert-mean")
    deadline = time.monotonic() + 120
    while "BERT CLS (recorded)" in written(page, "name") and time.monotonic() < deadline:
        page.run()
    assert written(page, "name").splitlines()[:3] == ["BERT CLS", "BERT mean", "MiniLM (recorded)"]
    assert written(page, "error").count("not in the recording") == 1


def test_a_teachers_lesson_may_use_every_panel_beside_a_faulty_file(tmp_path, monkeypatch):
    for path in (APP_FOLDER / "tests" / "samples").glob("lesson-format-1.*"):
        shutil.copy(path, tmp_path)
    (tmp_path / "broken.toml").write_text("title =")
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    page = revealed("lesson-format-1", "zh")
    assert "broken.toml" in written(page, "error")
    assert "本课只有英文版" in written(page, "note")
    assert "Coffee has" in "".join(text.value for text in page.markdown)
    assert charts(page) > 15


@pytest.mark.parametrize("lesson", ["masks", "maps"])
def test_awkward_edits_are_answered_and_the_visitors_work_is_left_alone(lesson):
    page = revealed(lesson)
    for text, said in (
        ("", "Type a few"),
        ("?!", "This cannot be checked"),
        ("a" * (MAX_CHARACTERS + 1), "characters"),
        ("![i](x.png) :red[y] <b>z</b>", "there is no sentence"),
    ):
        assert said in shown(edit(page, text))
    assert "x.png" not in "".join(text.value for text in page.markdown)
    assert "What your sentences show" not in shown(press(page, "lesson-reset"))
    assert ("the UMAP map is not ready yet" in written(page, "note")) == (lesson == "maps")
    own = page.session_state.visitor
    assert (own.workspace.compare.text, own.workspace.methods, own.user_methods) == ("my own", ["tfidf", "sif"], {})


def test_a_map_stays_for_an_edit_but_is_not_carried_into_a_fresh_experiment(tmp_path, monkeypatch):
    for path in (APP_FOLDER / "tests" / "samples").glob("lesson-format-1.*"):
        shutil.copy(path, tmp_path)
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    page, following = revealed("lesson-format-1"), catalogue("en")["map.following"]
    assert following in written(edit(page, "\n".join(page.text_area[0].value.splitlines()[::-1])))
    assert following not in written(press(page, "lesson-reset"))


def test_an_unknown_lesson_opens_the_first():
    page = show("", page="learn", lesson="*gone*")
    assert "“*gone*”" in written(page, "warning")
    assert page.session_state.visitor.workspace.learn.lesson == "counting"
