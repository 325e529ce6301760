"""The parts of the pocket transformer's training, and a very short run of it."""

import random
from dataclasses import replace

import pytest
import torch

import sentemb_core as se
from sentemb_core.catalogue.entries import POCKET
from sentemb_core.evaluation.sts import RatedPairs
from sentemb_core.layers.sources.word_table import WordTable, bundled_table
from sentemb_core.models.recipe import step
from sentemb_core.runtime.devices import CPU
from sentemb_core.text.reference import fitting_sentences
from sentemb_core.text.tokeniser import words
from sentemb_core.text.tokens import is_chinese
from sentemb_core.training.data.corpora import sentence_key
from sentemb_core.training.data.examples import Dataset, Example
from sentemb_core.training.pocket import plan, texts
from sentemb_core.training.pocket.glosses import Glossary
from sentemb_core.training.pocket.loop import EvenLengths
from sentemb_core.training.pocket.muon import orthogonalised
from sentemb_core.training.pocket.variations import made_up_sentences, negated
from sentemb_core.training.pocket.word_order import Reorderings
from sentemb_core.training.run import train

SENTENCES = {language: list(fitting_sentences(language))[:120] for language in ("en", "zh")}
TEXT = texts.PublicText(SENTENCES, [], [], [], set())


def test_orthogonalising_evens_out_the_singular_values():
    matrix = torch.randn(96, 32, generator=torch.Generator().manual_seed(0)) * torch.linspace(0.2, 3, 32)
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    found = orthogonalised(matrix)
    assert 0.6 < torch.linalg.svdvals(found).min() < torch.linalg.svdvals(found).max() < 1.3
    assert torch.cosine_similarity(found.flatten(), (left @ right).flatten(), 0) > 0.97


def test_a_gloss_puts_the_place_before_the_action():
    sentence = tuple(words("The cat is sleeping on the table"))
    gloss = Glossary(bundled_table("both", CPU), sentence).gloss(sentence, random.Random(0))
    assert all(map(is_chinese, gloss))
    places = [next(at for at, form in enumerate(gloss) if sign in form) for sign in "猫桌睡"]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("It is open.", "It is not open."), ("It is not open.", "It is open."), ("我有钱", "我没有钱"), ("Go.", "Go.")],
)
def test_negating(text, expected):
    assert negated(text) == expected


def test_variations_are_seeded_and_never_a_held_out_sentence():
    whole = bundled_table("tuned", CPU)
    forms = list(whole.lexicon.rows)[::20]  # finding every word's neighbours would take long
    table = WordTable(forms, whole.vectors[::20], whole.probability[:-1:20], torch.ones(len(forms)), "")

    def made(text):
        return made_up_sentences(text, "zh", table, str, 0)

    first = made(TEXT)
    assert set(first).isdisjoint(SENTENCES["zh"])
    assert made(replace(TEXT, held_out={sentence_key(first[0])}))[:-1] == first[1:]


def test_a_reordering_keeps_the_words_and_swaps_nouns_only_in_the_harmful_order():
    typed = ["The fox chased a hen", "The old cook sings", "A boy is reading", "We met in Rome", "He ran to the shop"]
    reorderings, chance = Reorderings([tuple(words(text)) for text in typed]), random.Random(0)
    made = [reorderings.make(chance) for _ in range(100)]
    assert all(len(set(each)) == 3 and len({tuple(sorted(order)) for order in each}) == 1 for each in made)
    expected = ("the fox chased a hen in rome", "in rome the fox chased a hen", "the hen chased a fox in rome")
    assert expected in {tuple(map(" ".join, each)) for each in made}


def test_a_pass_has_every_example_once_in_groups_of_even_length():
    examples = [Example((("w",) * (1 + number % 8),), str(number)) for number in range(128)]
    batches = EvenLengths(step("distillation"), (Dataset("", examples, (), ()),), batch_size=32).batches("train", "0")
    assert sorted(example for batch in batches for example in batch) == sorted(examples)
    assert max(len({len(example.sentences[0]) for example in batch}) for batch in batches) <= 4


@pytest.fixture(scope="module")
def short_run():
    """Its teacher is `static-distilled`, and its dev score is the agreement with that teacher."""
    teacher, typed = se.load("static-distilled"), [*SENTENCES["en"], *SENTENCES["zh"]]
    vectors = torch.nn.functional.normalize(torch.tensor(teacher.encode(typed)).repeat(1, 2))
    targets = dict(zip((tuple(words(text)) for text in typed), vectors, strict=True))
    rated = {"en": RatedPairs(typed[:-1], typed[1:], (vectors[:-1] * vectors[1:]).sum(1).tolist())}
    dataset = Dataset("reference", [Example((sentence,)) for sentence in targets], (), ())
    return plan.PocketRun(
        "small",
        replace(POCKET.recipe, encoders=(POCKET.recipe.encoders[0], step("pocket", layers=1, heads=4, hidden=16))),
        [EvenLengths(step("distillation"), (dataset,), batch_size=32)],
        replace(plan.SCHEDULE, steps=24, checks=3, learning_rate=0.02),
        targets=targets,
        questions=[(sentence[:3], sentence) for sentence in list(targets)[:16]],
        english=list(targets)[:120],
        rated={"dev": rated, "test": rated},
    )


def test_a_run_learns_and_a_killed_one_resumes_to_the_same_weights(short_run, tmp_path):
    def kill(step_number, history):
        if step_number == 12:
            raise KeyboardInterrupt

    whole = train(short_run, CPU)
    assert whole.card.tasks[0].after > whole.card.tasks[0].before + 10
    with pytest.raises(KeyboardInterrupt):
        train(short_run, CPU, tmp_path / "checkpoint", kill)
    steps = []
    resumed = train(short_run, CPU, tmp_path / "checkpoint", lambda step_number, _: steps.append(step_number))
    assert steps[0] == 9
    assert (resumed.encode(SENTENCES["en"][:5]) == whole.encode(SENTENCES["en"][:5])).all()


def test_no_scored_sentence_or_question_is_trained_on(data):
    text = texts.read_public_text(data, 0)
    scored = [("stsb_en", "test"), ("stsb_zh", "test"), ("stsb_en", "dev"), ("squad_qa", "dev"), ("cmrc2018_qa", "dev")]
    barred = {sentence_key(each) for place in scored for pair in texts.read_pairs(data, *place) for each in pair}
    paired = [each for pair in (*text.questions, *text.translations) for each in pair]
    assert barred.isdisjoint(map(sentence_key, [*text.sentences["en"], *text.sentences["zh"], *paired]))
