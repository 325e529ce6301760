"""What is taken away: tables for a spreadsheet, and vectors from a page or from `sentemb embed`."""

import csv
import gzip
import io
import json
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from pyarrow import parquet
from scipy import sparse

from sentemb_core import SentembError
from sentemb_core.analysis.encoding import StepSize
from sentemb_core.cli import streaming
from sentemb_core.cli.main import main
from sentemb_core.files import vector_exports
from sentemb_core.files.exports import spreadsheet_csv
from sentemb_core.files.vector_exports import vector_file
from sentemb_core.models.counts import Counts
from tests.support.common import assert_close, ready

TEXTS, LABELS = ["I like\ttea,\nhot.", "我喜欢喝茶。", "=dog"], ["a", "", "b"]
DENSE = np.array([[0.1, 0, -2e-7], [0, 0, 0], [3, 4.5, 0]], np.float32)


def cells_of(*values):
    content = spreadsheet_csv(["=名称"], [values])
    assert content.startswith("\ufeff'=名称\r\n".encode())
    return list(csv.reader(io.StringIO(content.decode(), newline="")))[1]


def test_text_that_a_spreadsheet_would_change_is_marked_as_text():
    risky = [
        "=1+1",
        "+86",
        "-x",
        "@a",
        "\tx",
        "\rx",
        " =1",
        "＝1",
        "007",
        "1-2",
        "1/2",
        "1e5",
        "12:30",
        "1.50",
        "Mar 1",
    ]
    risky += ["50%", "1234567890123456", "true", "#N/A"]
    assert cells_of(*risky) == [f"'{text}" for text in risky]


def test_other_text_and_numbers_are_left_alone():
    texts = ['a, "b"\nc', "茶", "3 cats", "12", "0.5", "May I?"]
    assert cells_of(*texts, -1, np.float32(-0.1), float("nan"), None) == [*texts, "-1", "-0.1", "", ""]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(vector_exports, "_BLOCK_ROWS", 2)


def from_parquet(file):
    table = parquet.read_table(file)
    if "vector" in table.column_names:
        return table, np.array(table["vector"].to_pylist(), np.float32)
    vectors = np.zeros((len(table), json.loads(table.schema.metadata[b"sentemb"])["dimensions"]), np.float32)
    for vector, row in zip(vectors, table.to_pylist(), strict=True):
        vector[row["indices"]] = row["values"]
    return table, vectors


@pytest.mark.parametrize("vectors", [DENSE, sparse.csr_matrix(DENSE)], ids=["dense", "sparse"])
def test_each_kind_of_vector_file_reads_back(vectors):
    suffix, content = vector_file("npy", vectors, TEXTS, None)
    found = np.load(io.BytesIO(content)) if suffix == ".npy" else sparse.load_npz(io.BytesIO(content)).toarray()
    assert (suffix == ".npz", found.dtype, found.tolist()) == (sparse.issparse(vectors), np.float32, DENSE.tolist())

    table, found = from_parquet(io.BytesIO(vector_file("parquet", vectors, TEXTS, LABELS)[1]))
    assert (table["text"].to_pylist(), table["label"].to_pylist(), found.tolist()) == (TEXTS, LABELS, DENSE.tolist())

    for labels, metadata in [
        (LABELS, "text\tlabel\nI like tea, hot.\ta\n我喜欢喝茶。\t\n=dog\tb\n"),
        (None, "I like tea, hot.\n我喜欢喝茶。\n=dog\n"),
    ]:
        archive = zipfile.ZipFile(io.BytesIO(vector_file("projector", vectors, TEXTS, labels)[1]))
        assert archive.read("metadata.tsv").decode() == metadata
        np.testing.assert_allclose(np.loadtxt(archive.open("vectors.tsv"), delimiter="\t"), DENSE, rtol=1e-6)


def test_sparse_vectors_are_not_expanded_without_bound():
    with pytest.raises(SentembError, match="3 × 10,000,000 numbers"):
        vector_file("projector", sparse.csr_matrix((3, 10_000_000), dtype=np.float32), TEXTS, None)


@pytest.mark.parametrize("name", ["sif", "tfidf"])
def test_embed_carries_texts_and_labels_into_parquet_and_the_projector_pair(monkeypatch, name):
    monkeypatch.setattr(streaming, "FIXED_STEP", StepSize(2))
    Path("in.jsonl").write_text("\n".join(json.dumps({"x": t, "y": y}) for t, y in zip(TEXTS, LABELS, strict=True)))
    for out in ("v.parquet", "v.tsv"):
        assert main(f"embed in.jsonl --method {name} --column x --label-column y --out {out}".split()) == 0
    table, vectors = from_parquet("v.parquet")
    expected = ready(name, TEXTS).encode(TEXTS)
    assert_close(vectors, expected.toarray() if sparse.issparse(expected) else expected)
    assert_close(np.loadtxt("v.tsv"), vectors)
    assert table["label"].to_pylist() == LABELS
    assert Path("v.metadata.tsv").read_text("utf-8").splitlines()[::3] == ["text\tlabel", "=dog\tb"]


def test_embed_never_overwrites_its_input(capsys):
    Path("in.tsv").write_text("text\nOne.\n")
    assert main(["embed", "in.tsv", "--method", "tf", "--out", "in.tsv"]) == 1
    assert ("would be overwritten" in capsys.readouterr().err, Path("in.tsv").read_text()) == (True, "text\nOne.\n")


@pytest.mark.parametrize("out", ["v.npz", "v.parquet", "v.tsv"])
def test_an_interrupted_embed_leaves_the_old_file(monkeypatch, out):
    def encode(method, sentences):
        if "last" in sentences:
            raise KeyboardInterrupt
        return method._encode(sentences)

    monkeypatch.setattr(streaming, "FIXED_STEP", StepSize(1))
    monkeypatch.setattr(Counts, "encode", encode)
    Path("in.txt").write_text("first\nlast\n")
    Path(out).write_text("old")
    assert main(["embed", "in.txt", "--method", "tf", "--out", out]) == 130
    shown = sorted(path.name for path in Path().iterdir() if path.suffix != ".unfinished")
    assert (shown, Path(out).read_text(), list(Path().glob(".*/.*.part"))) == (["in.txt", out], "old", [])


def test_embed_holds_neither_a_file_past_the_limit_of_the_pages_nor_its_rows():
    with gzip.open("in.csv.gz", "wt", compresslevel=1) as file:
        file.write("text,other\n")
        file.writelines(f"word {number},{'x' * 50_000}\n" for number in range(2100))
    ready("tf", ["warm"])
    tracemalloc.start()
    try:
        assert main(["embed", "in.csv.gz", "--method", "tf", "--out", "v.npz"]) == 0
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert sparse.load_npz("v.npz").shape[0] == 2100
    assert peak < 30_000_000  # of 105 MB
