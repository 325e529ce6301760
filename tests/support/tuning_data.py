"""Small collections that a tiny model can learn in a few steps. One word of each text decides, among random letters."""

import string
from random import Random

from sentemb_core.files.source import InputFile
from sentemb_core.files.tables.command_line import CommandLineTable
from sentemb_core.files.tables.layout import Choices

ANIMALS = ["dog", "cat", "fox", "hen"]
ANSWER_OF = dict(zip(ANIMALS, ["red", "tea", "saw", "hi"], strict=True))


def text(random, word):
    words = [word, *random.choices(string.ascii_lowercase, k=5)]
    return " ".join(random.sample(words, len(words)))


def lines_of(kind, count=200):
    """A table's lines, the first of which holds its headings."""
    random = Random(0)

    def row(number):
        animal, other = ANIMALS[number % 4], random.choice(ANIMALS)
        first, second = text(random, animal), text(random, other)
        return {
            "labels": [first, animal],
            "rated": [first, second, str(4.5 if animal == other else number % 3 / 2)],
            "yes-no": [first, second, str(int(animal == other))],
            "labelled-pairs": [first, second, "entailment" if animal == other else "contradiction"],
            "pairs": [first, text(random, ANSWER_OF[animal])],
            "triplets": [first, text(random, ANSWER_OF[animal]), text(random, ANSWER_OF[ANIMALS[number % 4 - 1]])],
        }[kind]

    headings = {
        "labels": "text label",
        "rated": "sentence1 sentence2 score",
        "yes-no": "sentence1 sentence2 is_duplicate",
        "labelled-pairs": "premise hypothesis label",
        "pairs": "text1 text2",
        "triplets": "anchor positive negative",
    }
    return ["\t".join(cells) for cells in [headings[kind].split(), *map(row, range(count))]]


def read(lines, task=None):
    file = InputFile("rows.tsv", "\n".join(lines).encode())
    return CommandLineTable(file, Choices(task=task), None, lambda _: None).read(to_score=True)


def collection(kind, count=200):
    return read(lines_of(kind, count))
