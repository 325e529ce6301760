"""The saved-method format, and finding a method by name."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
import torch

import sentemb_core as se
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.models import storage
from sentemb_core.models.recipe import Step
from sentemb_core.models.trained_texts import TrainedTexts
from tests.support.common import SENTENCES, assert_close, ready
from tests.support.tiny_models import edit_json

SAMPLES = Path(__file__).parents[1] / "samples"

# Written by format 1 from "red fox" and "red hen". Never regenerate it: it stands for the folders that users hold.
VERSION_1 = SAMPLES / "tfidf-format-1"


@pytest.fixture
def saved(tmp_path):
    se.load("sif").save(tmp_path / "saved")
    return tmp_path / "saved"


def weights(folder):
    return next(folder.glob("*.safetensors"))


def test_format_1_opens():
    row = np.array([1 + np.log(3 / 2), 0, 1])  # fox, hen, red
    assert_close(se.load(VERSION_1).encode(["Red fox!"]), [row / np.linalg.norm(row)])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 3}, "saved in format 3.*Upgrade"),
        ({"format_version": "1"}, "damaged"),
        ({"format": "other"}, "damaged"),
        ({"recipe": {}}, "damaged"),
        ({"state": {"pooling.extra": 1}}, "damaged"),
        ({"state": []}, "damaged"),
        ({"weights": "../elsewhere.safetensors"}, "unexpected name"),
    ],
    ids=str,
)
def test_a_changed_manifest_is_refused(saved, changes, message):
    edit_json(saved / "method.json", **changes)
    with pytest.raises(se.SentembError, match=message):
        se.load(saved)


@pytest.mark.parametrize(
    ("part", "key", "value", "message"),
    [
        ("depends_on", "word_table", "0" * 64, "another word table"),
        ("depends_on", "tokeniser", 0, "another version of the tokeniser"),
        ("recipe", "pooling", {"name": "unheard-of", "settings": {}}, "damaged"),
        ("recipe", "pooling", {"name": "sif", "settings": {"a": -1}}, "a is out of range"),
        ("recipe", "pooling", {"name": "max", "settings": {"sides": ["max", "min"]}}, "damaged"),
        ("recipe", "vectors", {"name": "table", "settings": {"table": "../other"}}, "damaged"),
        ("recipe", "adjustments", [], "damaged"),
    ],
)
def test_parts_that_do_not_match_the_weights_are_refused(saved, part, key, value, message):
    manifest = json.loads((saved / "method.json").read_bytes())
    edit_json(saved / "method.json", **{part: manifest[part] | {key: value}})
    with pytest.raises(se.SentembError, match=message):
        se.load(saved)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: weights(folder).write_bytes(weights(folder).read_bytes()[:-1] + b"\x01"), "checksum"),
        (lambda folder: weights(folder).unlink(), "damaged"),
        (lambda folder: (folder / "method.json").write_text('{"format": "sentemb'), "damaged"),
        (lambda folder: (folder / "method.json").write_text("[]"), "damaged"),
        (lambda folder: edit_json(folder / "method.json", state={"vocabulary": ["fox"]}), "vocabulary size"),
        (lambda folder: (folder / "method.json").unlink(), "not a saved method"),
    ],
)
def test_damaged_files_are_refused(spoil, message, tmp_path):
    spoil(shutil.copytree(VERSION_1, tmp_path / "copy"))
    with pytest.raises(se.SentembError, match=message):
        se.load(tmp_path / "copy")


def change_manifest(folder, place, change):
    """Calls `change(container, key)` on the manifest's value at the dotted `place`."""
    container = manifest = json.loads((folder / "method.json").read_bytes())
    *parents, key = (int(key) if key.isdigit() else key for key in place.split("."))
    for parent in parents:
        container = container[parent]
    change(container, key)
    (folder / "method.json").write_text(json.dumps(manifest))


@pytest.fixture
def trained(tmp_path):
    return shutil.copytree(BY_ID["softmax-pool"].shipped_folder, tmp_path / "trained")


@pytest.mark.parametrize(
    "place",
    ["id", "card", "state", "recipe.tokens", "recipe.encoders", "recipe.pooling.settings", "card.tasks.0.before"],
)
def test_a_missing_key_is_named_and_never_filled_with_a_default(trained, place):
    change_manifest(trained, place, dict.pop)
    with pytest.raises(se.SentembError, match=rf"damaged \({place}: Field required\)"):
        se.load(trained)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("id", 3),
        ("format_version", 0),
        ("recipe.pooling.name", None),
        ("recipe.pooling.settings", []),
        ("state.extra", "3"),
        ("state.extra", [1]),
        ("notes", None),
        ("card", 3),
        ("card", {"\ud800": 1}),
        ("card.extra", 1),
        ("card.curve", None),
        ("card.tasks.0.data.0", "snli"),
    ],
    ids=str,
)
def test_a_value_of_the_wrong_kind_is_named(trained, place, value):
    change_manifest(trained, place, lambda container, key: container.__setitem__(key, value))
    with pytest.raises(se.SentembError, match=rf"damaged \({place}"):
        se.load(trained)


@pytest.mark.parametrize(
    ("place", "value"),
    [
        ("extra", 1),
        ("recipe.extra", 1),
        ("recipe.pooling.extra", 1),
        ("id", "lone \ud800"),
        ("notes", [{"key": "note.unheard_of", "values": {}}, 3]),
        ("card.curve.0.loss", float("nan")),
        ("card.curve.0.loss", float("inf")),
        ("card.curve.0.dev", [float("-inf"), float("nan"), 100]),
        ("card.tasks.0.after", float("inf")),
        ("card.tasks.0.share", 0.5),
        ("card.tasks.0.data.0.name", "lone \ud800"),
        ("card.stsb_after", {"en": float("nan")}),
        ("card.ending", "stopped"),
        ("card.device", None),
    ],
    ids=ascii,
)
def test_harmless_oddities_neither_keep_a_method_from_opening_nor_change_its_card(trained, place, value):
    change_manifest(trained, place, lambda container, key: container.__setitem__(key, value))
    method = se.load(trained)
    assert method.notes == []
    stored = json.loads((trained / "method.json").read_bytes())["card"]
    assert json.dumps(asdict(method.card)) == json.dumps(stored | {"fine_tuning": None})


def test_a_step_needs_no_settings():
    assert Step("mean") == se.part("mean") == Step("mean", {})


def test_a_newer_format_is_recognised_whatever_else_it_changed(trained):
    (trained / "method.json").write_text('{"format": "sentemb-method", "format_version": 3, "id": "new"}')
    with pytest.raises(se.SentembError, match="saved in format 3,"):
        se.load(trained)


@pytest.mark.parametrize("entry", [entry for entry in se.methods() if entry.trained], ids=lambda entry: entry.id)
def test_validation_changes_no_value_of_a_shipped_manifest(entry):
    stored = json.loads((entry.shipped_folder / "method.json").read_bytes())
    written = json.loads(storage.method_files(storage.read_method(entry.shipped_folder))["method.json"])
    stored["recipe"].setdefault("members", [])  # optional when read, and always written
    assert json.dumps({key: written[key] for key in stored}) == json.dumps(stored)


def test_saving_again_replaces_only_the_method(saved):
    (saved / "notes.txt").write_text("mine")
    ready("tf").save(saved)
    assert sorted(path.suffix for path in saved.iterdir()) == [".json", ".safetensors", ".txt"]
    assert se.load(saved).id == "tf"


def test_a_failed_save_leaves_the_old_method(saved, monkeypatch):
    write = storage.write_atomically

    def fill_the_disk(path, content):
        if path.name == "method.json":
            raise OSError(28, "No space left on device")
        write(path, content)

    monkeypatch.setattr(storage, "write_atomically", fill_the_disk)
    with pytest.raises(se.SentembError, match="No space left"):
        ready("tf").save(saved)
    assert_close(se.load(saved).encode(SENTENCES), se.load("sif").encode(SENTENCES))


def test_an_unfitted_method_is_saved_unfitted(tmp_path):
    se.load("lsa").save(tmp_path)
    assert_close(se.load(tmp_path).fit(SENTENCES).encode(SENTENCES), ready("lsa").encode(SENTENCES))


def test_an_id_wins_over_a_folder_of_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    se.load("max").save("sif")
    assert (se.load("sif").id, se.load("./sif").id) == ("sif", "max")


@pytest.mark.parametrize(
    ("name", "message"), [("TF-IDF", "Did you mean “tfidf”"), ("no/such/folder", "neither"), (None, "neither")]
)
def test_an_unknown_name_is_refused(name, message):
    with pytest.raises(se.SentembError, match=message):
        se.load(name)


@pytest.mark.parametrize("device", ["gpu", f"cuda:{torch.cuda.device_count()}", None])
def test_an_absent_device_is_refused(device):
    with pytest.raises(se.SentembError, match=r"not available.*cpu"):
        se.load("mean", device)


def test_the_samples_of_format_2_open(hub, tiny):
    given = se.load(SAMPLES / "vectors-format-2.zip")
    assert given.encode(["蓝天", "red  fox"]).tolist() == [[0, 1], [1, 0]]
    hub.models["someone/tiny"] = tiny["plain"]
    tuned = se.load(SAMPLES / "tuned-format-2.zip", "cpu")
    assert (tuned.notes, tuned.trained_on.holds(["Red Fox", "blue sky"]).tolist()) == ([], [True, False])
    assert tuned.encode(["red fox"]).round(5).tolist() == [[0.5] * 16]  # its last layer was set to give this


def test_a_saved_concatenation_still_knows_its_trained_texts_once_it_is_fitted(tmp_path):
    trained = se.load("mean")
    trained.trained_on = TrainedTexts.of(["red fox"])
    se.concatenate([se.load("tfidf"), trained]).save(tmp_path)
    assert se.load(tmp_path).fit(SENTENCES).trained_on.holds(["red fox", "hen"]).tolist() == [True, False]
