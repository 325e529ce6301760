"""Searching on Corpus with prompts and BM25, and Explain's mode for a search, without a browser."""

import json
import re

import pytest
from streamlit.testing.v1 import AppTest

import sentemb_core as se
from pages.panels import collection_heads
from pages.state import tasks
from sentemb_core.figures.markup import number
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.samples import sample
from sentemb_core.files.tables.search_data import Judgement, SearchData
from sentemb_core.paths import APP_FOLDER
from sentemb_core.sharing.handouts.choosing import handout_of
from sentemb_core.sharing.handouts.document import make_file
from sentemb_core.sharing.handouts.work import HandoutWork
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.documents import from_document, to_document
from sentemb_core.workspace.explained_search import open_search, score_search
from sentemb_core.workspace.parts.corpus import CorpusPart
from sentemb_core.workspace.results import ResultCache
from sentemb_core.workspace.snapshots.capture import page_work
from sentemb_core.workspace.snapshots.opening import added, why_not_beside
from sentemb_core.workspace.visitor import Visitor
from tests.support.scripts import show, written
from tests.support.visitors import visitor_with

QUERY = "the red red fox"
DOCUMENTS = ("a <b>fox</b> saw the hen", "red fox, red\nhen", "the dog", "the cat saw tea", "hi " * 1600 + "red fox")
METHODS = ("bm25", "tfidf", "lsa", "e5-small", "maxsim")


@pytest.fixture(scope="module", autouse=True)
def downloaded(module_hub):
    se.load("e5-small", "cpu")


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(tasks, "_PATIENCE", 120)


def search_data(documents=DOCUMENTS):
    ids = tuple(map(str, range(len(documents))))
    return Collection.for_search("faq.csv", SearchData((QUERY,), ("q",), (2,), documents, ids, (Judgement(0, 0, 1),)))


def failed_query(rows=(0, 1)):
    visitor = visitor_with("my own text", METHODS, collection=search_data(), page="explain")
    visitor.edit_prompt("e5-small", "query", "word: ")
    visitor.explain_search(data_sets.collection_in_use(visitor.workspace.data), QUERY, rows)
    return Visitor(from_document(to_document(visitor.workspace)))  # as after a restart


def ranking_scores(rows):
    methods = [se.load(name, "cpu").with_prompts("word: ") for name in METHODS]
    scores = (method.index_documents(list(DOCUMENTS))([QUERY])[0] for method in methods)
    return [number(max(each[row], 0) if each[row] < -1 else each[row], 3) for each in scores for row in rows]


def explain(visitor):
    page = AppTest.from_file(APP_FOLDER / "pages" / "explain.py", default_timeout=600)
    page.session_state.visitor = visitor
    assert not page.run().exception
    return page


def bold_numbers(html):
    return re.findall(r"<b>([^<]+)</b></td>", html)


def test_explain_shows_the_rankings_scores_until_the_mode_is_left():
    visitor, expected = failed_query((0, 4)), ranking_scores((0, 4))
    page = explain(visitor)
    assert bold_numbers("".join(element.proto.body for element in page.get("html"))) == expected
    assert "have counted all 5 documents" in written(page, "note")
    assert DOCUMENTS[0] in written(page, "typed")
    assert written(page, "warning").count("they do not show which words matter") == 1  # of e5-small alone
    assert f"The cells add up to the score, {expected[0]}." in written(page)

    next(group for group in page.get("button_group") if group.label == "Document").set_value(1).run()
    assert f"The cells add up to the score, {expected[1]}." in written(page)
    assert "cannot read to the end of this document" in written(page, "warning")
    handout = make_file(handout_of(visitor), HandoutWork(ResultCache("cpu")), "zh").content.decode()
    assert bold_numbers(handout) == expected
    shared, left_out = page_work(visitor.workspace)
    assert (shared.workspace.explain.search, [note.key for note in left_out]) == (None, ["searched.left_out"])

    assert not page.button(key="leave-search").click().run().exception
    assert "a search" not in written(page, "note")
    assert (visitor.workspace.compare.pair, len(written(page, "score").split())) == ((0, 2), len(METHODS))


def test_a_search_in_data_that_is_gone_is_not_passed_off_as_one():
    visitor = failed_query()
    visitor.workspace.methods = ["bm25"]
    data_sets.add(visitor.workspace.data, data_sets.data_set_of(search_data(DOCUMENTS[::-1])))
    assert "no longer in use" in written(explain(visitor), "note")
    visitor.workspace.compare.type_text("the fox\nthe hen")
    assert written(explain(visitor), "note") == ""


def test_a_document_that_is_too_long_to_split_keeps_its_score():
    collection, visitor = search_data(("fox " * 6000, "hen")), visitor_with("")
    visitor.explain_search(collection, QUERY, [0])
    search = open_search(visitor.workspace, lambda: collection)
    found = score_search(search, visitor.entry("bm25"), se.load("bm25").fit(search.all_documents))
    assert found.scores == pytest.approx(se.load("bm25").search([QUERY], search.all_documents, k=1).scores[0])
    assert "cannot be split" in str(found.pair)


def test_corpus_search_uses_the_prompts_and_bm25s_own_scores(monkeypatch):
    read_with, encode_all = [], collection_heads.encode_all

    def spy(method, *given, **named):
        read_with.extend([method.prompt] if method.prompts else [])
        return encode_all(method, *given, **named)

    def check(**prompts):
        assert not page.exception
        lists = [json.loads(element.proto.json) for element in page.get("bidi_component") if "hit-list" in element.key]
        methods = se.load("bm25"), se.load("e5-small", "cpu", precision="fast", **prompts)
        for listed, method in zip(lists, methods, strict=True):
            rows, scores = (each[0] for each in method.search([QUERY], texts))
            expected = [(row, number(score)) for row, score in zip(rows, scores, strict=True) if row >= 0]
            assert [(row["index"], row["score"]) for row in listed["rows"]] == expected

    monkeypatch.setattr(collection_heads, "encode_all", spy)
    texts = ("the red fox", "red hen", "the dog", "hi", "enjoy tea")
    data = {"collection": Collection("mine.txt", texts, (1, 2, 3, 4, 5)), "corpus": CorpusPart("search", query=QUERY)}
    page = show("", ("bm25", "e5-small"), page="corpus", **data)
    check()
    assert "BM25 scores, not cosines" in written(page)
    assert "The query prompt is “query:\xa0”, and the document prompt is “passage:\xa0”." in written(page)
    page.text_input(key="prompt-query-e5-small").set_value("the word\\n").run()
    check(query_prompt="the word\n")
    assert read_with == ["passage: "]
    page.text_input(key="prompt-document-e5-small").set_value("").run()
    check(query_prompt="the word\n", document_prompt="")

    workspace = page.session_state.visitor.workspace
    workspace.page, workspace.prompts["hf:/private/model"] = "corpus", {"query": "secret"}
    report = make_file(handout_of(Visitor(workspace)), HandoutWork(ResultCache("cpu")), "en").content.decode()
    best = se.load("e5-small", "cpu", "the word\n", "").search([QUERY], texts).scores[0, 0]
    assert f"<b>{number(best)}</b>" in report.partition("the document prompt is empty")[2]
    shared = page_work(workspace).shared
    arrived = added(Workspace(), shared, ResultCache("cpu")).prompts
    assert arrived == {"e5-small": {"query": "the word\n", "document": ""}}
    assert why_not_beside(Workspace(prompts={"e5-small": {"query": "mine"}}), shared).key == "apart.prompts"

    page.button(key="reset-prompts-e5-small").click().run()
    check()
    assert read_with == ["passage: ", "", "passage: "]


def test_corpus_search_lists_only_the_documents_of_a_search():
    faq = sample("faq-en")
    query, documents = faq.search.queries[0], faq.search.documents
    page = show("", ("sif", "bm25", "maxsim"), page="corpus", collection=faq, corpus=CorpusPart("search", query=query))
    lists = [json.loads(element.proto.json) for element in page.get("bidi_component") if "hit-list" in element.key]
    found = [[faq.sentences[row["index"]] for row in listed["rows"]] for listed in lists]
    assert found[0] == [documents[row] for row in se.load("sif").search([query], documents).rows[0]]
    assert [len(texts) for texts in found] == [10, 10, 10]
    assert {text for texts in found for text in texts} <= set(documents)
