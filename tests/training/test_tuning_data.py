"""How data is split for fine-tuning, and which rows each loss counts as negatives. No model is needed."""

from collections import Counter
from itertools import combinations, islice
from random import Random

import pytest
import torch

from sentemb_core.errors import SentembError
from sentemb_core.evaluation.task import bare_text
from sentemb_core.files.tables.samples import SAMPLE_NAMES, sample
from sentemb_core.files.tables.stored_rows import read_rows, write_rows
from sentemb_core.training.tuning.losses import loss_for
from sentemb_core.training.tuning.plan import Pace, TuningPlan
from sentemb_core.training.tuning.splits import split
from tests.support.tuning_data import collection, lines_of, read

KINDS = ["labels", "rated", "yes-no", "labelled-pairs", "pairs", "triplets"]


def parts(splits):
    return splits.train, splits.dev.collection, splits.test.collection


def shared_texts(splits):
    texts = [set(map(bare_text, part.sentences)) for part in parts(splits)]
    return {text for a, b in combinations(texts, 2) for text in a & b}


def by_lookup(vectors):
    return lambda texts, _: torch.tensor([vectors[text] for text in texts], dtype=torch.float32)


@pytest.mark.parametrize("kind", KINDS)
def test_no_text_is_in_two_splits_even_in_another_spelling(kind):
    heading, *rows = lines_of(kind)
    shouted = [first.upper() + "!\t" + rest for first, _, rest in (row.partition("\t") for row in rows)]
    splits = split(read([heading, *rows, *shouted]))
    assert shared_texts(splits) == set()
    assert sum(splits.sizes.values()) == 400
    assert 80 <= splits.sizes["test"] <= 90
    assert [note.key for note in splits.notes] == (["tuning.true_pairs"] if kind == "pairs" else [])


@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_every_sample_can_be_split(name):
    splits = split(sample(name))
    assert splits.test.distinct_rows >= 20
    assert splits.sizes["train"] > splits.sizes["test"]
    assert shared_texts(splits) == set() or "tuning.shared_answers" in [note.key for note in splits.notes]


def test_the_order_of_the_rows_does_not_change_the_split():
    heading, *rows = lines_of("triplets")
    first, second = (split(read([heading, *order])).test.collection for order in (rows, rows[::-1]))
    assert set(first.sentences) == set(second.sentences)


def test_pairs_that_are_all_linked_lose_the_rows_that_cross_a_split():
    random = Random(0)
    rows = [f"text {n}\ttext {n + 1}\t{random.random() * 5:.2f}" for n in range(400)]
    splits = split(read(["sentence1\tsentence2\tscore", *rows]))
    (note,) = splits.notes
    assert shared_texts(splits) == set()
    assert note.values["count"] == 400 - sum(splits.sizes.values()) > 0


def test_queries_of_few_answers_are_held_out_alone_and_that_is_said():
    splits = split(read(["question\tanswer", *(f"question {n}\tanswer {n % 12}" for n in range(120))], "retrieval"))
    assert shared_texts(splits) == {f"answer{n}" for n in range(12)}
    assert [note.key for note in splits.notes] == ["tuning.shared_answers"]


def test_a_held_out_answer_is_no_negative_in_training():
    rows = (f"question {n}\tanswer {n}\tanswer {(n + 1) % 200}" for n in range(200))
    splits = split(read(["anchor\tpositive\tnegative", *rows]))
    assert shared_texts(splits) == set()
    assert 50 < len(splits.train.search.negatives) < splits.sizes["train"]


def test_each_label_is_held_out_in_proportion_and_a_rare_one_is_only_trained_on():
    splits = split(read([*lines_of("labels"), *(f"an owl {n}\towl" for n in range(5)), "no label\t"]))
    assert set(Counter(splits.test.collection.labels).values()) == {10}
    assert splits.train.labels.count("owl") == 5
    assert [str(note) for note in splits.notes] == ["1 row has no label, and was left out."]


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        ([f"only sentence number {n}" for n in range(100)], "only sentences"),
        (lines_of("labels", 59), "has 59 different rows"),
        (lines_of("labels", 10) + lines_of("labels", 10)[1:] * 20, "has 10 different rows"),
        (["text\tlabel", *(f"text {n}\tlabel {n // 2}" for n in range(100))], "at least two labels"),
        (["sentence1\tsentence2\tscore", *(f"one\ttext {n}\t{n / 25}" for n in range(100))], "share so many texts"),
        (["sentence1\tsentence2\tscore", *(f"a {n}\tb {n}\t2.5" for n in range(100))], "cannot be scored"),
    ],
)
def test_data_that_will_not_do_is_refused_with_the_cause(lines, problem):
    with pytest.raises(SentembError, match=problem):
        split(read(lines, "labels" if lines[0] == "text\tlabel" else None))


def test_triplets_keep_their_negatives_also_when_they_are_stored():
    rows = ["q one\tright one\twrong one", "q two\tright two\twrong one", "q one\tright one\tright two"]
    found = read(["anchor\tpositive\tnegative", *rows])
    stored = write_rows(found)
    for search in (found.search, read_rows(stored, "rows").search):
        named = [(search.queries[query], search.documents[wrong]) for query, wrong in search.negatives]
        assert named == [("q one", "wrong one"), ("q two", "wrong one"), ("q one", "right two")]
    with pytest.raises(SentembError, match="damaged"):
        read_rows(stored.replace(b'"negatives":[[0,', b'"negatives":[[7,'), "rows")


def test_no_right_answer_of_a_query_is_its_negative():
    """Each query is as near to its other answer, and to its answer's other spelling, as to its own."""
    rows = ["a\tx", "b\tx", "c\tX!", "d\ty", "d\tz"]
    loss = loss_for(read(["question\tanswer", *rows], "retrieval"))
    vectors = dict.fromkeys(["a", "b", "c", "x", "X!"], (1, 0)) | dict.fromkeys("dyz", (0, 1))
    assert loss(by_lookup(vectors), list(range(5))) < 1e-6
    assert loss(by_lookup(vectors | {"y": (1, 0)}), list(range(5))) > 0.4


def test_a_triplets_negative_is_in_its_batch():
    loss = loss_for(read(["anchor\tpositive\tnegative", "q one\tright\twrong", "q two\tother\tlast"]))
    vectors = {"q one": (1, 0), "right": (1, 0)}
    assert loss(by_lookup(vectors | {"wrong": (0, 1)}), [0]) < 1e-6
    assert loss(by_lookup(vectors | {"wrong": (1, 0)}), [0]) == pytest.approx(0.693, abs=1e-3)


def test_rows_of_one_label_are_never_negatives_and_have_partners_in_their_batch():
    rows = collection("labels")
    loss, axes = loss_for(rows), dict(zip(sorted(set(rows.labels)), torch.eye(4).tolist(), strict=True))
    perfect = by_lookup({text: axes[label] for text, label in zip(rows.texts, rows.labels, strict=True)})
    for batch in islice(loss.batches(4, 0), 60):
        assert min(Counter(rows.labels[row] for row in batch).values()) >= 2
        assert loss(perfect, batch) < 1e-6
    assert loss(perfect, list(range(32))) < 1e-6
    assert loss(by_lookup(dict.fromkeys(rows.texts, (1, 0))), list(range(32))) > 3


def test_the_estimate_counts_steps_checks_and_the_test():
    pace = Pace(step_seconds=2, dev_seconds=10, test_seconds=60, rows=3200, weight_bytes=0)
    by_steps, by_time = (str(pace.estimate(plan)) for plan in (TuningPlan(), TuningPlan(minutes=5)))
    assert "about 13 min: 10 min for 300 steps (3.0 times" in by_steps
    assert "about 8 min: 5 min for 150 steps" in by_time
    assert "for 30 steps" in str(pace.estimate(TuningPlan(steps=60, minutes=5), share_done=0.5))
