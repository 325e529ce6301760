"""`sentemb train` on a user's files."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import sentemb_core as se
from sentemb_core.cli.main import main
from sentemb_core.files.tables.layout import Choices
from sentemb_core.training.data.user_data import read_dataset
from tests.support import toy_data

NLI = "train nli.tsv --objective nli --encoder bigru:size=16 --pooling max --out out"


@pytest.fixture
def sentemb(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    toy_data.write_rows(Path("nli.tsv"), ["premise", "hypothesis", "label"], toy_data.dataset(toy_data.inference).train)
    toy_data.write_rows(Path("labels.tsv"), ["文本", "标签"], toy_data.dataset(toy_data.labelled).train)
    toy_data.write_rows(Path("pairs.tsv"), ["input", "response"], toy_data.dataset(toy_data.pair).train)
    return lambda line: (main(line.split()), *capsys.readouterr())


def change(name, edit):
    lines = Path(name).read_text("utf-8").splitlines()
    Path(name).write_text("\n".join(edit(lines)) + "\n", "utf-8")


def test_a_mix_of_files_gives_a_method_that_loads(sentemb):
    status, output, errors = sentemb(
        "train labels.tsv pairs.tsv --objective classification ranking:scale=10 --method paragram-avg "
        "--steps 60 --word-learning-rate 0.02 --out mine"
    )
    assert status == 0
    assert "Step 60 of 60" in errors
    method = se.load("mine")
    assert [task.settings for task in method.card.tasks] == [{}, {"scale": 10}]
    assert f"{method.card.tasks[0].after:.2f}% trained" in output
    assert method.similarity(["dog"], toy_data.THINGS).argmax() == 0
    held_out = read_dataset(Path("pairs.tsv"), "pairs", None, Choices(), print)
    assert method.trained_on.holds([" ".join(example.sentences[0]) for example in held_out.train]).all()
    assert not method.trained_on.holds([" ".join(example.sentences[0]) for example in held_out.test]).all()
    assert sorted(path.suffix for path in Path("mine").iterdir()) == [".json", ".safetensors"]


def test_words_that_the_table_cannot_read_are_warned_of_before_training(sentemb):
    change("pairs.tsv", lambda lines: [lines[0], *(f"я люблю чай и мёд {line}" for line in lines[1:])])
    errors = sentemb("train pairs.tsv --objective ranking --method paragram-avg --steps 1 --out mine")[2]
    (warning,) = (line for line in errors.splitlines() if "are unknown to this method" in line)
    assert warning.startswith("pairs.tsv: ")
    assert errors.index(warning) < errors.index("Step 1 of 1")


def test_a_killed_command_resumes(sentemb):
    line = f"{NLI} --steps 150"
    with subprocess.Popen([sys.executable, "-m", "sentemb_core.cli.main", *line.split()]) as process:
        while not Path("out/checkpoint.safetensors").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    status, _, errors = sentemb(line)
    assert status == 0
    assert "resuming" in errors
    assert "Step 15 of" not in errors
    assert se.load("out").card.tasks[0].after > 70


def test_a_run_that_blows_up_saves_no_method(sentemb):
    status, _, errors = sentemb(
        "train nli.tsv --objective nli --encoder linear linear linear linear --learning-rate 1e9 --out out"
    )
    assert status == 1
    assert "became infinite or undefined" in errors
    assert not Path("out/method.json").exists()


def test_weights_that_learnt_nothing_are_not_saved(sentemb):
    status, _, errors = sentemb(f"{NLI} --steps 1 --learning-rate 1e-9")
    assert (status, list(Path("out").iterdir())) == (1, [])
    assert "never beat the untrained model" in errors


def relabel(line, label):
    return line.rsplit("\t", 1)[0] + "\t" + label


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda lines: [line.rsplit("\t", 1)[0] for line in lines], "too few columns, from line 1 on"),
        (lambda lines: [*lines[:6], relabel(lines[6], "maybe"), *lines[7:]], "Line 7 of nli.tsv has the label “maybe”"),
        (lambda lines: [*lines[:8], relabel(lines[8], ""), *lines[9:]], "Line 9 of nli.tsv has no label"),
        (lambda lines: [lines[0], *(relabel(line, "Neutral") for line in lines[1:])], "From line 2 on, every row"),
        (lambda lines: lines[:31], "has 30 different rows"),
        (lambda lines: lines[:4] + lines[1:4] * 50, "has 3 different rows"),
        (lambda lines: [lines[0], *("a dog\t" + line.split("\t", 1)[1] for line in lines[1:])], "only 1 different"),
        (lambda lines: [f"{line}\tx" for line in ["a\tb\tc", *lines[1:]]], "--columns"),
    ],
)
def test_a_faulty_file_is_refused_before_training(sentemb, edit, message):
    change("nli.tsv", edit)
    status, _, errors = sentemb(NLI)
    assert status == 1
    assert message in errors
    assert not Path("out").exists()


def test_labels_that_look_alike_are_one_class(sentemb):
    change("labels.tsv", lambda lines: [*lines[:4], relabel(lines[4], "ｏｄｄ"), *lines[5:]])
    dataset = read_dataset(Path("labels.tsv"), "labelled", None, Choices(), print)
    assert {example.label for example in [*dataset.train, *dataset.dev, *dataset.test]} == {"odd", "even"}


def test_a_misspelt_class_is_named_with_its_line(sentemb):
    change("labels.tsv", lambda lines: [*lines[:4], relabel(lines[4], "evn"), *lines[5:]])
    status, _, errors = sentemb("train labels.tsv --objective classification --pooling attention --out out")
    assert status == 1
    assert "“evn”, first on line 5" in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nli.tsv --objective nli", "--encoder or --pooling"),
        ("nli.tsv pairs.tsv --objective nli --encoder gru", "for each task"),
        ("nli.tsv --objective nli --encoder grew", "Choose from: rnn"),
        ("nli.tsv --objective nli --encoder gru:width=3", "Choose from: cell, size, directions"),
        ("nli.tsv --objective nli --encoder gru:size=0", "size is out of range"),
        ("nli.tsv --objective nli:hidden=-1 --encoder gru", "out of range"),
        ("pairs.tsv --objective ranking:scale=big --encoder gru", "do not work together"),
        ("nli.tsv --objective nli --method minilm", "leave out --objective"),
        ("nli.tsv --objective nli --encoder gru --columns 1 2", "--columns names 2"),
        ("pairs.tsv --objective ranking --encoder linear --pooling average-hash", "“linear” would learn nothing"),
        ("labels.tsv --objective classification --encoder linear --pooling average-hash", "would learn nothing"),
        ("nli.tsv --objective nli --pooling attention:bias=no", "true or false"),
        ("--method sif --data .", "nothing to rebuild"),
        ("--method elmo --data .", "is missing"),
    ],
)
def test_wrong_arguments_name_the_remedy(sentemb, arguments, message):
    status, _, errors = sentemb(f"train {arguments} --out out")
    assert status == 1
    assert message in errors


def test_settings_are_read_as_their_own_types(sentemb):
    parts = "--encoder gru:size=8,directions=backward --pooling attention:bias=False"
    assert (
        sentemb(f"train labels.tsv --objective classification {parts} --steps 30 --learning-rate 0.02 --out out")[0]
        == 0
    )
    recipe = se.load("out").recipe
    assert (recipe.encoders[0].settings["directions"], recipe.pooling.settings) == (["backward"], {"bias": False})


def test_a_pair_listed_both_ways_is_not_both_learnt_and_tested(tmp_path):
    pairs = toy_data.dataset(toy_data.pair).train
    both = pairs + [example._replace(sentences=example.sentences[::-1]) for example in pairs]
    dataset = read_dataset(
        toy_data.write_rows(tmp_path / "p.tsv", ["text1", "text2"], both), "pairs", None, Choices(), print
    )
    assert {frozenset(e.sentences) for e in dataset.train}.isdisjoint(frozenset(e.sentences) for e in dataset.test)


def test_running_text_is_cut_at_blank_lines_and_unreadable_rows_are_reported(tmp_path):
    documents = [f"The dog is {number}.\nThe cat is {number}.\n?!\nThe hen is {number}." for number in range(30)]
    (tmp_path / "story.txt").write_text("\n\n".join(documents), "utf-8")
    notices = []
    dataset = read_dataset(tmp_path / "story.txt", "passages", None, Choices(), notices.append)
    examples = [*dataset.train, *dataset.dev, *dataset.test]
    assert (len(dataset.train), len(examples)) == (24, 30)
    assert all([sentence[1] for sentence in example.sentences] == ["dog", "cat", "hen"] for example in examples)
    assert all(len(np.unique([sentence[3] for sentence in example.sentences])) == 1 for example in examples)
    assert (notices[0].key, notices[0].values["count"]) == ("file.unreadable_rows", 30)
    assert "(lines 3, 8, 13" in str(notices[0])
