"""The commands with a served model, a function, and vectors that were computed elsewhere."""

import json
import re

import numpy as np
import pytest

from sentemb_core.cli.main import main
from sentemb_core.files.tables.samples import sample
from sentemb_core.paths import ASSETS
from sentemb_core.workspace.snapshots import formats
from sentemb_core.workspace.snapshots.capture import whole_work
from tests.support.common import assert_close
from tests.support.stand_in_endpoint import vectors_of
from tests.support.visitors import visitor_with

FAQ, TICKETS = (str(ASSETS / f"samples/{name}-en.tsv") for name in ("faq", "tickets"))
FUNCTION = "python:tests.support.stand_in_endpoint:vectors_of"


def test_embed_says_what_it_sends_and_a_second_run_fetches_only_the_rest(endpoint, tmp_path, capsys):
    texts, out = [f"line {number} of the file" for number in range(100)], tmp_path / "out.npy"
    (file := tmp_path / "texts.txt").write_text("\n".join(texts))
    command, endpoint.faults, endpoint.fault = (
        ["embed", str(file), "--method", endpoint.id, "--out", str(out)],
        [None],
        500,
    )
    assert main(command) == 1
    assert f"Sending up to 100 texts to {endpoint.url}" in capsys.readouterr().err
    endpoint.fault, endpoint.batches = None, []
    assert main(command) == 0
    assert endpoint.texts == texts[32:]
    assert_close(np.load(out), vectors_of(texts))
    assert "Wrote 100 × 16" in capsys.readouterr().err


def test_evaluate_scores_all_three_forms_alike(endpoint, tmp_path, capsys):
    texts = sample("faq-en").sentences
    rows = ({"text": text, "embedding": vector.tolist()} for text, vector in zip(texts, vectors_of(texts), strict=True))
    (file := tmp_path / "mine.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert (
        main(["evaluate", FAQ, "--task", "retrieval", "--method", endpoint.id, FUNCTION, f"vectors:{file}", "--json"])
        == 0
    )
    printed = capsys.readouterr()
    assert len({record["ndcg_at_10"] for record in json.loads(printed.out)}) == 1
    assert [line for line in printed.err.splitlines() if "Sending" in line] == [
        f"Sending {len(texts)} texts to {endpoint.url}."
    ]


def test_an_array_without_texts_has_a_row_for_each_row_of_the_file(tmp_path, capsys):
    texts, method = sample("tickets-en").texts, f"vectors:{tmp_path / 'mine.npy'}"
    np.save(tmp_path / "mine.npy", vectors_of(texts))
    assert main(["evaluate", TICKETS, "--method", method, FUNCTION, "--probes", "--json"]) == 0
    printed = capsys.readouterr()
    given, computed = json.loads(printed.out)
    assert given["linear_accuracy"] == computed["linear_accuracy"]
    assert ("probes" in given, "probes" in computed, "cannot encode others" in printed.err) == (False, True, True)
    np.save(tmp_path / "mine.npy", vectors_of(texts[:7]))
    assert main(["evaluate", TICKETS, "--method", method]) == 1
    assert re.search(f"7 vectors.*{len(texts)} texts", capsys.readouterr().err)


def test_a_report_calls_only_what_the_command_itself_names(endpoint, tmp_path, capsys):
    workspace = visitor_with("red fox\nred hen", [endpoint.id, FUNCTION, "sif"]).workspace
    (file := tmp_path / "work.sentemb").write_bytes(formats.write_file(whole_work(workspace).shared))
    command = ["report", str(file), "--allow-models", "--out", str(tmp_path / "report.html")]
    assert main(command) == 0
    assert (endpoint.batches, capsys.readouterr().err.count("may not send texts or run code")) == ([], 2)
    assert main([*command, "--method", endpoint.id, FUNCTION]) == 0
    assert endpoint.batches[0] == ["red fox", "red hen"]
    assert "vectors_of" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--endpoint", "no-address"], "api:MODEL@BASE_URL"), (["--function", "no:such"], "Cannot import")],
)
def test_the_app_does_not_start_with_a_faulty_offer(flags, message, capsys):
    assert main(flags) == 1
    assert message in capsys.readouterr().err


def test_embed_finds_the_neighbours_of_given_vectors(tmp_path):
    texts, given = ["red fox", "blue sky", "red hen"], tmp_path / "mine.npy"
    (file := tmp_path / "lines.txt").write_text("\n".join(texts))
    np.save(given, vectors_of(texts))
    outputs = ["--out", str(tmp_path / "out.npy"), "--neighbours", str(tmp_path / "near.csv")]
    assert main(["embed", str(file), "--method", f"vectors:{given}", *outputs]) == 0
    assert_close(np.load(tmp_path / "out.npy"), vectors_of(texts))
    assert "red hen" in (tmp_path / "near.csv").read_text().splitlines()[1]


def test_a_served_model_cannot_be_fine_tuned(endpoint, tmp_path, capsys):
    assert main(["train", TICKETS, "--method", endpoint.id, "--out", str(tmp_path / "out")]) == 1
    assert "cannot be fine-tuned" in capsys.readouterr().err
