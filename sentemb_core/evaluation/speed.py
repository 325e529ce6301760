"""How fast a method encodes, measured alike for all."""

import threading
import time
from collections.abc import Sequence

from sentemb_core.jobs import Progress
from sentemb_core.messages import Message
from sentemb_core.methods.method import Method

SENTENCES = 200
_FEWEST_RUNS, _LEAST_SECONDS = 3, 0.2
_ONE_AT_A_TIME = threading.Lock()  # two timings at once would slow each other


def sentences_a_second(method: Method, sentences: Sequence[str], progress: Progress) -> float:
    """The best of several runs over the same evenly spaced sentences, so warming up and busy moments do not count."""
    trial = list(sentences[:: max(1, len(sentences) // SENTENCES)][:SENTENCES])
    times: list[float] = []
    with _ONE_AT_A_TIME:
        progress.report(0, 0, Message("evaluate.timing"))
        while len(times) < _FEWEST_RUNS or sum(times[1:]) < _LEAST_SECONDS:
            started = time.perf_counter()
            method.encode(trial)
            times.append(time.perf_counter() - started)
            progress.report(0, 0)
    return len(trial) / min(times)
