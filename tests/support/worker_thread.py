"""A stand-in for a training worker's process, which takes seconds to start."""

import queue
import threading
from contextlib import suppress

from sentemb_core.runtime.devices import CPU
from sentemb_core.training.live.devices_in_turn import train_on_first_that_fits
from sentemb_core.training.live.worker import Trainer
from sentemb_core.training.tuning.worker import TuningWorker


class WorkerThread:
    """A fine-tuning stops by itself after its check of step `stop_at`, if a test sets that."""

    pid = 0
    stop_at = None

    def __init__(self, module, **_):
        self._module, self._packets, self._is_stopped = module, queue.Queue(), threading.Event()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._thread.join()

    def send(self, packet):
        if packet.kind == "stop":
            return self._is_stopped.set()
        self._thread = threading.Thread(target=self._train, args=(packet,))
        return self._thread.start()

    def poll(self, seconds):
        with suppress(queue.Empty):
            return self._packets.get(timeout=seconds)

    def _train(self, request):
        if self._module == Trainer.__module__:
            Trainer(request, self._packets.put, self._is_stopped.is_set).train([CPU])
        else:
            worker = TuningWorker(request, self._put, self._is_stopped.is_set)
            train_on_first_that_fits([CPU], worker.train_on, self._put)

    def _put(self, packet):
        if packet.kind == "check" and packet.values["history"]["curve"][-1]["step"] == self.stop_at:
            self._is_stopped.set()
        self._packets.put(packet)
