"""Measuring how fast a method encodes, in the same way for every method."""

import platform
import threading
import time
from collections.abc import Sequence

import torch

from sentemb_core.messages import Message
from sentemb_core.models.method import Method
from sentemb_core.runtime.jobs import Progress

SENTENCES = 200
_CHARACTERS = 50_000
_RUNS = 3
_LEAST_SECONDS = 0.06  # the shortest run, because some systems count a thread's time in steps of 16 ms
_ONE_AT_A_TIME = threading.Lock()  # two timings at once would slow each other


def trial_sentences(sentences: Sequence[str]) -> list[str]:
    """Choose evenly spaced sentences to time. Fewer are chosen if they are long."""
    spaced = sentences[:: max(1, len(sentences) // SENTENCES)][:SENTENCES]
    return list(spaced[:: 1 + sum(map(len, spaced)) // _CHARACTERS])


def timing_conditions(method: Method) -> str:
    """The computer, the device, the precision and the number of threads. A saved speed holds only under these."""
    return f"{platform.node()} {method.device} {method.precision} {torch.get_num_threads()}"


def sentences_a_second(method: Method, sentences: Sequence[str], progress: Progress) -> float:
    """Return the best speed of several runs over the same sentences, so that warming up does not count.

    On a CPU the clock is this thread's own, which stands still while another visitor or program has the processor.
    """
    trial = trial_sentences(sentences)
    clock = time.thread_time if method.device.type == "cpu" else time.perf_counter
    speeds: list[float] = []
    with _ONE_AT_A_TIME:
        for _ in range(_RUNS):
            progress.report(len(speeds), _RUNS, None if speeds else Message("evaluate.timing"))
            started, count = clock(), 0
            while (seconds := clock() - started) < _LEAST_SECONDS or not count:
                count += method.encode(trial).shape[0]
            speeds.append(count / seconds)
    return max(speeds)
