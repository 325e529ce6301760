"""`sentemb embed` on a folder of files, in one process."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

import sentemb_core as se
from sentemb_core.cli import embed_parts
from sentemb_core.cli.main import main
from sentemb_core.files.source import STREAMED, InputFile
from sentemb_core.files.tables import parquet_rows
from tests.support.workspaces import SAMPLES

ROWS = [("a.csv", 2, "red fox"), ("a.csv", 3, "red hen"), ("a.csv", 5, "blue sky"), ("深/b.txt", 1, "我喜欢喝茶")]


@pytest.fixture
def embed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("in/深").mkdir(parents=True)
    Path("in/a.csv").write_text("text,label\nred fox,x\nred hen,y\n,x\nblue sky,y\n")
    Path("in/深/b.txt").write_text("我喜欢喝茶\n", "utf-8")
    Path("in/.DS_Store").write_bytes(bytes(9))

    def run(flags="", method="sif", out="out"):
        status = main(f"embed in --method {method} --out {out} --part-rows 2 {flags}".split())
        return status, capsys.readouterr().err

    return run


def rows_in(folder):
    table = pd.read_parquet(folder).sort_values(["source", "line"])
    return list(zip(table.source, table.line, table.text, strict=True)), table


def test_each_row_keeps_its_source_and_gets_its_vector(embed):
    assert embed(out="in/vectors")[1].endswith("Wrote 3 parts. in/vectors now holds 4 rows from 2 files.\n")
    assert "Wrote 0 parts" in embed(out="in/vectors")[1]
    rows, table = rows_in("in/vectors")
    assert rows == ROWS
    np.testing.assert_allclose(np.stack(table.vector), se.load("sif").encode(table.text), atol=1e-6)


def test_a_count_method_is_fitted_once_on_all_the_files(embed):
    embed(method="tfidf")
    table = rows_in("out")[1]
    expected = se.load("tfidf").fit(table.text).encode(table.text)
    assert np.concatenate(list(table["indices"])).tolist() == expected.indices.tolist()
    assert (se.load("out/_method").encode(table.text) != expected).nnz == 0


def test_a_stopped_run_goes_on_and_a_changed_file_is_done_again(embed, monkeypatch):
    write = embed_parts.PartsJob.write

    def stop_at_the_second(job, part):
        if part.number:
            Path("out/.abc.part").touch()
            raise KeyboardInterrupt
        return write(job, part)

    with monkeypatch.context() as patch:
        patch.setattr(embed_parts.PartsJob, "write", stop_at_the_second)
        assert embed()[0] == 130
    assert "Wrote 2 parts" in embed()[1]
    assert (rows_in("out")[0], list(Path("out").glob(".*"))) == (ROWS, [])
    Path("in/a.csv").write_text("text,label\nold cat,x\n")
    assert "Wrote 1 part." in embed()[1]
    assert rows_in("out")[0] == [("a.csv", 2, "old cat"), ROWS[-1]]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"method": "mean"}, "other settings (method)"),
        ({"flags": "--as query"}, "other settings (role)"),
        ({"flags": "--map map.csv"}, "take one file"),
        ({"out": "in/深"}, "holds other files"),
        ({"out": "vectors.npy"}, "must name a folder"),
        ({"out": "in"}, "in"),
        ({"out": "other", "method": "maxsim"}, "maxsim"),
    ],
)
def test_what_would_mix_or_replace_files_is_refused(embed, change, said):
    embed()
    status, told = embed(**change)
    assert (status, said in told.splitlines()[-1], rows_in("out")[0]) == (1, True, ROWS)


def test_a_faulty_file_is_named_before_any_part_is_lost(embed):
    embed()
    Path("in/a.csv").write_text("text\nsomething else\n")
    Path("in/z.parquet").write_bytes(b"PAR1 and no more")
    status, told = embed()
    assert (status, "z.parquet" in told, rows_in("out")[0]) == (1, True, ROWS)


def test_the_recorded_folder_of_version_1_is_understood(embed):
    shutil.copytree(SAMPLES / "parts-format-1", "out")
    assert rows_in("out")[0] == ROWS
    assert "other settings (input" in embed()[1]
    record = json.loads(Path("out/_sentemb.json").read_text("utf-8"))
    Path("out/_sentemb.json").write_text(json.dumps(record | {"format": 2}))
    assert "newer version" in embed()[1]


def test_long_rows_of_a_parquet_file_are_read_a_few_at_a_time(tmp_path, monkeypatch):
    parquet.write_table(pa.table({"text": [f"{n} " * 50_000 for n in range(10, 50)]}), tmp_path / "long.parquet")
    sizes, cells = [], parquet_rows._cells
    monkeypatch.setattr(parquet_rows, "_BATCH_BYTES", 1_000_000)
    monkeypatch.setattr(parquet_rows, "_cells", lambda column, names: sizes.append(len(column)) or cells(column, names))
    assert len(list(parquet_rows.parquet_rows(InputFile.at(tmp_path / "long.parquet", STREAMED))[1]())) == 40
    assert max(sizes) == 6


def test_the_vectors_are_written_with_standard_error_closed(embed):
    command = [sys.executable, "-m", "sentemb_core.cli.main", "embed", "in/a.csv", "--method=sif", "--out=v.npy"]
    subprocess.run(command, preexec_fn=lambda: os.close(2), check=True)
    assert np.load("v.npy").shape == (3, 128)


def test_an_interruption_while_the_command_is_imported_is_quiet(monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("sentemb_core.cli.main.import_module", interrupt)
    assert main(["embed"]) == 130
