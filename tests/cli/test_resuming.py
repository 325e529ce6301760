"""`sentemb embed` into one file goes on where it was killed, and takes its flags for speed."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sentemb_core as se
from sentemb_core.analysis.encoding import StepSize
from sentemb_core.cli import streaming
from sentemb_core.cli.main import main
from sentemb_core.cli.resuming import kept_steps
from sentemb_core.models import pipeline
from sentemb_core.models.method import Method
from tests.support.tiny_models import write_bert

KILLED = """
import os, sys
from sentemb_core.analysis.encoding import StepSize
from sentemb_core.cli import main, streaming
from sentemb_core.models.method import Method
streaming.FIXED_STEP, encode = StepSize(2), Method.encode
Method.encode = lambda method, texts: os._exit(9) if "old cat" in texts else encode(method, texts)
main.main(sys.argv[1:])
"""
TEXTS = ["red fox", "red hen", "blue sky", "green tea", "old cat"]


@pytest.fixture(autouse=True)
def encoded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(streaming, "FIXED_STEP", StepSize(2))
    Path("in.txt").write_text("\n".join(TEXTS))
    seen, encode = [], Method.encode
    monkeypatch.setattr(Method, "encode", lambda method, texts: seen.extend(texts) or encode(method, texts))
    return seen


@pytest.mark.parametrize(("method", "out"), [("mean", "v.npy"), ("tfidf", "v.parquet")])
def test_a_killed_run_goes_on_and_writes_the_same_file(encoded, capsys, method, out):
    command = ["embed", "in.txt", "--method", method, "--out", out]
    assert subprocess.run([sys.executable, "-c", KILLED, *command], check=False).returncode == 9
    kept = sorted(Path().glob(".*/*.npz"))
    assert len(kept) == 2
    kept[0].write_bytes(kept[0].read_bytes()[:-30])
    assert main(command) == 0
    assert (len(set(encoded) & set(TEXTS)), "Going on with the vectors" in capsys.readouterr().err) == (3, True)
    assert sorted(path.name for path in Path().iterdir()) == ["in.txt", out]
    resumed = Path(out).read_bytes()
    assert (main(command), Path(out).read_bytes()) == (0, resumed)


def test_another_method_does_not_get_the_kept_vectors():
    with pytest.raises(KeyboardInterrupt), kept_steps(Path("v.npy"), se.load("max")) as steps:  # noqa: PT012
        steps.encode(TEXTS[:2])
        raise KeyboardInterrupt
    assert main(["embed", "in.txt", "--method", "mean", "--out", "v.npy"]) == 0
    np.testing.assert_allclose(np.load("v.npy"), se.load("mean").encode(TEXTS), atol=1e-6)


def test_two_runs_do_not_write_one_file(capsys):
    with kept_steps(Path("v.npy"), se.load("max")):
        assert main(["embed", "in.txt", "--method", "mean", "--out", "v.npy"]) == 1
    assert "Another run is writing v.npy" in capsys.readouterr().err


def test_the_command_is_exact_unless_it_is_asked_to_be_fast(tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "fast_float", lambda _: pipeline.torch.bfloat16)
    name = f"hf:{write_bert(tmp_path / 'model', initializer_range=0.1)}"
    for flags, precision in (([], "exact"), (["--precision", "fast"], "fast")):
        assert main(["embed", "in.txt", "--method", name, "--out", "v.npy", "--device", "cpu", *flags]) == 0
        difference = np.abs(np.load("v.npy") - se.load(name, "cpu").encode(TEXTS)).max()
        assert (difference > 1e-4) == (precision == "fast")


def test_an_approximate_search_states_its_recall(capsys, monkeypatch):
    monkeypatch.setattr(streaming, "FIXED_STEP", StepSize(2048))
    Path("in.txt").write_text("\n".join(f"{text} {number}" for text in TEXTS for number in range(500)))
    command = "embed in.txt --method sif --out v.npy --neighbours n.csv --duplicates d.csv --approximate"
    assert main(command.split()) == 0
    assert capsys.readouterr().err.count("of the neighbours that an exact search finds") == 2
    assert Path("n.csv").read_bytes().count(b"\n") == 2501
