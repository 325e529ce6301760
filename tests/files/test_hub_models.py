"""Downloads, from a stand-in that `HF_ENDPOINT` points at."""

import shutil
from dataclasses import asdict

import numpy as np
import pytest
from huggingface_hub import HfApi, constants, hf_hub_download, snapshot_download
from huggingface_hub.errors import OfflineModeIsEnabled

import sentemb_core as se
from sentemb_core.files.hub.hub_models import fetch, local_folder
from sentemb_core.models.recipe import pretrained
from sentemb_core.runtime.access import shared_access
from sentemb_core.runtime.jobs import Progress
from tests.support.common import SENTENCES, assert_close
from tests.support.model_layouts import LAYOUTS, as_bin
from tests.support.stand_in_hub import COMMIT
from tests.support.tiny_models import add_settings, edit_json, write_bert

MODEL, NEWER = "someone/tiny", "f" * 40


def test_only_pretrained_methods_ask_the_hub(hub):
    for entry in se.methods():
        if not entry.needs_download:
            se.load(entry.id)
    assert hub.requests == []
    se.load("minilm")
    assert any(path.endswith(f"all-MiniLM-L6-v2/resolve/{COMMIT}/model.safetensors") for path in hub.requests)


@pytest.mark.parametrize("kind", ["plain", "english"])
def test_a_downloaded_model_needs_no_hub(hub, tiny, kind):
    hub.models[MODEL] = tiny[kind]
    fetch(MODEL)
    hub.stop()
    assert_close(se.load(f"hf:{MODEL}").encode(SENTENCES), se.load(f"hf:{tiny[kind]}").encode(SENTENCES))


def test_progress_runs_up_to_the_size_of_the_weights(hub, bert):
    hub.models[MODEL], progress = bert, Progress()
    fetch(MODEL, progress=progress)
    size = (bert / "model.safetensors").stat().st_size
    assert (progress.done, progress.total) == (size, size)


def test_pickles_and_code_are_not_fetched(hub, bert):
    hub.models[MODEL] = bert
    for name in ("pytorch_model.bin", "modeling.py"):
        (bert / name).write_text("unwanted")
    assert {path.suffix for path in fetch(MODEL).iterdir()} == {".json", ".safetensors"}


@pytest.mark.parametrize(
    "layout",
    [
        "bytes",
        "router after the pooling",
        "dense",
        "model2vec",
        "word vectors",
        "clip",
        "router",
        "bin weights",
        "chat template",
    ],
)
def test_every_file_that_a_layout_needs_is_fetched(hub, tmp_path, layout):
    hub.models[MODEL] = folder = LAYOUTS[layout](tmp_path / "model")
    (folder / "onnx").mkdir()
    (folder / "onnx" / "model.safetensors").write_text("unwanted")
    assert not (fetch(MODEL) / "onnx").exists()
    hub.stop()
    assert_close(se.load(f"hf:{MODEL}").encode(SENTENCES), se.load(f"hf:{folder}").encode(SENTENCES))


REFUSALS = {
    "never loaded on a shared server": as_bin,
    "needs code of its own": lambda folder: edit_json(folder / "config.json", auto_map={"AutoModel": "custom.M"}),
    "of the type “newer”": lambda folder: edit_json(folder / "config.json", model_type="newer"),
    "has a step, Newer": lambda folder: add_settings(folder, steps=("Newer",)),
    "has no tokeniser": lambda folder: (folder / "tokenizer.json").unlink(),
    "has no weights that": lambda folder: (folder / "model.safetensors").rename(folder / "model.onnx"),
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_a_refusal_comes_before_the_weights_are_fetched(hub, bert, reason):
    hub.models[MODEL] = bert
    REFUSALS[reason](bert)
    shared_access(hub_models=True).save_to_environment()
    with pytest.raises(se.SentembError, match=reason):
        se.load(f"hf:{MODEL}")
    assert not [path for path in hub.requests if path.endswith((".safetensors", ".bin", ".onnx"))]


def test_the_address_of_a_models_page_stands_for_its_id(hub, bert):
    hub.models[MODEL] = bert
    assert se.load(f"hf:https://huggingface.co/{MODEL}/tree/main?library=true").recipe.model == MODEL


def test_an_unreachable_hub_is_named_with_the_remedy(hub):
    hub.stop()
    with pytest.raises(se.SentembError, match=f"Could not download .*MiniLM.* from {hub.url} .*set HF_ENDPOINT"):
        se.load("minilm")


def test_an_unknown_model_is_named(hub):
    with pytest.raises(se.SentembError, match="no public model “someone/else”"):
        se.load("hf:someone/else")


@pytest.mark.parametrize("name", ["", "a/b/c", "../missing", "two words"])
def test_a_malformed_name_reaches_no_hub(hub, name):
    with pytest.raises(se.SentembError, match="neither a folder nor a hub id"):
        se.load(f"hf:{name}")
    assert hub.requests == []


@pytest.mark.parametrize("lost", ["model.safetensors", "sentence_bert_config.json"])
def test_a_broken_download_is_not_taken_for_whole(hub, tiny, lost):
    hub.models[MODEL], hub.withheld = tiny["english"], {lost}
    with pytest.raises(se.SentembError, match="Could not download"):
        fetch(MODEL)
    assert local_folder(MODEL) is None
    hub.withheld = set()
    assert (fetch(MODEL) / lost).is_file()


@pytest.mark.parametrize("with_listing", [False, True])
def test_weights_cached_without_their_settings_are_not_pooled_by_guess(hub, bert, tmp_path, with_listing):
    hub.models[MODEL] = add_settings(shutil.copytree(bert, tmp_path / "full"), pooling="cls_token")
    for path in bert.iterdir():  # what transformers alone would fetch
        hf_hub_download(MODEL, path.name, endpoint=hub.url)
    if with_listing:
        snapshot_download(MODEL, allow_patterns="config.json", endpoint=hub.url)
    hub.stop()
    with pytest.raises(se.SentembError, match="not its settings") as refusal:
        se.load(f"hf:{MODEL}")
    suggested = str(refusal.value).partition("or load ")[2].removesuffix(" to use mean pooling.")
    assert_close(se.load(suggested).encode(SENTENCES), se.load(f"hf:{bert}").encode(SENTENCES))


@pytest.mark.parametrize("kind", ["plain", "english"])
def test_a_model_cached_by_the_first_release_needs_no_hub(hub, tiny, kind):
    """That release stored no listing, and marked a missing modules.json itself."""
    hub.models[MODEL] = tiny[kind]
    folder = fetch(MODEL)
    shutil.rmtree(folder.parents[1] / "trees")
    cache = folder.parents[1].rename(folder.parents[2] / "models--someone--older")
    if kind == "plain":
        assert local_folder("someone/older") is None
        (cache / ".no_exist" / COMMIT).mkdir(parents=True)
        (cache / ".no_exist" / COMMIT / "modules.json").touch()
    hub.stop()
    assert fetch("someone/older") == cache / "snapshots" / COMMIT


def test_a_partial_copy_is_not_returned_when_the_hub_fails_midway(hub, bert, monkeypatch):
    def offline(*_, **__):
        raise OfflineModeIsEnabled

    hub.models[MODEL] = bert
    hf_hub_download(MODEL, "config.json", endpoint=hub.url)
    monkeypatch.setattr(HfApi, "list_repo_tree", offline)
    with pytest.raises(se.SentembError, match=r"Could not download .*did not arrive"):
        fetch(MODEL)


@pytest.fixture
def saved_before_an_update(hub, tiny, bert, tmp_path):
    """A saved method and its vectors. Its model has since been changed on the hub, and the cache is empty."""
    hub.models[MODEL] = tiny["plain"]
    (method := se.load(f"hf:{MODEL}")).save(tmp_path / "saved")
    shutil.rmtree(constants.HF_HUB_CACHE)
    hub.revisions[MODEL][NEWER], hub.branches[MODEL]["main"] = write_bert(bert, initializer_range=0.2), NEWER
    return tmp_path / "saved", method.encode(SENTENCES)


def test_a_saved_method_loads_the_revision_that_it_was_saved_with(saved_before_an_update):
    saved, vectors = saved_before_an_update
    assert not np.allclose(se.load(f"hf:{MODEL}").encode(SENTENCES), vectors, atol=1e-3)
    for method in (se.load(saved), se.load(f"hf:{MODEL}@{COMMIT}")):
        assert_close(method.encode(SENTENCES), vectors)
        assert method.notes == []


def test_a_saved_method_says_so_if_its_revision_is_gone(hub, saved_before_an_update):
    fetch(MODEL)
    hub.stop()
    (note,) = se.load(saved_before_an_update[0]).notes
    assert f"revision {COMMIT[:12]} of {MODEL}, but only revision {NEWER[:12]}" in str(note)


def test_a_name_without_an_owner_may_be_one_of_sentence_transformers_own(hub):
    assert_close(se.load("hf:all-MiniLM-L6-v2").encode(SENTENCES), se.load("minilm").encode(SENTENCES))
    with pytest.raises(se.SentembError, match="no public model “nothing”"):
        se.load("hf:nothing")


@pytest.mark.parametrize("layout", ["chat template", "chat template without a list of steps"])
def test_a_chat_template_that_the_first_release_left_out_is_fetched(hub, tmp_path, layout):
    hub.models[MODEL] = model = LAYOUTS[layout](tmp_path / "model")
    se.load(f"hf:{MODEL}").save(tmp_path / "saved")
    edit_json(tmp_path / "saved" / "method.json", format_version=1, depends_on={})
    before, folder = se.load(tmp_path / "saved").encode(SENTENCES), fetch(MODEL)
    shutil.rmtree(folder.parents[1] / "trees")
    (folder / "chat_template.jinja").unlink()
    (missing := folder.parents[1] / ".no_exist" / COMMIT).mkdir(parents=True, exist_ok=True)
    if not (model / "modules.json").exists():
        (missing / "modules.json").touch()
    folder.parents[1].rename(folder.parents[2] / "models--someone--older")  # the client remembers listings by name
    edit_json(tmp_path / "saved" / "method.json", recipe=asdict(pretrained("someone/older")))
    assert_close(se.load(tmp_path / "saved").encode(SENTENCES), before)  # the hub does not have it yet
    hub.models["someone/older"] = model
    assert_close(se.load("hf:someone/older").encode(SENTENCES), se.load(f"hf:{model}").encode(SENTENCES))
