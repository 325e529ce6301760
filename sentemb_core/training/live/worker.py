"""The training process. It receives one run, sends back the weights at every check, and ends."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

import torch
from pydantic import TypeAdapter
from safetensors.torch import load, save

from sentemb_core.runtime.devices import CPU, choose_device
from sentemb_core.runtime.workers import Connection, Packet
from sentemb_core.training.checkpoints import flattened, grouped
from sentemb_core.training.history import History
from sentemb_core.training.live.devices_in_turn import train_on_first_that_fits
from sentemb_core.training.live.step_weights import archive_of
from sentemb_core.training.loop import LiveSchedule
from sentemb_core.training.run import Run, prepare, write_card


class Trainer:
    """Trains the run in a packet from `LiveRun.request`, starting at the packet's checkpoint if it has one."""

    def __init__(self, request: Packet, send: Callable[[Packet], None], should_stop: Callable[[], bool]) -> None:
        run = TypeAdapter(Run).validate_python(request.values["run"])
        self._run = replace(run, schedule=LiveSchedule(**asdict(run.schedule)))  # JSON does not record the subclass
        self._latest_check, self._send, self._should_stop = request, send, should_stop

    def train(self, devices: Sequence[torch.device]) -> None:
        """Train on the first device that has enough memory. The last packet sent is an `end` or a `failure`."""
        train_on_first_that_fits(devices, self._train_on, self._send)

    def _train_on(self, device: torch.device) -> None:
        method, loop = prepare(self._run, device)
        before = loop.scores("test")
        if checkpoint := self._latest_check.parts.get("checkpoint"):
            history = TypeAdapter(History).validate_python(self._latest_check.values["history"])
            loop.restore(history, grouped(load(checkpoint)))

        def after_check() -> None:
            # Step 0 becomes the visitor's untrained copy of the method, so it is not rounded.
            archive = archive_of(method, half_precision=loop.history.step > 0)
            parts = {"method": archive, "checkpoint": save(flattened(loop.tensors()))}
            self._latest_check = Packet("check", {"history": asdict(loop.history)}, parts)
            self._send(self._latest_check)

        self._send(Packet("ready", {"stage": "train.running"}))
        ending = loop.run(after_check, lambda *_: self._should_stop())
        write_card(method, self._run, loop, ending, before)
        self._send(Packet("end", parts={"method": archive_of(method)}))


def main(server: Connection) -> None:
    """The first packet holds the run. The only other packet that the server sends is a request to stop."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # vanishing gradients would otherwise slow a CPU several times over
    Trainer(server.receive(), server.send, server.has_packet).train(list(dict.fromkeys([choose_device(), CPU])))
