"""`sentemb methods`, `embed` and `evaluate`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse, stats

import sentemb_core as se
from sentemb_core.cli import embed
from sentemb_core.cli.main import main
from tests.core.support import SENTENCES, assert_close, ready

PAIRS = [
    ("A dog runs.", "A dog is running.", 4.8),
    ("It rained.", "It rained all day.", 3.5),
    ("我喜欢喝茶。", "我喜欢咖啡。", 2.5),
    ("I like tea.", "The train is late.", 0.2),
    ("He reads a book.", "She reads a paper.", 1.5),
]


@pytest.fixture
def sentemb(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder of sample files, and gives its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)
    Path("lines.txt").write_text("\n\n".join(SENTENCES), "utf-8")
    Path("pairs.tsv").write_text("".join(f"{a}\t{b}\t{score}\n" for a, b, score in PAIRS), "utf-8")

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
    monkeypatch.setattr(embed, "_STEP", 3)
    status, printed, told = sentemb(f"embed lines.txt --method {name} --out {out}")
    assert (status, printed) == (0, "")
    assert f"Wrote {len(SENTENCES)} ×" in told
    assert ("of 100 dimensions" in told) == (name == "lsa")
    vectors = sparse.load_npz(out) if out.endswith("z") else np.load(out)
    assert vectors.dtype == np.float32
    assert_close(vectors, ready(name).encode(SENTENCES))


def test_embed_does_not_refit_a_saved_method(sentemb):
    method = ready("tf", ["the dog"])
    method.save("saved")
    sentemb("embed lines.txt --method saved --out v.npz")
    assert_close(sparse.load_npz("v.npz"), method.encode(SENTENCES))


def test_embed_reads_a_column_and_tells_of_zero_rows(sentemb):
    Path("table.csv").write_text("id,body\n1,I like tea.\n2,Я люблю чай\n", "utf-8")
    told = sentemb("embed table.csv --column body --method mean --out v.npy")[2]
    assert np.load("v.npy").any(1).tolist() == [True, False]
    assert "Rows of zeros: 1" in told
    assert "Я люблю чай" in told


def test_evaluate_gives_the_correlations_of_scipy(sentemb):
    left, right, scores = zip(*PAIRS, strict=True)
    results = json.loads(sentemb("evaluate pairs.tsv --method sif tfidf --method max --json")[1])
    table = sentemb("evaluate pairs.tsv --method sif tfidf max")[1].splitlines()
    for name, result, line in zip(["sif", "tfidf", "max"], results, table[1:], strict=True):
        cosines = ready(name, left + right).similarity(left, right).diagonal()
        rank, linear = (100 * measure(cosines, scores).statistic for measure in (stats.spearmanr, stats.pearsonr))
        assert result == pytest.approx({"method": name, "n": 5, "spearman": rank, "pearson": linear}, abs=1e-3)
        assert line.split() == [name, "5", f"{rank:.2f}", f"{linear:.2f}"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("embed missing.txt --method sif --out v.npy", "Cannot read missing.txt"),
        ("embed . --method sif --out v.npy", "Cannot read ."),
        ("embed lines.txt --method siff --out v.npy", "Did you mean “sif”"),
        ("embed lines.txt --method tfidf --out v.npy", "sparse vectors, which are written as .npz"),
        ("embed lines.txt --method sif --out lines.txt", "dense vectors, which are written as .npy"),
        ("embed lines.txt --method sif --out missing/v.npy", "no folder missing"),
        ("embed lines.txt --method sif --out taken.npy", "Cannot write taken.npy"),
        ("embed lines.txt --method sif --out v.npy --device abacus", "“abacus” is not available"),
        ("evaluate lines.txt --method sif", "Cannot tell which columns"),
        ("evaluate pairs.tsv --method sif siff", "Did you mean “sif”"),
        ("evaluate same.csv --method sif", "the same score"),
        ("evaluate russian.csv --method sif", "the same cosine"),
    ],
)
def test_a_fault_gives_one_message_and_no_file(sentemb, line, message):
    Path("taken.npy").mkdir()
    Path("same.csv").write_text("a,b,1\nc,d,1\n")
    Path("russian.csv").write_text("чай,дом,1\nмир,лес,2\n", "utf-8")
    before = set(Path().iterdir())
    status, out, told = sentemb(line)
    assert (status, out, set(Path().iterdir())) == (1, "", before)
    assert message in told.splitlines()[-1]


@pytest.mark.parametrize("line", ["--port 0", "--port http", "embed lines.txt", "evaluate pairs.tsv", "unheard-of"])
def test_wrong_arguments_show_the_usage(sentemb, line):
    status, _, told = sentemb(line)
    assert (status, told[:14]) == (2, "usage: sentemb")
