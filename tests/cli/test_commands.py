"""`sentemb methods` and `embed`."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import sentemb_core as se
from sentemb_core.analysis.encoding import StepSize, encode_all
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.cli import streaming
from sentemb_core.cli.main import main
from sentemb_core.runtime.jobs import Progress
from sentemb_core.workspace.results import ResultCache
from tests.support.common import SENTENCES, assert_close, ready
from tools import chromium


@pytest.fixture
def sentemb(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder of sample files, and gives its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)
    Path("lines.txt").write_text("\n\n".join(SENTENCES), "utf-8")

    def run(line):
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_help_names_the_commands(sentemb):
    status, out, _ = sentemb("--help")
    assert status == 0
    assert all(word in out for word in ("methods", "embed", "evaluate", "--port", "--host", "--no-browser"))


def test_methods_lists_the_catalogue(sentemb):
    lines = sentemb("methods")[1].splitlines()
    assert [line.split()[:2] for line in lines] == [[entry.id, entry.family] for entry in se.methods()]
    assert [line.endswith(" MB.") for line in lines] == [entry.needs_download for entry in se.methods()]


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as pipe:
        command = [sys.executable, "-m", "sentemb_core.cli.main", "methods"]
        assert subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE).stderr == b""


@pytest.mark.parametrize(("name", "out"), [("sif", "v.npy"), ("lsa", "v.npy"), ("tfidf", "v.npz")])
def test_embed_writes_one_row_for_each_sentence(sentemb, monkeypatch, name, out):
    monkeypatch.setattr(streaming, "FIXED_STEP", StepSize(3))
    status, printed, told = sentemb(f"embed lines.txt --method {name} --out {out}")
    assert (status, printed) == (0, "")
    assert f"Wrote {len(SENTENCES)} ×" in told
    assert ("although 100 are allowed" in told) == (name == "lsa")
    vectors = sparse.load_npz(out) if out.endswith("z") else np.load(out)
    assert vectors.dtype == np.float32
    assert_close(vectors, ready(name).encode(SENTENCES))


def test_embed_counts_sentences_on_a_terminal_and_leaves_its_last_bar(sentemb, monkeypatch):
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda _: True})()
    monkeypatch.setattr(sys, "stderr", terminal)
    sentemb("embed lines.txt --method tfidf --out v.npz")
    assert "Fitting:" in terminal.getvalue()
    last_bar = terminal.getvalue().split("\n")[0].split("\r")[-1]
    assert last_bar.startswith("Encoding: 100%")
    assert last_bar.rstrip().endswith(" sentences/s]")


def test_embed_does_not_refit_a_saved_method(sentemb):
    method = ready("tf", ["the dog"])
    method.save("saved")
    sentemb("embed lines.txt --method saved --out v.npz")
    assert_close(sparse.load_npz("v.npz"), method.encode(SENTENCES))


def test_embed_reads_a_column_and_tells_of_zero_rows(sentemb):
    Path("table.csv").write_text("id,body\n1,I like tea.\n2,Я люблю чай\n", "utf-8")
    told = sentemb("embed table.csv --column body --method mean --out v.npy")[2]
    assert np.load("v.npy").any(1).tolist() == [True, False]
    assert "is all zeros, because this method knows none of the words" in told
    assert "Я люблю чай" in told


CASES = Path(__file__).parents[1] / "samples" / "cases"


@pytest.mark.parametrize(
    ("case", "method", "warning", "remarks"),
    [
        ("long_texts_differ_only_at_end", "minilm", "cannot read to the end of sentences 1, 2.", {2: "to the end"}),
        ("long_texts_differ_only_at_end", "saved", "cannot read to the end of sentences 1, 2.", {2: "to the end"}),
        ("chinese_and_emoji_for_english_model", "minilm", "trained on English only", {4: "cannot read this"}),
        ("chinese_and_emoji_for_english_model", "saved", "trained on English only", {4: "cannot read this"}),
        ("differ_only_in_symbols", "tfidf", "the same to it: 1 = 2, 3 = 4.", {2: "in signs", 4: "in signs"}),
        ("differ_only_in_symbols", "sif", "the same to it: 1 = 2, 3 = 4.", {2: "in signs", 4: "in signs"}),
    ],
)
def test_embed_and_report_warn_as_compare_does_and_no_false_duplicate_goes_unremarked(
    sentemb, hub, case, method, warning, remarks
):
    texts = Path(shutil.copy(CASES / f"{case}.txt", "in.txt")).read_text("utf-8").splitlines()
    entry = BY_ID.get(method, BY_ID["minilm"])
    se.load(entry.id).save("saved")
    status, _, told = sentemb(f"embed in.txt --method {method} --out v.parquet --duplicates twins.csv")
    (on_compare,) = ResultCache("cpu").results_for(entry, texts).warnings
    assert (status, warning in told, str(on_compare) in told.splitlines()) == (0, True, True)
    listed = pd.read_csv("twins.csv", keep_default_na=False).set_index("sentence").remark
    assert all(listed)
    assert all(words in listed[number] for number, words in remarks.items())
    assert "The column “remark” marks them." in told
    if method != "saved":
        assert f"{entry.text('name')}: {on_compare}" in sentemb(f"report in.txt --method {method} --out r.html")[2]


def test_identical_texts_are_duplicates_even_without_a_vector_and_all_have_coordinates(sentemb):
    shutil.copy(CASES / "exact_repeats_without_a_vector.txt", "in.txt")
    told = sentemb("embed in.txt --method sif --out v.npy --duplicates twins.csv --map map.csv --projection pca")[2]
    assert "There are no words in sentences 1, 3" in told
    assert pd.read_csv("twins.csv", keep_default_na=False).drop(columns="earlier_text").to_numpy().tolist() == [
        [3, "👍👍", 1, "", "The texts are identical, and have no vector."],
        [4, "The ferry leaves at noon.", 2, "1.0", ""],
    ]
    assert pd.read_csv("map.csv").sentence.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize(("role", "prompt"), [("query", "query: "), ("document", "passage: ")])
def test_embed_can_use_a_models_prompt_for_queries_or_documents(sentemb, hub, role, prompt):
    assert sentemb(f"embed lines.txt --method e5-small --as {role} --out v.npy")[0] == 0
    without_prompt = se.load("hf:intfloat/e5-small-v2")
    assert_close(np.load("v.npy"), without_prompt.encode([prompt + text for text in SENTENCES]))


def test_embed_checks_the_sample_that_corpus_does(sentemb, monkeypatch):
    monkeypatch.setattr(streaming, "FIXED_STEP", StepSize(64))
    texts = [f"Я люблю чай {row}" if row > 900 else f"I like tea {row}" for row in range(1000)]
    Path("in.txt").write_text("\n".join(texts), "utf-8")
    (on_corpus,) = encode_all(se.load("sif"), texts, Progress()).warnings
    assert "A sample of 300 sentences was checked" in str(on_corpus)
    assert "30 sentences (903, " in str(on_corpus)
    assert str(on_corpus) in sentemb("embed in.txt --method sif --out v.npy")[2].splitlines()


def test_embed_also_writes_what_the_corpus_page_offers(sentemb, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", chromium.find())
    texts = [*SENTENCES, SENTENCES[0].upper()]
    pd.DataFrame({"text": texts, "label": ["<b>甲</b>", "b\x07b", "c"] * 3}).to_csv("table.csv", index=False)
    further = "--map map.csv map.svg --projection pca --neighbours near.csv --duplicates twins.csv --matrix all.csv"
    status, _, told = sentemb(f"embed table.csv --method sif --out v.npy {further}")
    assert (status, "PCA map shows 9 of 9 different sentences; trustworthiness" in told) == (0, True)
    scores = ready("sif").similarity(texts)
    assert_close(pd.read_csv("all.csv").iloc[:, 2:].to_numpy(), scores, 1e-4)
    assert_close(pd.read_csv("near.csv").cosine_1, np.sort(scores)[:, -2], 1e-4)
    assert pd.read_csv("twins.csv")[["sentence", "earlier_sentence"]].to_numpy().tolist() == [[9, 1]]
    places = pd.read_csv("map.csv")[["pca x", "pca y"]].to_numpy()
    assert_close(places[8], places[0])
    assert {"1. <b>甲</b>", "2. b\ufffdb"} <= set(ElementTree.parse("map.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("embed missing.txt --method sif --out v.npy", "Cannot read missing.txt"),
        ("embed . --method sif --out v.npy", "must name a folder"),
        ("embed lines.txt --method siff --out v.npy", "Did you mean “sif”"),
        ("embed lines.txt --method tfidf --out v.npy", "sparse vectors, which are written as .npz"),
        ("embed lines.txt --method sif --out lines.txt", "dense vectors, which are written as .npy"),
        ("embed lines.txt --method sif --out missing/v.npy", "no folder missing"),
        ("embed lines.txt --method sif --out taken.npy", "Cannot write taken.npy"),
        ("embed lines.txt --method sif --out v.npy --device abacus", "“abacus” is not available"),
        ("embed lines.txt --method sif --out v.npy --map map.pdf", "End its name with .csv / .png / .svg"),
        ("embed lines.txt --method sif --out v.npy --matrix a.csv --map a.csv", "named for two results"),
        ("embed lines.txt --method sif --out v.npy --matrix missing/a.csv", "no folder missing"),
    ],
)
def test_a_fault_gives_one_message_and_no_file(sentemb, line, message):
    Path("taken.npy").mkdir()
    before = set(Path().iterdir())
    status, out, told = sentemb(line)
    assert (status, out, set(Path().iterdir())) == (1, "", before)
    assert message in told.splitlines()[-1]


@pytest.mark.parametrize("line", ["--port 0", "--port http", "embed lines.txt", "evaluate pairs.tsv", "unheard-of"])
def test_wrong_arguments_show_the_usage(sentemb, line):
    status, _, told = sentemb(line)
    assert (status, told[:14]) == (2, "usage: sentemb")
