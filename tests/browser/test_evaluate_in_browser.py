"""From a practitioner's spreadsheet to a verdict, its errors or failed queries, Explain and the files."""

import csv
import io
import re
from pathlib import Path

from playwright.sync_api import expect

import sentemb_core as se
from sentemb_core.files.tables.samples import sample
from tests.support.accessibility import serious_faults
from tests.support.browsing import download
from tests.support.driver import _LABEL_FAULTS, _PLACE_OF

MARKUP = "<b>*退款*</b>"


def open_view(app, view, landmark):
    app.page.get_by_role("radio", name=app.say(f"evaluate.view.{view}"), exact=True).click()
    app.page.locator(landmark).first.wait_for()
    app.settle()


def click_cell(app, figure, row, column):
    plot = app.page.locator(f".st-key-figure-{figure} .js-plotly-plot")
    plot.scroll_into_view_if_needed()
    plot.hover(position=plot.evaluate(_PLACE_OF, [row, column]))
    plot.locator(".hovertext").wait_for()
    app.page.mouse.down()
    app.page.mouse.up()


def saved(app, button):
    with app.page.expect_download() as download:
        button.click()
    return Path(download.value.path()).read_bytes()


def test_from_an_upload_to_explain_and_the_downloads(visit, server, tmp_path):
    tickets, upload = sample("tickets-zh"), tmp_path / "工单.csv"
    names = {"物流": "物流", "退款": MARKUP, "账户": "账户"}
    rows = [(text, names[label]) for text, label in zip(tickets.texts, tickets.labels, strict=True) if label in names]
    with upload.open("w", encoding="gbk", newline="") as file:
        csv.writer(file).writerows([("文本", "标签"), *rows])
    app = visit(server, path="evaluate")
    page = app.page
    expect(page.locator(".st-key-advice")).to_contain_text("Use ")  # of the sample

    app.sidebar.locator("input[type=file]").first.set_input_files(upload)
    page.get_by_text("90 sentences in 3 classes").wait_for(state="attached")  # among the folded footnotes
    expect(page.locator(".st-key-figure-speed .point")).to_have_count(4)
    app.settle()
    assert app.label_faults() == []
    best = page.locator(".se-board tr").nth(1).locator("td").all_inner_texts()
    table = saved(app, page.get_by_role("button", name=app.say("evaluate.download.leaderboard")))
    first = next(csv.DictReader(io.StringIO(table.decode("utf-8-sig"))))
    assert (best[0], best[1].split()[0]) == (f"1. {first['name']}", f"{float(first['linear_accuracy']):.1f}")
    assert saved(app, page.get_by_role("button", name="PNG").first).startswith(b"\x89PNG")

    open_view(app, "confusions", ".st-key-figure-confusion .hm")
    assert page.locator(".st-key-figure-confusion .ytick").all_text_contents() == sorted(names.values())
    assert "物流" in saved(app, page.get_by_role("button", name="SVG").first).decode()
    label, given = page.locator("li .text").last.inner_text().split("\n→ ")
    click_cell(app, "confusion", *map(sorted(names.values()).index, (label, given)))
    expect(page.locator(".se-step")).to_contain_text(f"“{label}” was mistaken for “{given}”")

    open_view(app, "probes", ".st-key-figure-probes .hm")
    assert app.label_faults() == []
    click_cell(app, "probes", 1, 3)
    expect(page.locator(".se-step")).to_contain_text("Pocket transformer · Negation · Chinese")

    open_view(app, "errors", "[class*=st-key-errors-] .se-case")
    case = page.locator(".st-key-case-pocket-transformer-0")
    _, text, likeness = case.locator(".se-case > div").all_inner_texts()
    case.get_by_role("button", name=app.say("page.explain")).click()
    expect(app.box).to_have_value(f"{text}\n{likeness.removeprefix('↳ ')}")
    page.locator(".st-key-partner").wait_for()


def test_from_an_faq_sheet_to_a_failed_querys_explanation_and_the_saved_report(visit, server, tmp_path):
    faq, upload, unanswerable = sample("faq-en"), tmp_path / "faq.csv", "<b>*Zebras*</b> $yodel$?"
    with upload.open("w", encoding="utf-8", newline="") as file:
        rows = [(unanswerable, faq.partners[0]), *zip(faq.texts, faq.partners, strict=True)]
        csv.writer(file).writerows([("question", "answer"), *rows])
    app = visit(server, path="evaluate")
    page = app.page
    app.choose(["bm25", "sif"])
    app.sidebar.locator("input[type=file]").first.set_input_files(upload)
    expect(page.locator(".se-board th").nth(1)).to_have_text("nDCG@10")
    app.settle()
    app.press("hybrid.add")
    expect(page.locator(".st-key-figure-speed .point")).to_have_count(3)
    expect(page.locator(".st-key-advice")).not_to_contain_text("Still measuring")
    app.settle()
    table = page.locator(".se-board td").all_inner_texts()
    run = saved(app, page.get_by_role("button", name=app.say("trec.run"))).decode().splitlines()
    qrels = saved(app, page.get_by_role("button", name=app.say("trec.qrels"))).decode().splitlines()
    first = {tuple(fields[:3:2]) for fields in map(str.split, run) if fields[3] == "1"}
    found_first = len(first & {tuple(line.split()[:3:2]) for line in qrels})
    assert table[3].split()[0] == f"{100 * found_first / len(rows):.1f}"  # the best method's recall at 1

    open_view(app, "breakdown", ".st-key-figure-breakdown .point")
    assert app.label_faults() == []
    assert page.locator(".st-key-figure-breakdown .nsewdrag").bounding_box()["width"] > 600

    open_view(app, "failures", ".se-case")
    app.select(app.say("evaluate.switch.method"), "BM25")
    expect(page.locator(".se-step")).to_contain_text("BM25 fails on")
    app.reload()
    cases = page.locator("[class*=st-key-case-failures-]")
    expect(cases.first).to_contain_text(f"Row 2 · {app.say('search.outcome.nothing_found')}{unanswerable}")
    app.settle()
    report = download(app, "handout", tmp_path / "report.html")
    with app.awaiting_run():
        page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    app.press("failures.next")
    expect(page.get_by_text("These are numbers 11 to 20")).to_be_in_viewport()
    app.settle()
    account, query, answer, rival = cases.last.locator(".se-case > div").all_inner_texts()
    cases.last.get_by_role("button", name=app.say("page.explain")).click()
    texts = [app.say("searched.query", text=query), answer.partition(": ")[2], rival.partition(": ")[2]]
    expect(page.locator(".st-key-searched-texts .se-typed")).to_have_text(texts)
    expect(page.locator(".st-key-score-bm25 td b")).to_have_text(re.findall(r"\d+\.\d{3}", account))

    with page.context.new_page() as opened:
        opened.goto(report.as_uri())
        opened.locator("body.drawn").wait_for()
        assert opened.locator(".se-board td").all_inner_texts() == table
        assert opened.locator("#failures .se-case > :nth-child(2)").first.inner_text() == unanswerable
        assert opened.locator("#breakdowns .js-plotly-plot").count() == 2  # all the queries are in one language
        assert opened.evaluate(_LABEL_FAULTS) == []


def test_the_code_for_a_visitors_own_winner_runs_with_the_file_beside_it(visit, server, tmp_path, monkeypatch):
    se.build(vectors="tuned", name="*my* method").save(tmp_path / "upload.zip")
    app = visit(server, path="evaluate")
    app.choose(["tf"])
    app.go_to("build")
    app.page.locator("[class*=st-key-method-upload] input[type=file]").set_input_files(tmp_path / "upload.zip")
    app.page.locator("[class*=st-key-kept-]").wait_for()
    app.go_to("evaluate")
    usage = app.page.locator(".st-key-usage")
    expect(usage).to_contain_text("Use *my* method in Python")
    app.settle()
    (tmp_path / "my-method.zip").write_bytes(saved(app, usage.get_by_role("button", name="Download my-method.zip")))
    monkeypatch.chdir(tmp_path)
    exec(usage.locator("code").inner_text(), variables := {})
    assert variables["method"].id == "*my* method"
    assert serious_faults(app.page) == []
