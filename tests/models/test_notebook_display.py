"""How explanations show themselves in a notebook and in a terminal."""

import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest

import sentemb_core as se
from sentemb_core.catalogue.entries import CATALOGUE
from sentemb_core.figures.markup import tinted_sentence
from tests.support.common import SENTENCES, ready

SENTENCE = SENTENCES[0]
# Jupyter keeps all of these in an untrusted notebook. None can run code or fetch anything.
KEPT_TAGS = {"div", "span", "small", "b", "table", "tr", "th", "td", "font"}
KEPT_ATTRIBUTES = {"style", "title", "cellpadding", "bgcolor", "color"}


class Display(HTMLParser):
    """The tags, the pieces of text and the heatmap's cells of what a notebook shows."""

    def __init__(self, shown):
        super().__init__()
        self.tags, self.attributes, self.texts, self.cells = set(), set(), [], []
        self.feed(shown._repr_html_())
        self.text = "".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= dict(attributes).keys()
        self.cells += [dict(attributes)] if tag == "td" else []

    def handle_data(self, data):
        self.texts.append(data)

    @property
    def values(self):
        return [float(cell["title"].replace("\u2212", "-")) for cell in self.cells]


@pytest.mark.parametrize("name", [entry.id for entry in CATALOGUE if not entry.needs_download])
def test_every_method_draws_plain_html_and_prints_a_few_lines(name):
    method = ready(name)
    for text in (SENTENCE, "?!"):
        explanation = method.explain(text)
        assert str(explanation.meaning) in Display(explanation).text
        for shown in (explanation, method.explain_pair(text, SENTENCES[2]), *explanation.views.values()):
            display = Display(shown)
            assert display.tags <= KEPT_TAGS
            assert display.attributes <= KEPT_ATTRIBUTES
            assert len(repr(shown).splitlines()) <= 4
            assert len(repr(shown)) < 500


def test_the_words_have_the_pages_tints_and_their_weights():
    explanation = se.load("sif").explain(SENTENCE)
    tints = re.compile(r"rgba\(.*?\)")
    assert tints.findall(explanation._repr_html_()) == tints.findall(tinted_sentence(SENTENCE, explanation, "en"))
    assert Display(explanation).text.startswith("The 0.02 dog 0.89 chased 0.99")
    assert "'dog' 0.89, 'chased' 0.99" in str(explanation)


def test_a_pairs_cells_are_its_matrix():
    pair = se.load("sif").explain_pair("I enjoy tea.", "I hate coffee.")
    display = Display(pair)
    assert display.values == pytest.approx(pair.matrix.ravel(), abs=6e-4)
    assert display.cells[pair.matrix.argmax()]["bgcolor"] == "#0b3d7a"
    assert f"The cells add up to the score, {pair.score:.3f}." in display.text


def test_a_pair_that_is_not_exact_shows_what_leaving_each_word_out_does():
    pair = se.load("power-mean").explain_pair("I enjoy tea.", "I hate coffee.")
    assert f"tea {pair.weights_a[2]:.3f}" in Display(pair).text
    assert "left out" in Display(pair).text
    assert Display(pair).cells == []


def test_max_pooling_marks_one_winner_in_each_dimension():
    display = Display(se.load("max").explain("red fox runs"))
    assert display.text.count("•") == len(display.cells) / 3 == 64
    assert "is 3 × 128, and only its first 3 × 64" in display.text


def test_a_transformer_shows_its_last_layers_attention_and_where_it_stopped(bert):
    method = se.load(f"hf:{bert}")
    explanation = method.explain("red fox")
    last_layer = explanation.views[f"layer {method.depth}"]
    assert Display(explanation).values == pytest.approx(last_layer.values.ravel(), abs=6e-4)
    assert "stopped reading" in Display(method.explain("red fox " * 600)).text


def test_a_users_text_stays_text():
    pair = se.load("sif").explain_pair("red fox", "red hen")
    texts = ['<img src="x">', "$a_b$\x1b"]
    tokens = [replace(token, text=text, pieces=(text,)) for token, text in zip(pair.tokens_a, texts, strict=True)]
    display = Display(shown := replace(pair, tokens_a=tokens, tokens_b=tokens))
    assert display.tags <= KEPT_TAGS
    assert [display.text.count(text) for text in texts] == [4, 4]  # in both sentences, a row and a column
    assert all(piece.count("$") <= 1 for piece in display.texts)
    assert "\x1b" not in repr(shown)


def test_a_long_text_is_drawn_in_part_and_says_so():
    method, text = se.load("max"), "x" * 5000 + " the red fox" * 1000
    for shown in (method.explain(text), method.explain_pair(text, text)):
        assert len(shown._repr_html_()) < 150_000
        assert "the first 200 of 3,001 tokens" in Display(shown).text
        assert len(repr(shown)) < 500
