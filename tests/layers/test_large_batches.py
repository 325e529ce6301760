"""Large batches take paths made of array passes. These must agree with the paths that keep offsets and are drawn."""

import subprocess
import sys
from functools import cache, partial
from pathlib import Path
from unittest import mock

import numpy as np
import opencc
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st

import sentemb_core as se
from sentemb_core.files.data_folder import read_split
from sentemb_core.layers import flat_sums
from sentemb_core.layers.sources.lexicon import Lexicon
from sentemb_core.models import pipeline
from sentemb_core.text import normalise, pieces
from sentemb_core.text.fast import kernels, spacing
from sentemb_core.text.fast.characters import CharacterKind
from sentemb_core.text.fast.spacing import spaced_words
from sentemb_core.text.ngrams import ngram_texts, ngrams
from sentemb_core.text.reference import reference_sentences
from sentemb_core.text.tokeniser import Tokeniser, words
from tests.support.common import BLANK, SENTENCES, TEXT, assert_close, ready, seeded, write_vectors

JOINERS = st.text("aZ19'’.,．_ \n\0é我著名乾隆々٣²я", max_size=12)
SIF = cache(lambda: ready("sif"))
ODD = [
    "1,000.5 3.14159265358979323",
    "internationalisation " + "x" * 70,
    "мир дом",
    "中华人民共和国的鑫淼",
    "ﬁne e\u0301",
]
MANY = [*SENTENCES, *BLANK, *ODD, *reference_sentences("en")[:60], *reference_sentences("zh")[:60], ""]


def assert_same_words(sentences):
    lines = spaced_words(sentences, words).decode().split("\n")
    assert [line.split() for line in lines] == [*map(words, sentences), []]


@seeded(300)
@given(st.lists(TEXT | JOINERS | st.text(st.characters(max_codepoint=127)), max_size=4))
@example(["don'", "t", "1.", "2", "'a", "a'"])
@example(["顯著 看著書 著名", "乾隆乾燥", "妳和牠", "a我b", "한국어 \u1112\u1161", "🇨🇳 a\u0600b"])
def test_a_batch_has_the_words_of_its_sentences(sentences):
    assert_same_words(sentences)


def test_characters_from_all_over_unicode_are_read_alike_in_company():
    codes = [*range(0x250), *range(0x250, 0x1FFFF, 61), sys.maxunicode]
    assert_same_words([f"a{c}b 1{c}2 {c}'{c}.{c} 我{c}们" for c in map(chr, codes)])


@pytest.mark.parametrize(("name", "column"), [("stsb_en", "sentence1"), ("stsb_zh", "sentence1")])
def test_public_sentences_are_read_alike(data, name, column):
    assert_same_words(list(read_split(data, name, "dev")[column]))


def test_a_conversion_that_changes_lengths_falls_back_to_single_runs(monkeypatch):
    monkeypatch.setattr(spacing, "simplify_lines", lambda runs: normalise.simplify_lines(runs).replace("猫", ""))
    assert_same_words(["熊貓愛睡覺", "我喜欢喝茶"])


@pytest.mark.parametrize(
    "settings", [{}, {"stop_words": ["the", "我"]}, {"dictionary": ["the dog"]}, {"unit": "characters"}], ids=str
)
def test_every_tokeniser_reads_a_stream_as_it_reads_sentences(settings, monkeypatch):
    monkeypatch.setattr(spacing, "_BATCH_CHARACTERS", 1000)
    tokeniser = Tokeniser(**settings)
    assert list(tokeniser.words_of_each(iter(MANY))) == list(map(tokeniser.words, MANY))


@pytest.mark.parametrize("characters", [False, True])
def test_ngrams_without_their_words(characters):
    for forms in ([], ["a"], ["ab", "c", "def", "c"]):
        assert ngram_texts(forms, 1, 3, characters) == [gram for gram, _ in ngrams(forms, 1, 3, characters)]


@cache
def small_lexicon(spells_only_chinese):
    """Equal probabilities make many spellings tie."""
    forms = [
        "a",
        "b",
        "aa",
        "ab",
        "ba",
        "aab",
        "我",
        "我a",
        "a.b",
        "a" * 15,
        "b" * 16,
        "b" * 17,
        "a\0",
        "abababab",
        "é",
    ]
    return Lexicon(forms, torch.tensor([0.1, 0.1, 0.01] * 5), spells_only_chinese)


@seeded(200)
@given(st.lists(st.text("aaabb我éz.", min_size=1, max_size=19), max_size=8), st.booleans())
@example(["a" * 15, "a" * 16, "b" * 16, "b" * 17, "b" * 18, "abababab", "ababababa", "a.a", "."], False)
def test_words_are_found_and_spelt_as_one_by_one(forms, spells_only_chinese):
    lexicon = small_lexicon(spells_only_chinese)
    text = lexicon.look_up(f"{' '.join(forms)}\n".encode())
    assert text.rows.tolist() == [lexicon.rows.get(form, -1) for form in forms]
    rows, shares = (np.split(part, text.spellings.counts.cumsum()) for part in text.spellings[:2])
    for place, which in zip(text.unknown, text.which, strict=True):
        bag = lexicon.bag(forms[place])
        assert rows[which].tolist() == [row for row, _ in bag]
        assert shares[which].tolist() == pytest.approx([share for _, share in bag])


def test_every_bundled_word_is_found():
    lexicon = ready("mean").source.lexicon
    forms = [form for form in lexicon.rows if " " not in form]
    assert lexicon.look_up(f"{' '.join(forms)}\n".encode()).rows.tolist() == [lexicon.rows[form] for form in forms]


METHODS = {
    "static-distilled": lambda _: ready("static-distilled"),
    "sif": lambda _: ready("sif"),
    "sum": lambda _: se.build(pooling="sum", device="cpu"),
    "root": lambda _: se.build(pooling=se.part("sum", root=True), device="cpu"),
    "own": lambda folder: se.build(vectors=se.read_vectors(write_vectors(folder / "v")), pooling="sif", device="cpu"),
}


@pytest.mark.parametrize("name", METHODS)
def test_flat_sums_equal_the_forward_pass_that_is_drawn(name, tmp_path, monkeypatch):
    method, calls = METHODS[name](tmp_path), []
    monkeypatch.setattr(pipeline, "flat_sums", lambda *given: calls.append(1) or flat_sums.flat_sums(*given))
    monkeypatch.setattr(flat_sums, "_CHUNK_CHARACTERS", 1500)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    drawn = np.concatenate([method.encode([sentence]) for sentence in MANY])
    assert not calls
    assert_close(method.encode(MANY), drawn)
    assert not method.encode(["", "?!"] * 40).any()
    assert len(calls) == 2


def assert_compiled_alike(method, sentences):
    sums = partial(flat_sums.flat_sums, method.source, method.network.pooling, sentences)
    with mock.patch.object(flat_sums, "_FEWEST_TO_COMPILE", len(sentences) + 1):
        expected = sums()
    with mock.patch.object(flat_sums, "_FEWEST_TO_COMPILE", len(sentences)):
        assert sums().equal(expected)


@seeded(200)
@given(st.lists(TEXT | JOINERS | st.text("沈默反覆乾隆著名中华人民共和国〇々鑫𠀀"), min_size=1, max_size=4))
@example(MANY)
@example([f"a{c}b 1{c}2 {c}'{c}.{c} 我{c}们" for c in map(chr, [*range(0x250), *range(0x250, 0x2FFFF, 61)])])
def test_the_compiled_loops_give_the_same_sums(sentences):
    assert_compiled_alike(SIF(), sentences)


@pytest.mark.parametrize(
    ("name", "column"), [("stsb_en", "sentence1"), ("drcd_text", "sentence"), ("kdconv", "response")]
)
def test_the_compiled_loops_read_public_sentences_alike(data, name, column):
    assert_compiled_alike(ready("static-distilled"), list(read_split(data, name, "dev")[column]))


def test_the_compiled_loops_have_the_same_constants():
    assert [getattr(kernels, kind.name) for kind in CharacterKind] == list(CharacterKind)
    assert (pieces.MAX_SPELT_LENGTH, pieces._MAX_PIECE_LENGTH) == (kernels.LONGEST_SPELT, kernels.LONGEST_PIECE)


def test_every_phrase_that_opencc_changes_has_a_character_that_may_simplify(tmp_path):
    folder, listed = Path(opencc.__file__).parent / "clib", tmp_path / "phrases.txt"
    packed = folder / "share" / "opencc" / "TSPhrases.ocd2"
    subprocess.run([folder / "bin" / "opencc_dict", "-i", packed, "-o", listed, "-f", "ocd2", "-t", "text"], check=True)
    phrases = [line.split()[0] for line in listed.read_text("utf-8").splitlines()]
    assert len(phrases) > 100
    assert [
        each for each in phrases if normalise.simplify(each) != each and not any(normalise.may_simplify(each))
    ] == []


def test_only_a_very_large_batch_loads_numba():
    code = "import sys, sentemb_core as se; se.load('sif', 'cpu').encode(['tea'] * {}); print('numba' in sys.modules)"
    answers = [subprocess.check_output([sys.executable, "-c", code.format(count)], text=True) for count in (4999, 5000)]
    assert answers == ["False\n", "True\n"]


def test_a_tally_counts_what_reading_finds():
    method = ready("mean")
    readings = [method.read(sentence).tokens for sentence in MANY]
    assert method.count_tokens(MANY) == [(len(tokens), sum(token.unread for token in tokens)) for tokens in readings]


def test_a_count_method_is_fitted_in_one_pass_over_a_stream():
    for name in ("tfidf-ngram", "lsa"):
        assert_close(se.load(name)._fit(iter(MANY)).encode(MANY), ready(name, MANY).encode(MANY))
