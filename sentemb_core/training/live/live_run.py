"""The server's side of a run that trains a small model, with the weights of its recorded steps."""

import copy
from dataclasses import asdict

from pydantic import TypeAdapter

from sentemb_core.messages import Message
from sentemb_core.models.cards import Card
from sentemb_core.models.method import Method
from sentemb_core.runtime.workers import Packet
from sentemb_core.training.history import History
from sentemb_core.training.live.step_weights import StepWeights, thin_out
from sentemb_core.training.live.worker_run import WorkerRun
from sentemb_core.training.run import Run


class LiveRun(WorkerRun):
    """A run of a small model, and its results so far."""

    worker = "sentemb_core.training.live.worker"

    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run = run
        self.recorded: tuple[StepWeights, ...] = ()
        self.result: Method | None = None  # set at each stop and at the end: the best step on dev, with its card
        self.result_archive = b""

    @property
    def is_over(self) -> bool:
        card = self.result and self.result.card
        return bool(card and (card.steps == self.run.schedule.steps or card.ending != "finished"))

    @property
    def position(self) -> tuple[int, int]:
        return self.history.step, self.run.schedule.steps

    def request(self) -> Packet:
        values = {"run": TypeAdapter(Run).dump_python(self.run), "history": asdict(self.history)}
        return Packet("run", values, {"checkpoint": self.checkpoint})

    def record(self, packet: Packet) -> None:
        super().record(packet)
        if packet.kind == "check":
            history = TypeAdapter(History).validate_python(packet.values["history"])
            weights = StepWeights(history.step, packet.parts["method"])
            self.recorded = thin_out([*self.recorded, weights], history.curve[history.best].step)
            self.history, self.checkpoint = history, packet.parts["checkpoint"]
        elif packet.kind == "end":
            self.take_result(packet.parts["method"])

    def take_result(self, archive: bytes) -> None:
        self.result, self.result_archive = StepWeights(self.history.step, archive).method(), archive
        if self.is_over:
            self.checkpoint = b""

    def methods(self) -> dict[str, Method]:
        """Return the `untrained` and the `trained` method. A run that never beat its start on dev gives neither."""
        if not (self.result and (card := self.result.card) and card.kept_step):
            return {}
        untrained, trained = self.recorded[0].method(), copy.copy(self.result)
        untrained.notes, trained.notes = [Message("note.untrained_twin")], caveats(card)
        return {"untrained": untrained, "trained": trained}


def caveats(card: Card) -> list[Message]:
    """Return the warnings about a trained method. They are saved with it, and shown wherever it is used."""
    (task,), planned, found = card.tasks, card.schedule["steps"], []
    gain = task.after - task.before if task.metric == "accuracy" else task.before - task.after
    if gain <= 0:
        found.append(Message("note.no_test_gain"))
    if card.steps < planned:
        found.append(Message("note.stopped_early", step=card.steps, steps=planned))
    return found


def why_no_method(card: Card) -> Message:
    """Explain why no step of the run beat the untrained weights."""
    if card.ending == "not-finite":
        return Message("train.not_finite_at_once")
    solved = card.tasks[0].metric == "accuracy" and card.curve[0].dev[0] == 100
    return Message("train.already_solved" if solved else "train.no_gain")
