"""`sentemb train` with a pretrained model."""

import signal
from pathlib import Path

import pytest
from sentence_transformers import SentenceTransformer

import sentemb_core as se
from sentemb_core.cli import fine_tune
from sentemb_core.cli.main import main
from tests.support.model_layouts import LAYOUTS
from tests.support.tuning_data import lines_of

TUNE = "train rated.tsv --method hf:model --steps 10 --learning-rate 0.01 --out tuned"


@pytest.fixture
def sentemb(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    LAYOUTS["dense"](tmp_path / "model")
    Path("rated.tsv").write_text("\n".join(lines_of("rated", 100)))
    return lambda line: (main(line.split()), *capsys.readouterr())


def after_step(monkeypatch, step, action):
    """Call `action` once the checkpoint of this step has been written."""
    write = fine_tune.write_checkpoint

    def write_then_act(path, fingerprint, history, groups):
        write(path, fingerprint, history, groups)
        if history.step == step:
            action()

    monkeypatch.setattr(fine_tune, "write_checkpoint", write_then_act)


def test_the_folder_loads_in_both_libraries_and_can_be_tuned_again(sentemb):
    status, output, _ = sentemb(TUNE)
    assert (status, output.startswith("This will take about")) == (0, True)
    tuned, texts = se.load("tuned"), ["the dog saw a cat", "red fox"]
    gain = tuned.card.fine_tuning.gains[0]
    assert f"Spearman on the test set: {gain.before:.2f} before, {gain.after:.2f} after" in output
    assert f"interval {gain.low:+.2f} to {gain.high:+.2f}" in output
    assert SentenceTransformer("tuned").encode_query(texts) == pytest.approx(tuned.encode_query(texts), abs=1e-5)
    assert abs(tuned.encode(texts) - se.load("hf:model").encode(texts)).max() > 0.01
    assert not Path("tuned/checkpoint.safetensors").exists()
    Path("labels.tsv").write_text("\n".join(lines_of("labels", 80)))
    assert sentemb("train labels.tsv --method tuned --steps 1 --out again")[0] == 0
    assert len(se.load("again").trained_on) > len(tuned.trained_on) > 0


@pytest.mark.parametrize("method", ["bert-cls", "e5-small"])
def test_a_catalogue_model_keeps_its_pooling_and_its_prompts(sentemb, hub, method):
    assert sentemb(f"train rated.tsv --method {method} --steps 1 --learning-rate 1e-8 --out tuned")[0] == 0
    original, tuned, texts = se.load(method), SentenceTransformer("tuned"), ["the dog saw a cat"]
    assert tuned.encode(texts) == pytest.approx(original.encode(texts), abs=0.02)
    assert tuned.encode_document(texts) == pytest.approx(original.encode_document(texts), abs=0.02)


def test_an_estimate_writes_nothing(sentemb):
    status, output, errors = sentemb(f"{TUNE} --estimate")
    assert (status, "for 10 steps" in output, Path("tuned").exists()) == (0, True, False)
    assert "70 for training, 10 for validation and 20 for testing" in errors


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_saves_the_best_so_far_or_leaves_at_once_and_the_same_command_resumes(sentemb, monkeypatch, presses):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a process that runs in the background ignores Ctrl-C
    after_step(monkeypatch, 4, lambda: [signal.raise_signal(signal.SIGINT) for _ in range(presses)])
    assert sentemb(TUNE)[0] == (0 if presses == 1 else 130)
    assert Path("tuned/modules.json").exists() == (presses == 1)
    assert "other data or settings" in sentemb(f"{TUNE} --seed 1")[2]
    status, output, errors = sentemb(TUNE)
    assert (status, "resuming" in errors, "for 6 steps" in output) == (0, True, True)
    assert [check.step for check in se.load("tuned").card.curve] == [0, 2, 4, 6, 8, 10]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("rated.tsv --method hf:model --out model", "already holds files"),
        ("rated.tsv --method minlm --minutes 1 --out tuned", "minilm”"),
        ("rated.tsv rated.tsv --method hf:model --out tuned", "give one FILE"),
        ("rated.tsv --objective ranking --pooling attention --minutes 1 --out tuned", "--minutes is only for"),
        ("rated.tsv --method hf:model --task labels --columns sentence1 --out tuned", "column"),
        ("rated.tsv --method hf:model --learning-rate 1e9 --out tuned", "lower --learning-rate"),
    ],
)
def test_a_mistake_is_named_and_no_model_is_written(sentemb, line, problem):
    status, _, errors = sentemb(f"train {line}")
    assert (status, problem in errors, list(Path().glob("tuned/*"))) == (1, True, [])
