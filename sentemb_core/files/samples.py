"""The small labelled files that ship with the app."""

from functools import cache

from sentemb_core.files.collection import Collection
from sentemb_core.paths import ASSETS


@cache
def sample(name: str) -> Collection:
    rows = [line.split("\t") for line in (ASSETS / "samples" / f"{name}.tsv").read_text("utf-8").splitlines()[1:]]
    columns, lines = list(zip(*rows, strict=True)), tuple(range(2, len(rows) + 2))
    if len(columns) == 2:
        return Collection(name, columns[0], lines, labels=columns[1], model_labelled=True)
    return Collection(name, columns[0], lines, columns[1], scores=tuple(map(float, columns[2])), model_labelled=True)
