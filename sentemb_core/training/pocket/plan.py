"""The run that makes `pocket-transformer`.

Its settings were chosen on dev data, except that the word-order loss was added after a look at the order probes.
"""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from statistics import mean
from sys import intern

import torch
from torch import Tensor
from torch.nn.functional import normalize

from sentemb_core.catalogue.entries import POCKET
from sentemb_core.evaluation.sts import RatedPairs, read_sts, spearman
from sentemb_core.layers.sources.word_table import WordTable, bundled_table
from sentemb_core.models.method import Method
from sentemb_core.models.pipeline import Pipeline
from sentemb_core.models.recipe import step
from sentemb_core.runtime.devices import CPU
from sentemb_core.text.tokeniser import WHOLE_WORDS
from sentemb_core.training.assets.distil import principal_components
from sentemb_core.training.assets.teacher import Teacher
from sentemb_core.training.data.examples import Dataset, Example, Sentence
from sentemb_core.training.learner import Learner
from sentemb_core.training.loop import Loop
from sentemb_core.training.pocket.distillation import Distillation, Loss
from sentemb_core.training.pocket.glosses import Glossary
from sentemb_core.training.pocket.loop import EvenLengths, PocketLoop, PocketSchedule
from sentemb_core.training.pocket.texts import PublicText, read_public_text
from sentemb_core.training.pocket.variations import made_up_sentences
from sentemb_core.training.pocket.word_order import Reorderings
from sentemb_core.training.run import Run, untrained

SCHEDULE = PocketSchedule(
    steps=9000,
    learning_rate=3e-3,
    word_learning_rate=3e-3,
    weight_decay=0.05,
    word_weight_decay=0.05,
    clip=1,
    checks=20,
    patience=20,
)
LOSS = Loss()
DEPARTURES = ("pocket-size", "pocket-words", "pocket-text", "pocket-glosses", "pocket-questions")

_BATCH_SIZE = 256
_DIMENSIONS = 256
_TEXT_SEED = 0  # apart from the run's seed, so that a run with another seed can reuse the teacher's vectors


@dataclass(frozen=True)
class PocketRun(Run):
    """A run with one task, whose every text has a target from the teacher."""

    targets: dict[Sentence, Tensor] = field(kw_only=True)
    questions: Sequence[tuple[Sentence, Sentence]] = field(kw_only=True)
    english: Sequence[Sentence] = field(kw_only=True)  # the real sentences
    rated: dict[str, dict[str, RatedPairs]] = field(kw_only=True)  # STS-B by split and language

    def start(self, device: torch.device) -> tuple[Method, Loop]:
        method, (task,) = untrained(self.name, self.recipe, self.schedule.seed, device), self.tasks
        assert isinstance(method, Pipeline)
        assert isinstance(method.source, WordTable)
        assert isinstance(self.schedule, PocketSchedule)
        sentences, chance = list(self.targets), random.Random(self.schedule.seed)
        loss = Loss(**task.objective.settings)
        glossary = Glossary(method.source.on_cpu(), (form for sentence in sentences for form in sentence))
        as_read = [glossary.sometimes_gloss(sentence, loss.gloss_share, chance) for sentence in sentences]
        method.network.encoders[0].choose_vocabulary(as_read)
        learner = Learner(method.source, method.network, self.schedule.dropout)
        objective = Distillation(learner, self.targets, self.questions, glossary, Reorderings(self.english), loss)

        def score(split: str) -> float:
            return mean(spearman(method, pairs) for pairs in self.rated[split].values())

        return method, PocketLoop(learner, task, objective, self.schedule, score)


def pocket_run(data: Path, teacher: Teacher) -> PocketRun:
    """Read the public text, vary it, and ask the teacher for the vector of each text."""
    text = read_public_text(data, _TEXT_SEED)
    texts = _texts_by_name(text, teacher)
    tokenised = {name: _tokenised(each) for name, each in texts.items()}
    vectors = torch.cat([teacher.encode(each, name) for name, each in texts.items()])
    components = principal_components(normalize(vectors), _DIMENSIONS)
    sentences = [sentence for each in tokenised.values() for sentence in each]
    targets = dict(zip(sentences, normalize(components / components.std(0) ** LOSS.whitening), strict=True))
    for english, chinese in _tokenised_pairs(text.translations):
        if english in targets and chinese in targets:  # the teacher reads English better than Chinese
            targets[chinese] = normalize(targets[chinese] + targets[english], dim=0)
    datasets = tuple(Dataset(name, [Example((s,)) for s in each], (), ()) for name, each in tokenised.items())
    return PocketRun(
        POCKET.id,
        POCKET.recipe,
        [EvenLengths(step("distillation", **asdict(LOSS)), datasets, batch_size=_BATCH_SIZE)],
        SCHEDULE,
        DEPARTURES,
        targets=targets,
        questions=_tokenised_pairs(text.questions),
        english=tokenised["sentences-en"],
        rated={split: read_sts(data, split) for split in ("dev", "test")},
    )


def _texts_by_name(text: PublicText, teacher: Teacher) -> dict[str, list[str]]:
    texts, spell = {"passages": text.passages}, cache(teacher.spell)
    for language, real in text.sentences.items():
        made_up = made_up_sentences(text, language, bundled_table("tuned", CPU), spell, _TEXT_SEED)
        texts |= {f"sentences-{language}": real, f"variations-{language}": made_up}
    return texts


def _tokenised(texts: Sequence[str]) -> list[Sentence]:
    return [tuple(map(intern, forms)) for forms in WHOLE_WORDS.words_of_each(texts)]


def _tokenised_pairs(pairs: Sequence[tuple[str, str]]) -> list[tuple[Sentence, Sentence]]:
    sides = (_tokenised([pair[side] for pair in pairs]) for side in (0, 1))
    return [(first, second) for first, second in zip(*sides, strict=True) if first and second]
