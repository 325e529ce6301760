"""Splits a collection into rows to train on, rows that choose the best weights (dev), and rows to test them on.

Rows that share a text go to the same split, so that no held-out text is trained on. Texts count as the same if they
differ only in case, width, script, spaces or punctuation. The split depends on the texts alone, and not on any seed.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from scipy.cluster.hierarchy import DisjointSet

from sentemb_core.errors import SentembError, user_error
from sentemb_core.evaluation.bootstrap import FEWEST_FOR_INTERVALS
from sentemb_core.evaluation.task import MOST_CLASSES, EvaluationTask, bare_text, prepare
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.search_data import Judgement, SearchData
from sentemb_core.messages import Message
from sentemb_core.runtime.jobs import Progress
from sentemb_core.training.data.examples import SplitName, stable_order

FEWEST_ROWS = 60
FEWEST_OF_A_LABEL = 8  # a rarer label is only trained on, since Evaluate needs two rows of it in each held-out split
_FEWEST_GROUPS = 50  # with fewer groups of linked rows, a held-out split would cover too little of the data
# For each held-out split: its share of the rows, and the fewest and the most rows that it gets.
_HELD_OUT: dict[SplitName, tuple[float, int, int]] = {"test": (0.2, FEWEST_FOR_INTERVALS, 2000), "dev": (0.1, 10, 1000)}

SplitRows = dict[SplitName, list[int]]


@dataclass(frozen=True, eq=False)
class Splits:
    """The rows to train on, the two held-out tasks, and notes on anything unusual about the split."""

    train: Collection
    dev: EvaluationTask
    test: EvaluationTask
    notes: tuple[Message, ...]

    @property
    def sizes(self) -> dict[str, int]:
        """The number of rows in each split, or for a search the number of queries."""
        train = self.train.search.queries if self.train.search else self.train.texts
        return {"train": len(train), "dev": len(self.dev.rows), "test": len(self.test.rows)}


def split(collection: Collection) -> Splits:
    """Split a collection. Pairs without scores are taken as a search. Raises `SentembError` if it will not do."""
    if collection.open_question:
        raise SentembError(collection.open_question)
    if collection.kind == "sentences":
        raise user_error("tuning.only_sentences", path=collection.name)
    if is_unscored := collection.kind == "pairs":
        collection = Collection.for_search(collection.name, _as_search(collection))
    parts, notes = (_split_search if collection.search else _split_table)(collection)
    if is_unscored:
        notes.insert(0, Message("tuning.true_pairs"))
    try:
        dev, test = (prepare(parts[name], Progress()) for name in ("dev", "test"))
    except SentembError as error:
        raise user_error("tuning.cannot_score", path=collection.name, reason=error.message) from error
    train = parts["train"]
    if test.distinct_rows < FEWEST_FOR_INTERVALS or len(set(train.scores or train.labels or train.partners or ())) < 2:
        raise user_error("tuning.too_alike", path=collection.name)
    return Splits(train, dev, test, tuple(notes))


def _split_table(collection: Collection) -> tuple[dict[SplitName, Collection], list[Message]]:
    """Split labelled texts, or pairs with scores or labels. Every label is held out in the same proportion."""
    labels = collection.labels if collection.scores is None else None
    usable = [row for row in range(len(collection.texts)) if labels is None or labels[row]]
    sides = [side for side in (collection.texts, collection.partners) if side]
    texts = [[bare_text(side[row]) for side in sides] for row in usable]
    # Yes and no are spread like labels, or a rare answer might be missing from a split.
    classes = collection.scores if collection.kind == "yes-no-pairs" else labels
    strata = [str(classes[row]) if classes else "" for row in usable]
    _require_rows(collection, texts)
    if classes and sum(count >= FEWEST_OF_A_LABEL for count in Counter(strata).values()) < 2:
        raise user_error("tuning.rare_labels", path=collection.name, least=FEWEST_OF_A_LABEL)
    rows = _hold_out(_linked_groups(texts) or [first for first, *_ in texts], strata)
    rows, dropped = _without_leaks(rows, texts)
    notes = [Message("tuning.unlabelled", count=count)] if (count := len(collection.texts) - len(usable)) else []
    notes += [Message("tuning.dropped", count=dropped)] if dropped else []
    _require_every_split(collection, rows)
    return {name: _rows_of(collection, [usable[row] for row in rows[name]]) for name in rows}, notes


def _split_search(collection: Collection) -> tuple[dict[SplitName, Collection], list[Message]]:
    """Split the queries, each with its answers. If they share too few answers for that, only the queries are new."""
    search = collection.search
    assert search
    documents = list(map(bare_text, search.documents))
    texts = [[bare_text(query)] for query in search.queries]
    for query, document, _ in search.judgements:
        texts[query].append(documents[document])
    _require_rows(collection, texts)
    groups = _linked_groups(texts)
    owners: dict[str, SplitName]  # the split that each text belongs to
    if groups is None:
        rows = _hold_out([query for query, *_ in texts], [""] * len(texts))
        owners = {texts[query][0]: name for name in rows for query in rows[name]}
    else:
        rows = _hold_out(groups, [""] * len(texts))
        owners = {text: name for name in rows for query in rows[name] for text in texts[query]}
    # A query may still be the answer of another one. That other query is then left out, unless it is held out too.
    held_out = {text for text, name in owners.items() if name != "train"}
    kept = [query for query in rows["train"] if held_out.isdisjoint(texts[query])]
    notes = [Message("tuning.shared_answers")] if groups is None else []
    notes += [Message("tuning.dropped", count=dropped)] if (dropped := len(rows["train"]) - len(kept)) else []
    rows["train"] = kept
    _require_every_split(collection, rows)
    shared = {documents[each.document] for each in search.judgements}.difference(owners)
    others = _other_documents(search, rows, documents, owners, shared)
    parts = {name: _queries_of(search, rows[name], others[name]) for name in rows}
    return {name: Collection.for_search(collection.name, part) for name, part in parts.items()}, notes


def _other_documents(
    search: SearchData, rows: SplitRows, texts: list[str], owners: dict[str, SplitName], shared: set[str]
) -> SplitRows:
    """Choose each split's documents besides its answers: its queries' negatives, and some that answer nothing.

    `owners` says which split each text belongs to, and gains those that are chosen here.
    The `shared` texts are answers that every split has.
    """
    split_of = {query: name for name in rows for query in rows[name]}
    wanted: SplitRows = {name: [row for row, text in enumerate(texts) if text in shared] for name in rows}
    for query, document in search.negatives:
        if query in split_of:
            wanted[split_of[query]].append(document)
    named = {document for _, document in search.negatives}
    unused = [row for row, text in enumerate(texts) if row not in named and text not in owners and text not in shared]
    unused.sort(key=lambda row: stable_order(texts[row]))
    wanted["dev"] += unused[2::3]
    wanted["test"] += [row for place, row in enumerate(unused) if place % 3 < 2]
    chosen: SplitRows = {}
    for name in ("test", "dev", "train"):
        free = [row for row in dict.fromkeys(wanted[name]) if owners.get(texts[row], name) == name]
        chosen[name] = free[: _HELD_OUT[name][2]] if name in _HELD_OUT else free  # all are encoded at every scoring
        owners |= {texts[row]: name for row in chosen[name] if texts[row] not in shared}
    return chosen


def _linked_groups(texts: Sequence[Sequence[str]]) -> list[str] | None:
    """Name each row's group, where rows that share a text are one group. Return None if the groups are too coarse."""
    links = DisjointSet(text for row in texts for text in row)
    for first, *others in texts:
        for other in others:
            links.merge(first, other)
    name_of = cache(lambda root: min(links.subset(root)))
    groups = [name_of(links[row[0]]) for row in texts]
    sizes = Counter(groups)
    return groups if len(sizes) >= _FEWEST_GROUPS and 2 * max(sizes.values()) <= len(groups) else None


def _hold_out(groups: Sequence[str], strata: Sequence[str]) -> SplitRows:
    """Give whole groups to test and then to dev, until each has its share of every stratum. The rest are trained on."""
    members: dict[str, list[int]] = defaultdict(list)
    for row, group in enumerate(groups):
        members[group].append(row)
    sizes = {stratum: size for stratum, size in Counter(strata).most_common(MOST_CLASSES) if size >= FEWEST_OF_A_LABEL}
    total = sum(sizes.values())
    rows: SplitRows = {"train": [], "dev": [], "test": []}
    wanted = {name: min(max(share * total, fewest), most) for name, (share, fewest, most) in _HELD_OUT.items()}
    taken, taken_groups = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for group in sorted(members, key=stable_order):
        stratum, count = strata[members[group][0]], len(members[group])
        for name in wanted if stratum in sizes else ():
            needed = wanted[name] * sizes[stratum] / total
            has_room = taken[name, stratum] < needed or taken_groups[name, stratum] < 2
            has_room |= name == "test" and taken_groups[name, stratum] < FEWEST_FOR_INTERVALS * sizes[stratum] / total
            # One large group would be most of a split, whose score would then rest on it alone.
            if has_room and count <= max(needed / 2, sizes[stratum] / 4 if len(sizes) > 1 else 0):
                taken[name, stratum] += count
                taken_groups[name, stratum] += 1
                rows[name] += members[group]
                break
        else:
            rows["train"] += members[group]
    return {name: sorted(chosen) for name, chosen in rows.items()}


def _without_leaks(rows: SplitRows, texts: Sequence[Sequence[str]]) -> tuple[SplitRows, int]:
    """Drop the dev rows that have a text of the test split, and the training rows that have any held-out text."""
    kept: SplitRows = {}
    held_out: set[str] = set()
    for name in ("test", "dev", "train"):
        kept[name] = [row for row in rows[name] if held_out.isdisjoint(texts[row])]
        held_out.update(text for row in kept[name] for text in texts[row])
    return kept, len(texts) - sum(map(len, kept.values()))


def _require_rows(collection: Collection, texts: Iterable[Sequence[str]]) -> None:
    if (count := len(set(map(frozenset, texts)))) < FEWEST_ROWS:
        raise user_error("tuning.too_few_rows", path=collection.name, count=count, least=FEWEST_ROWS)


def _require_every_split(collection: Collection, rows: SplitRows) -> None:
    if not all(rows.values()):
        raise user_error("tuning.too_alike", path=collection.name)


def _rows_of(collection: Collection, rows: Sequence[int]) -> Collection:
    columns = {name: getattr(collection, name) for name in ("texts", "lines", "partners", "labels", "scores")}
    chosen: dict[str, Any] = {name: column and tuple(column[row] for row in rows) for name, column in columns.items()}
    return replace(collection, **chosen, notes=(), is_rated=collection.kind == "rated-pairs")


def _queries_of(search: SearchData, queries: Sequence[int], other_documents: Iterable[int]) -> SearchData:
    """The search that has only these queries, their answers, and the other documents."""
    query_at = {query: place for place, query in enumerate(queries)}
    judgements = [each for each in search.judgements if each.query in query_at]
    documents = sorted({*(each.document for each in judgements), *other_documents})
    document_at = {document: place for place, document in enumerate(documents)}
    return SearchData(
        tuple(search.queries[query] for query in queries),
        tuple(search.query_ids[query] for query in queries),
        tuple(search.query_lines[query] for query in queries),
        tuple(search.documents[document] for document in documents),
        tuple(search.document_ids[document] for document in documents),
        tuple(Judgement(query_at[query], document_at[document], grade) for query, document, grade in judgements),
        {heading: tuple(values[query] for query in queries) for heading, values in search.columns.items()},
        tuple((query_at[q], document_at[d]) for q, d in search.negatives if q in query_at and d in document_at),
    )


def _as_search(pairs: Collection) -> SearchData:
    """Take each pair's first text as a query, and its second as that query's answer."""
    assert pairs.partners
    lines = dict(zip(reversed(pairs.texts), reversed(pairs.lines), strict=True))
    queries, documents = (
        {text: n for n, text in enumerate(dict.fromkeys(side))} for side in (pairs.texts, pairs.partners)
    )
    judgements = (Judgement(queries[a], documents[b], 1) for a, b in zip(pairs.texts, pairs.partners, strict=True))
    return SearchData(
        tuple(queries),
        tuple(f"q{number + 1}" for number in queries.values()),
        tuple(lines[query] for query in queries),
        tuple(documents),
        tuple(f"d{number + 1}" for number in documents.values()),
        tuple(dict.fromkeys(judgements)),
    )
