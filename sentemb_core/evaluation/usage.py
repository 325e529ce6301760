"""The few lines of Python that use the recommended method for its task. They run as they are, on rows of the data.

Every value is written with `repr`, so users' text stays text.
"""

from collections.abc import Sequence

import numpy as np

from sentemb_core.catalogue.python_code import MethodSource
from sentemb_core.evaluation.leaderboard import Leaderboard
from sentemb_core.evaluation.scoring import COSINE_DECIMALS
from sentemb_core.evaluation.standings import Entrant
from sentemb_core.evaluation.task import EvaluationTask
from sentemb_core.messages import Message

_LONGEST_EXAMPLE = 60  # characters
_LABELLED = ("labelled", "labelled-pairs")

CodeLines = list[str | Message]  # a message becomes a comment


def python_using(board: Leaderboard, entrant: Entrant, language: str = "en") -> str:
    """Return the imports, the example data and the calls, with a blank line between them."""
    task, sources = board.task, entrant.sources
    imports = [line for source in sources for line in source.imports]
    if task.kind == "retrieval":
        calls = _search(sources)
    elif task.kind in ("rated-pairs", "yes-no-pairs"):
        calls = _similarities(sources[0], entrant.result.threshold if board.gives_threshold else None)
    elif (strength := board.answers(entrant).strength) is None:
        calls = _nearest_neighbour(sources[0])
    else:
        write = _classifier if task.kind == "labelled" else _pair_classifier
        libraries, calls = write(sources[0], f"LogisticRegression(C={float(f'{strength:.3g}')!r}, max_iter=1000)")
        imports += [*libraries, "from sklearn.linear_model import LogisticRegression"]
    shown = str if any(source.knows_only_its_texts for source in sources) else _shortened
    examples = [f"{name} = {list(map(shown, texts))!r}" for name, texts in _examples(task).items()]
    notes = [note for source in sources for note in source.notes]
    blocks: list[Sequence[str | Message]] = [
        sorted({*imports, "import sentemb_core as se"}, key=lambda line: (line.startswith("from"), line)),
        [Message("usage.examples"), *examples, *_labels(task)],
        [*notes, *calls],
    ]
    return "\n\n".join(
        "\n".join(line if isinstance(line, str) else f"# {line.render(language)}" for line in block) for block in blocks
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_EXAMPLE else text[:_LONGEST_EXAMPLE] + "…"


def _example_rows(task: EvaluationTask) -> list[int]:
    """Two of the collection's rows. They are of different classes if there are any, as a classifier needs that."""
    return task.rows[[0, int(np.argmax(task.truth != task.truth[0]))]].tolist()


def _examples(task: EvaluationTask) -> dict[str, list[str]]:
    """The texts for each variable that the calls read."""
    if task.kind == "retrieval":
        query, answer, _ = task.search.judgements[0]
        documents = task.search.documents
        return {"queries": [task.search.queries[query]], "documents": [documents[answer], documents[answer - 1]]}
    collection, rows = task.collection, _example_rows(task)
    sides = [[side[row] for row in rows] for side in (collection.texts, collection.partners) if side]
    if task.kind == "labelled":
        return {"texts": sides[0], "new_texts": sides[0][:1]}
    new = {"new_firsts": sides[0][:1], "new_seconds": sides[1][:1]} if task.kind == "labelled-pairs" else {}
    return {"firsts": sides[0], "seconds": sides[1], **new}


def _labels(task: EvaluationTask) -> list[str]:
    labels = task.collection.labels
    return [f"labels = {[labels[row] for row in _example_rows(task)]!r}"] if labels and task.kind in _LABELLED else []


def _ready(source: MethodSource, corpus: str) -> CodeLines:
    if not source.needs_fit:
        return [f"method = {source.call}"]
    if source.is_download:  # it may have been saved fitted, and was then scored as it is
        return [f"method = {source.call}", "if method.needs_fit:", f"    method = method.fit({corpus})"]
    return [Message("usage.fit"), f"method = {source.call}.fit({corpus})"]


def _similarities(source: MethodSource, threshold: float | None) -> CodeLines:
    lines = _ready(source, "firsts + seconds")
    lines.append("scores = [method.similarity([a], [b])[0, 0] for a, b in zip(firsts, seconds)]")
    if threshold is not None:
        lines.append(f"matches = [score >= {round(threshold, COSINE_DECIMALS + 1)!r} for score in scores]")
    return lines


def _nearest_neighbour(source: MethodSource) -> CodeLines:
    nearest = "nearest = method.similarity(new_texts, texts).argmax(axis=1)"
    return [*_ready(source, "texts"), nearest, "predicted = [labels[row] for row in nearest]"]


def _classifier(source: MethodSource, classifier: str) -> tuple[list[str], CodeLines]:
    imports = ["from sklearn.pipeline import make_pipeline", "from sklearn.preprocessing import Normalizer"]
    return imports, [
        f"method = {source.call}",
        f"model = make_pipeline(se.Vectorizer(method), Normalizer(), {classifier})",
        "predicted = model.fit(texts, labels).predict(new_texts)",
    ]


def _pair_classifier(source: MethodSource, classifier: str) -> tuple[list[str], CodeLines]:
    stacking, product = ("scipy.sparse", "u.multiply(v)") if source.is_sparse else ("numpy", "u * v")
    return [f"from {stacking} import hstack", "from sklearn.preprocessing import normalize"], [
        *_ready(source, "firsts + seconds"),
        "",
        "def features(firsts, seconds):",
        "    u, v = normalize(method.encode(firsts)), normalize(method.encode(seconds))",
        f"    return hstack([abs(u - v), {product}])",
        "",
        f"model = {classifier}.fit(features(firsts, seconds), labels)",
        "predicted = model.predict(features(new_firsts, new_seconds))",
    ]


def _search(sources: Sequence[MethodSource]) -> CodeLines:
    calls = ", ".join(source.call for source in sources)
    return [
        f"method = {calls if len(sources) == 1 else f'se.hybrid({calls})'}",
        "found = method.search(queries, documents, k=10)",
        "results = [[documents[row] for row in rows if row >= 0] for rows in found.rows]",
    ]
