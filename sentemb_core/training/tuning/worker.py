"""The Train page's fine-tuning process. It only measures the pace, or it sends back the weights at every check."""

import io
import time
from collections.abc import Callable
from dataclasses import asdict

import torch
from pydantic import TypeAdapter
from safetensors.torch import load, save

from sentemb_core.catalogue import loading
from sentemb_core.files.tables.stored_rows import read_rows
from sentemb_core.messages import Message
from sentemb_core.models.method import Method
from sentemb_core.models.storage import method_files, pack, read_archive
from sentemb_core.runtime.devices import CPU, choose_device
from sentemb_core.runtime.jobs import Progress
from sentemb_core.runtime.workers import Connection, Packet
from sentemb_core.training.history import History
from sentemb_core.training.live.devices_in_turn import train_on_first_that_fits
from sentemb_core.training.tuning.plan import TuningPlan
from sentemb_core.training.tuning.results import tuned_method
from sentemb_core.training.tuning.splits import split
from sentemb_core.training.tuning.tuner import TRAINING, Tuner

_SECONDS_BETWEEN_REPORTS = 0.2


class _SentProgress(Progress):
    """Sends the progress to the server, and tells it once training has begun, as a stop then has something to keep."""

    def __init__(self, send: Callable[[Packet], None]) -> None:
        super().__init__()
        self._send, self._sent_at = send, 0.0

    def report(self, done: int, total: int, stage: Message | None = None) -> None:
        if stage is TRAINING:
            self._send(Packet("ready"))
        if stage or time.monotonic() - self._sent_at > _SECONDS_BETWEEN_REPORTS:
            self._send(Packet("progress", {"position": [done, total], "stage": stage and stage.key}))
            self._sent_at = time.monotonic()


class TuningWorker:
    """Carries out the request of a `LiveTuning`, starting at its check if it has one."""

    def __init__(self, request: Packet, send: Callable[[Packet], None], should_stop: Callable[[], bool]) -> None:
        self._request = self._latest_check = request
        self._send, self._should_stop = send, should_stop

    def train_on(self, device: torch.device) -> None:
        asked, progress = self._request.values, _SentProgress(self._send)
        splits = split(read_rows(self._request.parts["rows"], asked["data_name"]))
        tuner = Tuner(self._original(device), splits, TuningPlan(**asked["plan"]))
        if asked["only_measure"]:
            progress.report(0, 0, Message("tuning.measuring"))
            return self._send(Packet("end", {"pace": asdict(tuner.measure_pace())}))
        values, parts = self._latest_check.values, self._latest_check.parts
        history = TypeAdapter(History).validate_python(values["history"])
        tuner.restore(history, {name: load(parts[name]) for name in ("latest", "best") if name in parts})
        if history.best:
            self._send(Packet("ready"))

        def after_check() -> None:
            weights = {name: save(tensors) for name, tensors in tuner.tensors().items()}
            self._latest_check = Packet("check", {"history": asdict(tuner.history)}, weights)
            self._send(self._latest_check)

        ending = tuner.train(progress, self._should_stop, after_check)
        if not tuner.history.best:
            return self._send(Packet("end", {"ending": ending, "gains": []}))
        method = tuned_method(tuner, ending, asked["name"], asked["original_name"], progress)
        assert method.card
        assert method.card.fine_tuning
        outcome = {"ending": ending, "gains": list(map(asdict, method.card.fine_tuning.gains))}
        return self._send(Packet("end", outcome, {"method": pack(method_files(method.to_saved()))}))

    def _original(self, device: torch.device) -> Method:
        asked, parts = self._request.values, self._request.parts
        if "original" in parts:
            name = asked["original_name"]
            method = loading.method_from_saved(read_archive(io.BytesIO(parts["original"]), name), name, device)
        else:
            method = loading.load(asked["original"], device)
        return method.with_prompts(**asked["prompts"])


def main(server: Connection) -> None:
    """The first packet holds the run. The only other packet that the server sends is a request to stop."""
    worker = TuningWorker(server.receive(), server.send, server.has_packet)
    train_on_first_that_fits(list(dict.fromkeys([choose_device(), CPU])), worker.train_on, server.send)
