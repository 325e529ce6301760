"""The loss by which the pocket transformer learns the teacher's vectors."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize, softplus

from sentemb_core.training.data.examples import Example, Sentence
from sentemb_core.training.learner import Learner
from sentemb_core.training.objectives.base import BatchOutcome, Objective
from sentemb_core.training.pocket.glosses import Glossary
from sentemb_core.training.pocket.word_order import Reorderings

_COMPARED_TEXTS = 4096
_QUESTIONS_A_BATCH = 32
_REORDERINGS_A_BATCH = 12


@dataclass(frozen=True)
class Loss:
    """The settings of the loss. `plan.py` says how they were chosen."""

    whitening: float = 0.3  # the teacher's principal components are divided by their spread to this power
    gloss_share: float = 0.17  # of the English sentences, which are turned into Chinese word by word
    similarity_weight: float = 0.5
    similarity_temperature: float = 0.07
    question_weight: float = 0.15
    question_temperature: float = 0.05
    question_share: float = 0.3  # of the batches
    order_weight: float = 0.04
    order_temperature: float = 0.015
    order_start: float = 0.6  # the share of the run after which word order is taught


class Distillation(Objective):
    """Adds up four losses.

    1. One minus the cosine between a text's vector and its target, which comes from the teacher.
    2. The cross-entropy between how the two vectors rank a sample of all targets. Without it, a text that the model
       is unsure of gets a vague vector, which is similar to too much.
    3. In some batches, a question must pick its answer from those of its neighbours in the same article.
    4. Late in the run, a sentence must stay nearer to a harmless reordering of its words than to a harmful one.
    """

    shape, metric = "labelled", "correlation"

    def __init__(
        self,
        learner: Learner,
        targets: dict[Sentence, Tensor],
        questions: Sequence[tuple[Sentence, Sentence]],
        glossary: Glossary,
        reorderings: Reorderings,
        settings: Loss,
    ) -> None:
        super().__init__(learner, ())
        self._row_of = {sentence: row for row, sentence in enumerate(targets)}
        self._targets = torch.stack(list(targets.values())).to(learner.device)
        self._questions, self._glossary, self._settings = questions, glossary, settings
        self._reorderings = reorderings
        self.share_done: Callable[[], float] = lambda: 0.0  # of the run; the loop sets this

    def forward(self, learner: Learner, batch: Sequence[Example]) -> BatchOutcome:
        settings, chance = self._settings, random.Random(int(torch.randint(2**31, ())))
        sentences = [example.sentences[0] for example in batch]
        as_read = [self._glossary.sometimes_gloss(sentence, settings.gloss_share, chance) for sentence in sentences]
        vectors = normalize(learner.vectors(as_read))
        loss, cosines = self._against_targets(vectors, sentences)
        if chance.random() < settings.question_share:
            loss = loss + self._on_questions(learner, chance)
        if self.share_done() >= settings.order_start:
            loss = loss + self._on_word_order(learner, chance)
        return BatchOutcome(loss, cosines)

    def _against_targets(self, vectors: Tensor, sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        settings, targets = self._settings, self._targets[[self._row_of[sentence] for sentence in sentences]]
        sample = self._targets[torch.randint(len(self._targets), (_COMPARED_TEXTS,))]
        compared = torch.cat([targets, sample]).T / settings.similarity_temperature
        ranking = cross_entropy(vectors @ compared, (targets @ compared).softmax(1))
        cosines = (vectors * targets).sum(1)
        return 1 - cosines.mean() + settings.similarity_weight * ranking, cosines.detach()

    def _on_questions(self, learner: Learner, chance: random.Random) -> Tensor:
        start = chance.randrange(len(self._questions))
        pairs = self._questions[max(0, start - 2 * _QUESTIONS_A_BATCH) : start + 2 * _QUESTIONS_A_BATCH]
        pairs = chance.sample(pairs, min(len(pairs), _QUESTIONS_A_BATCH))
        questions, answers = [question for question, _ in pairs], list(dict.fromkeys(answer for _, answer in pairs))
        vectors = normalize(learner.vectors(questions + answers))
        scores = vectors[: len(pairs)] @ vectors[len(pairs) :].T / self._settings.question_temperature
        right = torch.tensor([answers.index(answer) for _, answer in pairs], device=scores.device)
        return self._settings.question_weight * cross_entropy(scores, right)

    def _on_word_order(self, learner: Learner, chance: random.Random) -> Tensor:
        made = [sentence for _ in range(_REORDERINGS_A_BATCH) for sentence in self._reorderings.make(chance)]
        sentence, same, different = normalize(learner.vectors(made)).unflatten(0, (-1, 3)).unbind(1)
        excess = (sentence * (different - same)).sum(1) / self._settings.order_temperature
        return self._settings.order_weight * softplus(excess).mean()
