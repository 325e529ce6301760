"""The public calls give the pages' warnings as `SentembWarning`, and the core's own calls give none."""

import inspect
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import sentemb_core as se
from sentemb_core.analysis.encoding import encode_all
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.errors import SentembWarning
from sentemb_core.models import notices
from sentemb_core.models.fusion import Hybrid
from sentemb_core.runtime.jobs import Progress
from sentemb_core.workspace.results import ResultCache
from tests.support.common import SENTENCES

CASES = Path(__file__).parents[1] / "samples" / "cases"
RUSSIAN = "Я люблю чай tea"


def given_by(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        call()
    return [each for each in caught if each.category is SentembWarning]


def texts_of(call):
    return [str(each.message) for each in given_by(call)]


@pytest.mark.parametrize(
    ("call", "start"),
    [
        (lambda m: m.encode(iter(["tea", RUSSIAN])), "75% of the tokens in sentence 2"),
        (lambda m: m.encode_query(iter([RUSSIAN])), "75% of the tokens in sentence 1"),
        (lambda m: m.encode_document(iter([RUSSIAN])), "75% of the tokens in sentence 1"),
        (lambda m: m.similarity(["tea", RUSSIAN]), "75% of the tokens in sentence 2"),
        (lambda m: m.similarity(["tea"], [RUSSIAN]), "In `others`: 75%"),
        (lambda m: m.similarity(["I use C++"], ["I use C#"]), "In `sentences` followed by `others`: This method ign"),
        (lambda m: m.search([RUSSIAN], ["tea"]), "In `queries`: 75%"),
        (lambda m: m.search(["tea"], ["tea", "?!"]), "In `documents`: There are no words in sentence 2"),
        (lambda m: Hybrid(se.load("bm25"), m).search([RUSSIAN], ["tea"]), "sif: In `queries`: 75%"),
        (lambda m: se.concatenate([se.load("tf"), m], "both").search([RUSSIAN], ["tea"]), "In `queries`: 75%"),
        (lambda m: m.explain(RUSSIAN), "75% of the tokens in sentence 1"),
        (lambda m: m.explain_pair("tea", "?!"), "There are no words in sentence 2"),
        (lambda m: m.fit(SENTENCES), "The adjustment was fitted on only"),
    ],
)
def test_each_public_call_warns_once_at_its_callers_line(call, start):
    (given,) = given_by(lambda: call(se.load("sif")))
    assert str(given.message).startswith(start)
    assert (given.filename, given.lineno) == (__file__, inspect.getsourcelines(call)[1])
    assert given.message.render("zh") != str(given.message)


@pytest.mark.parametrize("name", ["sif", "tfidf", "bm25", "maxsim", "ahash", "infersent-bilstm-max"])
def test_ordinary_text_gives_no_warning(name):
    texts = ["I enjoy tea.", "I enjoy tea!", "我喜欢喝茶。", "Tea costs $5."]
    method = se.load(name)
    assert texts_of(lambda: method.search(["coffee"], texts)) == []
    assert texts_of(lambda: (method.fit(texts) if name != "sif" else method).similarity(texts[:2], texts[2:])) == []


@pytest.mark.parametrize(
    ("case", "name"),
    [
        ("long_texts_differ_only_at_end", "minilm"),
        ("chinese_and_emoji_for_english_model", "minilm"),
        ("differ_only_in_symbols", "sif"),
        ("differ_only_in_symbols", "maxsim"),
    ],
)
def test_python_gives_the_warning_that_compare_does(module_hub, case, name):
    texts = (CASES / f"{case}.txt").read_text("utf-8").splitlines()
    (on_compare,) = ResultCache("cpu").results_for(BY_ID[name], texts).warnings
    assert texts_of(lambda: se.load(name).similarity(texts)) == [str(on_compare)]


def test_each_zero_vector_is_named_with_its_cause():
    lsa = se.build(vectors="one-hot", pooling="counts", adjustments=[se.part("lsa", dimensions=1)]).fit(
        ["red fox", "red hen", "sky"]
    )
    for call in (lsa.encode, lsa.similarity, lambda texts: lsa.similarity(texts, ["red"])):
        given = [each.message.message for each in given_by(lambda call=call: call(["red", "sky", "zebra", "?!"]))]
        found = [message.values.get("warning", message) for message in given]
        assert {message.key: str(message.values["sentences"]) for message in found} == {
            "note.zero_vector": "sentence 2",
            "note.no_known_words": "sentence 3",
            "note.no_words": "sentence 4",
        }


def test_one_long_text_and_one_empty_text_among_thousands_are_not_missed(module_hub):
    texts = ["red fox"] * 3000
    texts[1501], texts[1502] = "red fox " * 600, "?!"
    assert not {1501, 1502} & set(notices.spread_rows(len(texts), notices.SAMPLE_SIZE))
    for method in (se.load("minilm"), se.build(encoder="use-transformer")):
        encoded = encode_all(method, texts, Progress())
        cut, empty = map(str, encoded.warnings)
        assert (encoded.cut_rows, "end of sentence 1502." in cut, "sentence 1503," in empty) == ([1501], True, True)
    assert texts_of(lambda: method.encode(texts)) == [cut, empty]


@pytest.mark.parametrize("name", ["minilm", "multilingual-minilm"])
def test_the_quick_search_for_cuts_finds_what_reading_does(module_hub, name):
    method = se.load(name)
    limit = method.source.tokeniser.max_tokens
    texts = [unit * count for unit in ("a ", "猫", "!a", "ﷺ", "?") for count in (1, 5, *range(limit - 5, limit + 2))]
    expected = [row for row, text in enumerate(texts) if method.read(text).cut_at is not None]
    assert 0 < len(expected) < len(texts)
    assert method.cut_rows(texts) == expected


def test_screening_by_characters_passes_over_no_misread_sentence():
    method = se.load("sif")
    plain = [*SENTENCES, "zxq'bl 3.14", "a" * 60, "猫" * 99] * 4
    misread = ["a" * 61, "x " + "1.1" * 40, RUSSIAN, "𠮷", "नमस्ते", "?!", "", "👍"]
    assert all(not tokens or unknown for tokens, unknown in method.count_tokens(misread))
    doubtful = method.doubtful_rows([*misread[:4], *plain, *misread[4:]])
    assert doubtful == [*range(4), *range(4 + len(plain), 8 + len(plain))]


def test_the_share_that_a_method_cannot_read_leaves_out_texts_without_words(module_hub):
    texts = ["red fox", "熊猫爱睡觉", "熊猫爱睡觉", RUSSIAN, "?!"] * 20
    shares = {name: encode_all(se.load(name), texts, Progress()).unread_share for name in ("tfidf", "sif", "minilm")}
    assert shares == {"tfidf": 0, "sif": 0.25, "minilm": 0.75}


def test_the_core_neither_warns_nor_checks_while_another_thread_is_warned(monkeypatch):
    method, checked = se.load("sif"), []
    monkeypatch.setattr(
        notices, "check_each", lambda *given, real=notices.check_each: checked.append(1) or real(*given)
    )

    def in_two_threads():
        with ThreadPoolExecutor(2) as pool:
            quiet = pool.submit(lambda: [encode_all(method, [RUSSIAN], Progress()) for _ in range(50)])
            pool.submit(lambda: [method.encode([RUSSIAN]) for _ in range(50)]).result()
            quiet.result()

    assert (len(given_by(in_two_threads)), len(checked)) == (50, 50)
