"""A teacher and three phones behind nginx, under a host name and a path. Chromium finds *.localhost on loopback."""

import csv
import os
import re
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from playwright.sync_api import expect

from sentemb_core.classroom.joining import qr_picture
from sentemb_core.lessons.library import library
from tests.support.accessibility import serious_faults
from tests.support.browsing import share
from tests.support.driver import AppPage
from tests.support.phones import PHONE, layout_faults
from tests.support.proxy import behind_nginx
from tests.support.server import Server
from tools.local_server import free_port

_NAMES = ["=HYPERLINK(1) <b>Ann</b>", "**李雷** :red[x]", "Bo"]
_START = "It is a piano.\nIt is a volcano."
_SOLUTION = "It is what it is and it is a piano.\nIt is what it is and it is a volcano."


def look(app, name):
    if folder := os.environ.get("SHOTS"):
        app.settle()
        app.page.screenshot(path=f"{folder}/{name}.png")


def view(app, name):
    app.page.get_by_role("radio", name=app.say(f"class.view.{name}")).click()
    app.page.locator(f".st-key-class-{name}").wait_for()
    app.settle()


def fill(app, field, text):
    app.page.get_by_role("textbox", name=app.say(f"class.field.{field}"), exact=True).fill(text)


def hold_a_vote(teacher, students):
    lesson = library().lessons["counting"]
    teacher.go_to("learn")
    teacher.press("class.vote.open")
    expect(teacher.page.locator(".st-key-vote-count")).to_have_text(teacher.say("class.vote.so_far", count=0))
    for student, choices in zip(students, ([2, 1], [1], [2]), strict=True):
        follow = student.say("class.follow", title=lesson.version_for(student.language).title)
        student.page.get_by_role("link", name=follow).wait_for()
        expect(student.page.get_by_role("link", name=follow)).to_have_css("background-color", "rgb(26, 90, 145)")
        expect(student.page.get_by_role("link", name=follow)).to_be_in_viewport()
        student.page.get_by_role("link", name=follow).click()
        for choice in choices:
            student.page.locator(f"[class*=st-key-lesson-choice-{choice}-vote] button").click()
            student.page.locator(f"[class*=st-key-lesson-choice-{choice}-vote] button[kind=primary]").wait_for()
        expect(student.page.get_by_text(student.say("class.vote.counted"))).to_be_visible()
        expect(student.page.locator(".st-key-lesson-answer, .se-tally, .st-key-vote-reveal")).to_have_count(0)
    students[0].reload()
    students[0].page.locator("[class*=st-key-lesson-choice-1-vote] button[kind=primary]").wait_for()
    look(students[0], "voted")
    expect(teacher.page.locator(".st-key-vote-count")).to_have_text(teacher.say("class.vote.so_far", count=3))
    look(teacher, "teacher-vote")
    teacher.press("class.vote.reveal")
    for app in (teacher, *students):
        expect(app.page.locator(".se-tally b").nth(0)).to_contain_text(
            app.say("class.vote.share", count=2, share=2 / 3)
        )
        expect(app.page.locator(".se-tally b").nth(1)).to_contain_text(
            app.say("class.vote.share", count=1, share=1 / 3)
        )
        app.page.locator(".st-key-lesson-answer").wait_for()
    students[2].page.locator("[class*=st-key-lesson-option-2-predicted]").wait_for()
    look(teacher, "teacher-revealed"), look(students[1], "revealed")
    assert (serious_faults(students[1].page), layout_faults(students[1])) == ([], [])

    teacher.press("class.vote.open_again")
    students[0].page.locator("[class*=st-key-lesson-choice-2-vote] button").click()
    expect(teacher.page.locator(".st-key-vote-count")).to_have_text(teacher.say("class.vote.so_far", count=1))
    teacher.press("class.vote.reveal")
    students[0].page.locator("[class*=st-key-lesson-option-2-predicted]").wait_for()
    teacher.press("class.vote.close")
    students[0].page.locator(".st-key-class-tally").wait_for(state="detached")
    asked_at = []
    while len(asked_at) < 3:
        with students[0].page.expect_request("**/class-news.json"):
            pass
        asked_at.append(time.monotonic())
    assert asked_at[2] - asked_at[0] > 3, "the page asks for news in more than one loop"


def write_an_exercise(teacher):
    teacher.go_to("class")
    view(teacher, "exercises")
    teacher.press("class.editor.new")
    teacher.press("class.editor.save")
    expect(teacher.page.get_by_role("alert")).to_contain_text("“Title” is empty")
    for field, text in {"title": "Week *1*", "question": "Why <i>so</i>?", "sentences": _START}.items():
        fill(teacher, field, text)
    for place in range(2):
        teacher.press("class.editor.add_condition")
        teacher.page.locator(f".st-key-condition-{place}").wait_for()
        teacher.settle()
    teacher.reload()
    expect(teacher.page.get_by_role("textbox", name="Title")).to_have_value("Week *1*")
    look(teacher, "editor")
    assert serious_faults(teacher.page) == []
    teacher.press("class.editor.save")
    expect(teacher.page.locator("[class*=st-key-listed-exercise] .se-name").first).to_have_text("Week *1*")
    look(teacher, "teacher-exercises")
    view(teacher, "submissions")


def hand_in(student, name, text):
    student.page.locator(".se-pages").click()
    student.go_to("class")
    student.page.locator("[class*=st-key-start-] button").first.wait_for()
    expect(student.page.get_by_role("radio", name=student.say("class.view.submissions"))).to_have_count(0)
    look(student, "exercises")
    student.page.locator("[class*=st-key-start-] button").first.click()
    expect(student.page.locator(".st-key-exercise .se-question")).to_have_text("Why <i>so</i>?")
    student.page.locator(".se-goal[data-state=open]").wait_for()
    student.settle()
    if text != _START:
        student.press("page.choices.compare")
        student.box.fill(text)
        student.press("page.apply")
        student.page.locator(".se-goal[data-state=reached]").wait_for()
        student.settle()
    student.page.locator(".st-key-hand-in summary").click()
    fill(student, "name", name)
    fill(student, "comment", f"+1, says\n{name}")
    student.press("class.send.teacher")
    expect(student.page.get_by_text(student.say("class.sent.teacher", name=name))).to_be_visible()
    student.press("class.send.teacher")
    expect(student.page.get_by_role("alert")).to_contain_text(student.say("error.class.too_soon", seconds=9)[:9])
    student.settle()
    assert (serious_faults(student.page), layout_faults(student)) == ([], [])
    look(student, "handed-in")


def test_a_class_from_joining_to_the_exported_table(browser, model_hub, tmp_path):
    server, port = Server(tmp_path), free_port()
    url = f"http://class.localhost:{port}/explorer"
    flags = ["--shared", "--allow-board", "--host=127.0.0.1", "--base-path=/explorer", f"--store={tmp_path}"]
    command = [Path(sys.executable).with_name("sentemb"), "--no-browser", f"--port={server.port}", *flags]

    def arrive(address, path, language="en", size=PHONE):
        screen = {"width": size[0], "height": size[1]}
        context = stack.enter_context(browser.new_context(viewport=screen, locale=language, reduced_motion="reduce"))
        return AppPage(context.new_page(), address.rstrip("/"), language, path, fresh=False)

    with ExitStack() as stack:
        stack.enter_context(behind_nginx(tmp_path, port, server.port))
        with server.running(command, model_hub.url):
            teacher = arrive(url, "class?teacher=wrong", size=(1280, 720))
            expect(teacher.page.get_by_text(teacher.say("error.class.wrong_secret"))).to_be_visible()
            expect(teacher.page.get_by_role("radio", name="Submissions")).to_have_count(0)
            teacher.press("workspaces.dismiss")
            teacher.page.goto(f"{url}/{re.search(r'class[?]teacher=[0-9a-f]+', server.log.read_text())[0]}")
            expect(teacher.page.locator(".se-join-address")).to_have_text(f"{url}/")
            expect(teacher.page.locator(".se-join img")).to_have_attribute("src", qr_picture(f"{url}/"))
            expect(teacher.page).to_have_url(f"{url}/class")
            look(teacher, "join")

            students = [arrive(url, "", language) for language in ("en", "zh", "en")]
            hold_a_vote(teacher, students)
            write_an_exercise(teacher)
            for student, name, text in zip(students, _NAMES, (_SOLUTION, _START, _START), strict=True):
                hand_in(student, name, text)
            expect(teacher.page.locator("[class*=st-key-submission-] .se-label")).to_have_text(_NAMES[::-1])
            for app in (teacher, *students):
                assert app.page.get_by_test_id("stException").count() == 0
                app.page.goto("about:blank")
        assert "Traceback" not in server.log.read_text()

        with server.running(command, model_hub.url):
            teacher.page.goto(f"{url}/class")
            view(teacher, "votes")
            expect(teacher.page.locator(".se-tally b").nth(3)).to_contain_text("2 (67%)")
            view(teacher, "submissions")
            look(teacher, "submissions")
            with teacher.page.expect_download() as download:
                teacher.press("class.submissions.export")
            rows = list(csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines(True)))
            teacher.page.locator("[class*=st-key-submission-] button").last.click()
            expect(teacher.box).to_have_value(_SOLUTION)
            teacher.expect_methods(["tfidf", "sif"])
            expect(teacher.page.get_by_text(teacher.say("class.exercise.sender", name=_NAMES[0]))).to_be_visible()
            teacher.page.locator(".se-goal[data-state=reached]").wait_for()
            look(teacher, "opened")

            late = arrive(url, "explain")
            share(late, "board")
            fill(late, "name", "Di")
            late.press("class.send.teacher")
            expect(late.page.get_by_text(late.say("class.sent.teacher", name="Di"))).to_be_visible()
            look(late, "share")
            teacher.go_to("class")
            teacher.select(teacher.say("class.submissions.which"), "Explain")
            expect(teacher.page.locator("[class*=st-key-submission-]")).to_have_count(1)
            teacher.press("class.submissions.delete")
            teacher.press("class.submissions.delete_yes")
            expect(teacher.page.locator("[class*=st-key-submission-]")).to_have_count(3)
            expect(teacher.page.get_by_role("button", name="Delete them")).to_have_count(0)
        assert "Traceback" not in server.log.read_text()
    assert [(row["name"], row["comment"], row["goal_reached"], row["sentences"]) for row in rows] == [
        (f"'{_NAMES[0]}", f"'+1, says\n{_NAMES[0]}", "yes", _SOLUTION),
        (_NAMES[1], f"'+1, says\n{_NAMES[1]}", "no", _START),
        (_NAMES[2], f"'+1, says\n{_NAMES[2]}", "no", _START),
    ]
