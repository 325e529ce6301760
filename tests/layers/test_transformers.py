"""Pretrained models from a folder: the same vectors as their own libraries give, or a refusal."""

import os

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer

import sentemb_core as se
from sentemb_core.runtime.access import shared_access
from tests.support.common import LONG, SENTENCES, assert_close
from tests.support.model_layouts import LAYOUTS, as_bin
from tests.support.tiny_models import (
    POSITIONS,
    add_settings,
    edit_json,
    write_bert,
    write_byte_level,
    write_json,
    write_roberta,
)


def load(folder):
    return se.load(f"hf:{folder}", "cpu")


def forward(folder, sentence):
    model = transformers.AutoModel.from_pretrained(folder, attn_implementation="eager").requires_grad_(False)
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(sentence, return_tensors="pt")
    return model(**inputs, output_attentions=True)


@pytest.mark.parametrize(
    "settings",
    [
        None,
        {},
        {"pooling": "cls_token", "steps": ()},
        {"pooling": "max_tokens", "length": 8},
        {"pooling": "lasttoken"},
        {"prompt": "query: "},
        {"prompt": "query: ", "pool_prompt": False},
    ],
    ids=str,
)
@pytest.mark.parametrize("write", [write_bert, write_roberta])
def test_vectors_are_those_of_sentence_transformers(write, settings, tmp_path):
    folder = write(tmp_path) if settings is None else add_settings(write(tmp_path), **settings)
    edit_json(folder / "tokenizer_config.json", model_max_length=60)
    assert_close(load(folder).encode(SENTENCES), SentenceTransformer(str(folder), device="cpu").encode(SENTENCES))


@pytest.mark.parametrize(
    ("name", "pool"), [("bert-cls", lambda rows: rows[0]), ("bert-mean", lambda rows: rows.mean(0))]
)
def test_bert_poolings_and_their_attention(name, pool, hub, tiny):
    method, output = se.load(name, "cpu"), forward(tiny["plain"], SENTENCES[0])
    found = method.explain(SENTENCES[0])
    assert_close(method.encode(SENTENCES)[0], pool(output.last_hidden_state[0]))
    assert found.kind == "attention"
    assert_close(found.weights, pool(output.attentions[-1][0].mean(0)))
    assert_close(found.views["layer 1 head 2"].values, output.attentions[0][0, 1])


def test_offsets_skip_the_prompt_and_the_word_marks(tmp_path):
    tokens = load(add_settings(write_roberta(tmp_path), prompt="query: ")).explain("The  ox").tokens
    found = [(token.text, token.start, token.continues) for token in tokens if not token.special]
    assert found == [("The", 0, False), ("o", 5, False), ("x", 6, True)]


def test_a_byte_level_piece_keeps_its_first_letter(tmp_path):
    tokens = load(write_byte_level(tmp_path)).explain("A ox").tokens
    assert [token.text for token in tokens if not token.special] == ["A", "ox"]


@pytest.mark.parametrize("write", [write_bert, write_roberta])
def test_text_is_cut_where_the_positions_end(write, tmp_path):
    found = load(add_settings(write(tmp_path), length=10 * POSITIONS)).explain(LONG * 3)
    assert found.cut_at is not None
    assert POSITIONS - 2 <= len(found.tokens) <= POSITIONS


def test_a_tokeniser_without_padding_is_no_obstacle(bert, tiny):
    edit_json(bert / "tokenizer_config.json", pad_token=None)
    assert_close(load(bert).encode(SENTENCES), load(tiny["plain"]).encode(SENTENCES))


def test_a_saved_method_finds_its_model_from_another_folder(bert, tmp_path, monkeypatch):
    monkeypatch.chdir(bert.parent)
    method = load(bert.name)
    method.save(tmp_path / "saved")
    monkeypatch.chdir(tmp_path / "saved")
    assert_close(se.load(".", "cpu").encode(SENTENCES), method.encode(SENTENCES))


def change_weights(folder, change):
    save_file(change(load_file(folder / "model.safetensors")), folder / "model.safetensors", {"format": "pt"})


FAULTS = [
    (lambda folder: (folder / "model.safetensors").write_bytes(b"cut off"), "Cannot load"),
    (lambda folder: (folder / "modules.json").write_text("{"), "Cannot load"),
    (lambda folder: add_settings(folder, length="many"), "Cannot load"),
    (lambda folder: add_settings(folder, steps=("Dense",)), "Cannot load"),
    (lambda folder: (folder / "model.safetensors").rename(folder / "model.onnx"), "has no weights that"),
    (lambda folder: (folder / "tokenizer.json").unlink(), "has no tokeniser"),
    (lambda folder: write_json(folder / "adapter_config.json", {}), "PEFT adapter"),
    (lambda folder: edit_json(folder / "config.json", num_hidden_layers=3), "lacks 16 of its weights"),
    (lambda folder: write_bert(folder, vocab_size=50), "fails on plain text"),
    (lambda folder: change_weights(folder, lambda old: {k: v * np.nan for k, v in old.items()}), "fails on plain text"),
]


@pytest.mark.parametrize(("spoil", "message"), FAULTS)
def test_an_unusable_model_is_refused_when_it_is_loaded(bert, spoil, message):
    spoil(bert)
    with pytest.raises(se.SentembError, match=message):
        load(bert)


OWN_CODE = {
    "a type of its own": ("config.json", {"model_type": "custom", "auto_map": {"AutoConfig": "custom.C"}}),
    "in place of a built-in type": ("config.json", {"auto_map": {"AutoModel": "custom.M"}}),
    "a tokeniser": ("tokenizer_config.json", {"auto_map": {"AutoTokenizer": ["custom.T", None]}}),
}


@pytest.mark.parametrize("case", [*OWN_CODE, "a step"])
def test_a_model_with_its_own_code_is_refused(bert, tmp_path, case):
    (bert / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    if case in OWN_CODE:
        edit_json(bert / OWN_CODE[case][0], **OWN_CODE[case][1])
    else:
        write_json(bert / "modules.json", [{"idx": 0, "name": "0", "path": "", "type": "custom.Step"}])
    with pytest.raises(se.SentembError, match=r"needs code of its own to run \(.*custom"):
        load(bert)
    assert not (tmp_path / "ran").exists()


def test_own_code_for_another_job_does_not_matter(bert, tiny):
    edit_json(bert / "config.json", auto_map={"AutoModelForSequenceClassification": "custom.M"})
    assert_close(load(bert).encode(SENTENCES), load(tiny["plain"]).encode(SENTENCES))


class MakesAFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_bin_file_runs_no_code_even_if_the_settings_ask_for_that(bert, tmp_path):
    weights = load_file(add_settings(bert) / "model.safetensors")
    torch.save(weights | {"extra": MakesAFolder(tmp_path / "ran")}, bert / "pytorch_model.bin")
    (bert / "model.safetensors").unlink()
    edit_json(bert / "sentence_bert_config.json", model_args={"weights_only": False})
    with pytest.raises(se.SentembError, match="holds more than weights"):
        load(bert)
    assert not (tmp_path / "ran").exists()


def a_pickle_behind_an_index(folder):
    weights = load_file(folder / "model.safetensors")
    write_json(
        as_bin(folder) / "model.safetensors.index.json",
        {"metadata": {}, "weight_map": dict.fromkeys(weights, "pytorch_model.bin")},
    )


def a_pickle_named_in_the_settings(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "adapter_model.bin")
    edit_json(folder / "config.json", transformers_weights="adapter_model.bin")


def a_pickled_step(folder):
    as_bin(LAYOUTS["dense"](folder) / "2_Dense")


@pytest.mark.parametrize("change", [as_bin, a_pickle_behind_an_index, a_pickle_named_in_the_settings, a_pickled_step])
def test_a_shared_server_loads_no_bin_file(bert, change):
    change(bert)
    shared_access(paths=True).save_to_environment()
    with pytest.raises(se.SentembError, match="never loaded on a shared server"):
        load(bert)
