"""Corpus opens the folder of parts that `sentemb embed` wrote."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import torch

import sentemb_core as se
from sentemb_core.analysis.encoding import encode_all
from sentemb_core.cli.main import main
from sentemb_core.files import source
from sentemb_core.models import pipeline
from sentemb_core.runtime.disk_cache import DiskCache
from sentemb_core.runtime.jobs import Progress
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.opened_parts import open_parts
from sentemb_core.workspace.results import ResultCache
from tests.support.common import assert_close
from tests.support.tiny_models import write_bert
from tests.support.visitors import visitor_with
from tests.support.workspaces import SAMPLES

TEXTS = ("red fox", "red hen", "blue sky", "我喜欢喝茶")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/a.csv").write_text("text,label\nred fox,x\nred hen,y\nblue sky,y\n")
    Path("in/b.csv").write_text("text,label\n我喜欢喝茶,z\n", "utf-8")


def opened(method=None, folder="out"):
    if method:
        assert main(f"embed in --method {method} --out {folder} --part-rows 2 --label-column label".split()) == 0
    visitor, disk = visitor_with("", ["mean"]), DiskCache(Path("cache"), 10**8).of("")
    notes = " ".join(map(str, open_parts(Path(folder), visitor, "main", disk)))
    return visitor, data_sets.collection_in_use(visitor.workspace.data), notes, disk


def test_the_rows_come_in_order_and_their_vectors_are_not_made_again():
    visitor, rows, notes, disk = opened("pocket-transformer")
    assert (rows.texts, rows.labels) == (TEXTS, tuple("xyyz"))
    assert (visitor.workspace.methods, "is among the methods" in notes) == (["mean", "pocket-transformer"], True)
    encoded = encode_all(method := se.load("pocket-transformer"), rows.sentences, Progress(), disk)
    assert encoded.encoded_now == 0
    assert_close(encoded.vectors, method.encode(TEXTS))


def test_rounded_vectors_never_stand_for_exact_ones(tmp_path, monkeypatch):
    name = f"hf:{write_bert(tmp_path / 'model', initializer_range=0.1)}"
    monkeypatch.setattr(pipeline, "fast_float", lambda _: torch.bfloat16)
    opened(f"{name} --precision fast")
    monkeypatch.setattr(pipeline, "fast_float", lambda _: torch.float32)
    assert encode_all(se.load(name), TEXTS, Progress(), opened()[3]).encoded_now is None


def test_vectors_that_the_cache_cannot_hold_are_not_copied(monkeypatch):
    monkeypatch.setenv("SENTEMB_CACHE_MB", "0")
    assert "SENTEMB_CACHE_MB set to 1 or more" in opened("pocket-transformer")[2]


def test_a_fitted_method_keeps_its_fit():
    visitor, *_ = opened("tfidf")
    method = ResultCache().method(visitor.entries()[1])
    assert_close(method.encode(TEXTS), se.load("tfidf").fit(TEXTS).encode(TEXTS))


def test_a_folder_without_its_method_gives_its_texts():
    opened("sif")
    shutil.rmtree("out/_method")
    visitor, rows, notes, _ = opened()
    assert (visitor.workspace.methods, rows.texts, "Only the texts were read" in notes) == (["mean"], TEXTS, True)


def test_the_sample_of_format_1_opens():
    assert opened(folder=SAMPLES / "parts-format-1")[1].texts


def test_too_many_rows_and_damaged_parts_are_refused(monkeypatch):
    opened("sif")
    with monkeypatch.context() as patched:
        patched.setattr(source, "ON_A_PRIVATE_PAGE", source.Limits(100, 3, 5000))
        with pytest.raises(se.SentembError, match="more than 3 rows"):
            opened()
    part = next(Path("out").glob("part-*"))
    for damage in (lambda: pd.DataFrame({"text": [1]}).to_parquet(part), lambda: part.write_bytes(b"PAR1")):
        damage()
        with pytest.raises(se.SentembError, match=part.name):
            opened()
