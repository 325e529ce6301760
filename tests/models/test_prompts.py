"""Prompts for queries and documents: where they come from, and that the vectors are sentence-transformers'."""

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

import sentemb_core as se
from sentemb_core.errors import SentembWarning
from sentemb_core.models.identity import identity_of
from tests.support.common import SENTENCES, assert_close
from tests.support.tiny_models import add_settings, write_json

pytestmark = pytest.mark.usefixtures("module_hub")


def with_config(folder, prompts, default=None, **settings):
    config = {"prompts": prompts, "default_prompt_name": default}
    write_json(add_settings(folder, **settings) / "config_sentence_transformers.json", config)
    return se.load(f"hf:{folder}", "cpu")


@pytest.mark.parametrize("pool_prompt", [True, False])
@pytest.mark.parametrize(
    ("prompts", "default"), [({"query": "query: ", "document": "the word: "}, None), ({"query": "hi, "}, "query")]
)
def test_a_models_own_prompts_give_the_vectors_of_sentence_transformers(prompts, default, pool_prompt, bert):
    method = with_config(bert, prompts, default, pool_prompt=pool_prompt)
    reference = SentenceTransformer(str(bert), device="cpu")
    for call in ("encode", "encode_query", "encode_document"):
        assert_close(getattr(method, call)(SENTENCES), getattr(reference, call)(SENTENCES))
    edited = se.load(f"hf:{bert}", "cpu", document_prompt="red fox: ")
    assert_close(edited.encode_document(SENTENCES), reference.encode(SENTENCES, prompt="red fox: "))
    assert not method.notes


def test_prompts_under_other_names_are_not_used_in_a_search_as_in_the_library(bert, tmp_path):
    method = with_config(bert, {"corpus": "c ", "passage": "p ", "query": None})
    assert (method.prompts, [note.values for note in method.notes]) == (("", ""), [{"prompt": "p "}])
    method = with_config(bert.rename(tmp_path / "other"), {"sts": "s "}, "sts")
    assert (method.prompt, method.prompts) == ("s ", ("", ""))


def test_e5_has_its_prompts_under_either_name():
    listed, named = se.load("e5-small", "cpu"), se.load("hf:intfloat/e5-small-v2", "cpu")
    queries, passages = (named.encode([prompt + text for text in SENTENCES]) for prompt in ("query: ", "passage: "))
    for method in (listed, named):
        assert_close(method.encode_query(SENTENCES), queries)
        assert_close(method.encode_document(SENTENCES), passages)
        assert_close(method.search(SENTENCES[:1], SENTENCES, k=8).scores[0], -np.sort(-passages @ queries[0]))
    assert_close(listed.encode(SENTENCES), queries)
    assert ([note.key for note in listed.notes], [note.key for note in named.notes]) == ([], ["note.assumed_prompts"])


def test_readers_share_the_weights_and_differ_only_by_their_own_prompt():
    method = se.load("e5-small", "cpu")
    reader, edited = method.for_documents(), method.with_prompts(query="the word: ")
    assert (method.for_queries(), method.for_documents()) == (method, reader)
    assert reader.footprint() == method.footprint()
    assert identity_of(reader.for_queries()) == identity_of(method) != identity_of(reader)
    assert identity_of(edited.for_documents()) == identity_of(reader)
    assert identity_of(edited.for_queries()) != identity_of(method) == identity_of(edited)
    tokens = [token for token in reader.explain("The  dog").tokens if not token.special]
    assert [(token.text, token.start) for token in tokens] == [("The", 0), ("dog", 5)]


@pytest.mark.parametrize("beside", [None, "tfidf", "phash"])
def test_edited_prompts_are_saved_and_explained(beside, tmp_path):
    plain, method = se.load("minilm", "cpu"), se.load("minilm", "cpu", query_prompt="query: ", document_prompt="hi ")
    expected = plain.encode([f"hi {text}" for text in SENTENCES])
    if beside:
        method = se.concatenate([method, se.load(beside, "cpu")]).fit(SENTENCES)
    method.save(tmp_path)
    loaded = se.load(tmp_path, "cpu")
    assert loaded.prompts == ("query: ", "hi ")
    assert_close(loaded.encode_document(SENTENCES)[:, :16], expected)
    assert_close(loaded.encode(SENTENCES)[:, :16], plain.encode(SENTENCES))
    pair = loaded.explain_search(SENTENCES[5], SENTENCES[0])
    assert pair.score == pytest.approx(loaded.index_documents(SENTENCES)(SENTENCES[5:6])[0, 0], abs=1e-5)
    assert not pair.exact or pair.matrix.sum() + pair.remainder == pytest.approx(pair.score, abs=1e-4)


def test_a_prompt_that_leaves_no_room_is_warned_of(bert):
    with_config(bert, {}, pool_prompt=False)
    method = se.load(f"hf:{bert}", "cpu", query_prompt="\ud800" + "the dog " * 100)
    with pytest.warns(SentembWarning, match="cannot read to the end"):
        assert np.isfinite(method.encode_query(["red fox"])).all()


@pytest.mark.parametrize(
    ("name", "prompt", "reason"),
    [("sif", "q: ", "no pretrained model"), ("minilm", 3, "must be a string"), ("minilm", "q" * 1001, "Shorten it")],
    ids=["no model", "type", "length"],
)
def test_a_wrong_prompt_is_refused(name, prompt, reason):
    with pytest.raises(se.SentembError, match=reason):
        se.load(name, "cpu", query_prompt=prompt)
