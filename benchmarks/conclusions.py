"""Testing the conclusions of the published surveys. Each is decided by a stated comparison of our own measurements."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import sentemb_core as se
from benchmarks import probes
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.presets import PRESETS
from sentemb_core.models.cards import Card
from sentemb_core.training.assets.plans import PLANS
from sentemb_core.training.data.public_data import public_dataset

Scores = dict[str, dict[str, float]]  # by method, then by measure
_BEST = "infersent-bilstm-max"
_MARGIN, _SNLI_MARGIN = 2, 1  # points; SNLI's test set is five times the size of the others
_SHORT, _LONG = 10, 500  # words


class Conclusion(NamedTuple):
    """One claim from the surveys, and what our measurements say about it."""

    claim: str
    holds: bool | None  # None where it is too close to call
    evidence: str


def conclusions(scores: Scores, data: Path) -> Iterator[Conclusion]:
    """Test each claim on the methods' `scores`, and measure whatever else it needs."""
    english = {name: row["en"] for name, row in scores.items() if "en" in row}
    sentiment = {name: row["sst2"] for name, row in scores.items() if "sst2" in row}
    trained = [name for name in english if BY_ID[name].trained and not BY_ID[name].is_distilled]
    beaten = sum(english["tfidf"] > english[name] for name in trained)
    yield Conclusion(
        "Counting words is a strong baseline",
        english["tfidf"] > max(english["mean"], english["bert-mean"]),
        f"STS-B: {_compare(english, 'tfidf', 'mean', 'bert-mean')} "
        f"It beats {beaten} of the {len(trained)} trained encoders.",
    )
    seven = PRESETS["infersent"]
    snli = {name: card(name).tasks[0].after for name in seven}
    for title, measure in (("SNLI", snli), ("STS-B", english), ("SST-2", sentiment)):
        rival = max((name for name in seven if name != _BEST), key=measure.__getitem__)
        yield _beats(f"BiLSTM-max is the best of InferSent's seven, on {title}", measure, _BEST, rival)
    for title, measure in (("STS-B", english), ("SST-2", sentiment)):
        yield _beats(
            f"BiLSTM-max beats Skip-Thought and FastSent, on {title}", measure, _BEST, "skip-thought", "fastsent"
        )
    pair = "paragram-avg", "paragram-lstm"
    yield _beats("Averaging beats the LSTM out of domain (STS-B)", english, *pair)
    yield _beats(
        "Averaging beats the LSTM on entailment (SNLI probe)",
        {n: probes.entailment(se.load(n), data) for n in pair},
        *pair,
    )
    yield _beats("The LSTM beats averaging on sentiment (SST-2)", sentiment, *pair[::-1])
    for title, measure in (("STS-B", english), ("SST-2", sentiment)):
        yield _beats(f"USE's Transformer beats its DAN, on {title}", measure, "use-transformer", "use-dan")
    yield _cost_grows(data)
    yield _last_state_forgets(data)
    yield _quick_thought_is_quick(data)


def card(name: str) -> Card:
    """Return the record of how a bundled model was trained."""
    found = se.load(name, "cpu").card
    assert found
    return found


def _beats(claim: str, measure: dict[str, float], name: str, *others: str) -> Conclusion:
    """Decide whether `name` beats all the `others`. A gap within the margin is too close to call."""
    gap = min(measure[name] - measure[other] for other in others)
    is_clear = abs(gap) >= (_SNLI_MARGIN if "SNLI" in claim else _MARGIN)
    return Conclusion(claim, gap > 0 if is_clear else None, _compare(measure, name, *others))


def _compare(measure: dict[str, float], name: str, *others: str) -> str:
    gaps = " and ".join(f"{measure[name] - measure[other]:+.2f} against `{other}`" for other in others)
    return f"`{name}` is {gaps}.".replace("is -", "is −").replace("and -", "and −")


def _cost_grows(data: Path) -> Conclusion:
    transformer, dan = se.load("use-transformer", "cpu"), se.load("use-dan", "cpu")
    short, long = (
        probes.microseconds_a_word(transformer, data, length) / probes.microseconds_a_word(dan, data, length)
        for length in (_SHORT, _LONG)
    )
    evidence = (
        f"It takes {short:.1f} times the DAN's CPU time on texts of {_SHORT} words, and {long:.1f} times on {_LONG}."
    )
    return Conclusion("The Transformer's extra cost grows with length", long > 1.25 * short > 1.25, evidence)


def _last_state_forgets(data: Path) -> Conclusion:
    found = {name: probes.recall_of_ends(se.load(name), data) for name in ("infersent-lstm", "paragram-rnn", _BEST)}
    listed = "; ".join(f"`{name}` {first:.0f}% and {last:.0f}%" for name, (first, last) in found.items())
    task = f"A text of {probes.SENTENCES_IN_LONG_TEXT} sentences finds its first and its last among {probes.CANDIDATES}"
    holds = all(first < last / 2 for name, (first, last) in found.items() if name != _BEST)
    return Conclusion("An RNN's last state forgets long input", holds, f"{task}: {listed}.")


def _quick_thought_is_quick(data: Path) -> Conclusion:
    rates = []
    for name in ("quick-thought", "skip-thought"):
        run = card(name)
        passages = [example for part in PLANS[name].tasks[0].data for example in public_dataset(data, part).train]
        length = sum(len(example.sentences) for example in passages) / len(passages)
        rates.append(run.steps * run.tasks[0].batch_size * length / run.processor_seconds)
    evidence = (
        f"{rates[0]:,.0f} sentences a CPU second against {rates[1]:,.0f}, in the runs that made the shipped weights."
    )
    return Conclusion("Quick-Thought trains faster than Skip-Thought", rates[0] > rates[1], evidence)
