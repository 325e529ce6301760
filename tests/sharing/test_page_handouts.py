"""What each page's handout holds, and what it leaves out."""

import html
import re
from html.parser import HTMLParser

import pytest

import sentemb_core as se
from sentemb_core.catalogue.design import OWN_VECTORS, Design
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.files.tables.collection import Collection
from sentemb_core.lessons.library import OVERVIEW, library
from sentemb_core.lessons.open_lesson import open_lesson
from sentemb_core.messages import LANGUAGES, Message, catalogue
from sentemb_core.models.recipe import step
from sentemb_core.sharing.handouts.choosing import handout_of
from sentemb_core.sharing.handouts.markdown import markdown_html
from sentemb_core.training.live.options import TrainingChoice
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.data import PAGES
from sentemb_core.workspace.parts.picks import sentence_key
from tests.support import tiny_models
from tests.support.handouts import handout_text, marked_work, section_of, stored, texts
from tests.support.in_place import add_run
from tests.support.visitors import visitor_with
from tests.support.workspaces import SENTENCES

# Every text in `marked_work` holds a word that begins with "zq" and says where the text is from.
OWN_WORDS = {
    "compare": {"zqfocus", "zqpartner", "zqthird", "zqquery"},
    "explain": {"zqfocus", "zqedit"},
    "build": {"zqfocus", "zqpartner", "zqthird", "zqdraft"},
    "corpus": {"zqrow", "zqlabel", "zqfile", "zqsearch"},
    "evaluate": {"zqrow", "zqlabel", "zqfile"},
    "train": {"zqwatched"},
    "learn": {"zqlesson"},
}


def tags_in(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, _: found.append(tag)
    parser.feed(page)
    return found


def listed(visitor):
    return " ".join(item.render(visitor.workspace.language) for item in handout_of(visitor).contents())


@pytest.mark.parametrize(("name", "language"), list(zip(PAGES, LANGUAGES * 4, strict=False)))
def test_a_handout_holds_its_own_pages_text_as_text_and_no_other(name, language):
    visitor = marked_work(name, language)
    page = handout_text(visitor)
    own = re.sub(r"<script>.*?</script>", "", page, flags=re.DOTALL)  # without Plotly
    own = re.sub(r'"bdata":"[^"]*"', "", own)
    assert set(re.findall(r"\bzq[a-z]{3,}", own + listed(visitor))) == OWN_WORDS[name]
    assert (tags_in(page).count("script"), "img" in tags_in(page)) == (6, False)
    assert "<img" not in repr(
        [(chart["data"], chart["layout"]) for chart in stored(page, "charts")]
    )  # Plotly reads tags
    assert "/home/ann" not in page


def test_the_path_of_a_models_folder_is_nowhere_in_the_file(tmp_path):
    visitor = marked_work("evaluate")
    visitor.workspace.methods = ["tfidf", f"hf:{tiny_models.write_bert(tmp_path / 'client' / 'tiny')}"]
    page = handout_text(visitor)
    assert (texts(page, "name", "methods")[1], tmp_path.name in page) == ("tiny", False)


def test_compare_keeps_the_picks():
    sentences = [f"red fox number {number}" for number in range(30)]
    visitor = visitor_with("\n".join(sentences), ["sif"], query="a hen")
    visitor.workspace.compare.picks["count"] = "20"
    neighbours = section_of(handout_text(visitor), "neighbours")
    scores = sorted(se.load("sif").similarity(sentences, ["a hen"])[:, 0], reverse=True)[:20]
    assert [float(score) for score in re.findall("<b>(.*?)</b>", neighbours.replace("−", "-"))] == pytest.approx(
        scores, abs=0.0051
    )


@pytest.mark.parametrize(("question", "names"), [("pair", ["TF-IDF", "SIF"]), ("inside", ["SIF"])])
def test_explain_holds_the_open_question_and_only_its_sentences(question, names):
    shown = {"page": "explain", "question": question, "inspected": "sif", "focus": 5, "partner": 1}
    visitor = visitor_with("\n".join(SENTENCES), ["tfidf", "sif"], **shown)
    visitor.workspace.explain.picks[sentence_key("edited", SENTENCES[5])] = "a hidden edit"
    page = handout_text(visitor)
    held = [text for text in (*SENTENCES, "a hidden edit") if html.escape(text) in page]
    assert held == ([SENTENCES[1], SENTENCES[5]] if question == "pair" else [SENTENCES[5]])
    assert texts(page, "name", "methods") == names


def test_build_writes_out_the_design_its_preview_and_its_python():
    design = Design(step("words", stop_words=["the"]), pooling=step("power-pool", power=3), beside=("max",))
    page = handout_text(visitor_with("\n".join(SENTENCES), [], page="build", design=design, draft_name="cubic"))
    facts = dict(re.findall("<th>(.*?)</th><td>(.*?)</td>", section_of(page, "design")))
    assert (facts["Tokens"].endswith(": the"), facts["Pooling"].endswith(": 3")) == (True, True)
    assert facts["Concatenate with"] == BY_ID["max"].text("name").render()
    assert texts(page, "name", "methods") == ["Draft", "SIF"]
    code = html.unescape(re.search("<pre>(.*?)</pre>", page, re.DOTALL)[1])
    assert "power=3" in code


def test_a_draft_that_cannot_be_built_leaves_its_design_and_the_reason():
    page = handout_text(visitor_with("red fox", page="build", design=Design(vectors=step(OWN_VECTORS))))
    assert ('id="design"' in page, len(texts(page, "error")), "<pre>" in page) == (True, 1, False)


def test_train_shows_the_step_on_screen_and_the_card_only_of_a_run_that_has_one():
    visitor = visitor_with("", page="train")
    assert ('id="card"' in handout_text(visitor), "card" in listed(visitor)) == (False, False)
    add_run(visitor.workspace, TrainingChoice(steps=100, rate=0.01), stop_at=54)
    visitor.workspace.train.shown_step = 50
    page = handout_text(visitor)
    assert ('id="card"' in page, "card" in listed(visitor)) == (True, True)
    assert texts(page, "label", "run")[0] == "Map of the sentences (PCA), step 49"  # the last recorded by step 50
    assert texts(page, "warning", "card") == [Message("note.stopped_early", step=55, steps=100).render()]
    assert "<td>0.01</td>" in section_of(page, "set-up")


def test_a_corpus_report_says_that_it_carries_the_mapped_sentences_and_stops_growing_with_them():
    rows = tuple(f"line {number} " + "and so on " * 30 for number in range(2300))
    collection = Collection("long.txt", rows, tuple(range(1, 2301)))
    visitor = visitor_with("", ["mean"], page="corpus", collection=collection)
    visitor.workspace.corpus.sample_size = 2000
    page = handout_text(visitor)
    assert "every mapped sentence (2,000)" in listed(visitor)
    (maps,) = stored(page, "corpus-maps")
    assert (len(maps["texts"]), len(maps["maps"][0]["x"]), max(map(len, maps["texts"]))) == (2000, 2000, 126)
    assert len(page) - len(handout_text(visitor_with("red fox", ["mean"]))) < 2000 * 200


def test_evaluate_has_the_probes_only_if_they_are_open_or_nothing_can_be_scored():
    visitor = marked_work("evaluate")
    assert ('id="probes"' in handout_text(visitor), "probes" in listed(visitor)) == (False, False)
    data_sets.add(visitor.workspace.data, data_sets.data_set_of(Collection("zqfile.txt", SENTENCES, (1,) * 6)))
    page = handout_text(visitor)
    assert ('id="probes"' in page, "probes" in listed(visitor)) == (True, True)
    assert not any(text in page for text in ("zqfile", SENTENCES[0], 'id="leaderboard"'))


def test_a_lesson_is_a_worksheet_until_the_prediction_and_then_shows_the_work():
    visitor = visitor_with("", page="learn", lesson="pooling")
    opened = open_lesson(library().lessons["pooling"], visitor.workspace.learn, "en")
    worksheet = handout_text(visitor)
    assert re.findall('<section id="(.*?)"', worksheet) == ["idea", "prediction", "papers"]
    assert "-correct" not in section_of(worksheet, "prediction")
    opened.predict(2)
    edited = ["A fox ran.", "Tea is hot.", *opened.lesson.sentences[2:]]
    opened.progress.compare.type_text("\n".join(edited))
    page = handout_text(visitor)
    assert opened.lesson.choices[1] in re.search(r'-predicted">(.*?)Your prediction', page, re.DOTALL)[1]
    assert "A fox ran." in section_of(page, "sentences")
    assert "<mark>1.00</mark>" in section_of(page, "answer")
    measured = f"With your sentences it gives {se.load('mean').similarity(edited)[0, 1]:.2f}".replace("-", "−")
    assert measured in section_of(page, "experiment")


def test_the_overview_has_every_method():
    page = handout_text(visitor_with("", page="learn", lesson=OVERVIEW))
    assert sorted(texts(page, "name")) == sorted(entry.text("name").render() for entry in se.methods())


def test_a_teachers_markdown_cannot_bring_in_html_or_a_picture():
    made = markdown_html("**a** $x_i$ <script>b</script> ![c](//a.invalid/c.png) [d](javascript:e)")
    assert set(tags_in(made)) <= {"p", "strong", "math", "mrow", "msub", "mi", "a"}
    assert ('href="javascript' in made, "<msub>" in made) == (False, True)


def test_each_text_for_paper_replaces_a_text_of_the_pages():
    replaced = {key.removeprefix("printed.") for key in catalogue("en") if key.startswith("printed.")}
    assert replaced
    assert replaced - catalogue("en").keys() == set()
