"""The server's side of a fine-tuning. Only the worker loads the model, and the server keeps its weights as bytes."""

from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter

from sentemb_core.models.cards import Gain
from sentemb_core.runtime.access import Access
from sentemb_core.runtime.workers import Packet
from sentemb_core.training.history import History
from sentemb_core.training.live.worker_run import ONE_THREAD, WorkerRun
from sentemb_core.training.tuning.plan import Pace
from sentemb_core.workspace.attachments import Attachment
from sentemb_core.workspace.method_files import NO_NAME, named_file
from sentemb_core.workspace.own_entries import OwnEntry
from sentemb_core.workspace.parts.tuning import TuningRun
from sentemb_core.workspace.training.tuning import original_of, require_model


class LiveTuning(WorkerRun):
    """A fine-tuning that is about to go on. Raises `SentembError` if its model cannot be used or a file is lost."""

    worker = "sentemb_core.training.tuning.worker"

    def __init__(self, run: TuningRun, access: Access) -> None:
        super().__init__()
        self.history, self._position = run.history, (0, 0)
        self.environment = ONE_THREAD if access.shared else {}
        self.closing_seconds = run.pace.closing_seconds if run.pace else 0
        self._changes: dict[str, Any] = {}
        original = original_of(run)
        require_model(original, access)
        files = {"rows": run.data_set.rows, "latest": run.latest, "best": run.best}
        parts = {name: file.read() for name, file in files.items() if file}
        if isinstance(original, OwnEntry):
            parts["original"] = named_file(original)
        values = {"original": original.id, "original_name": str(original.text("name")), "prompts": run.prompts}
        settings = {"plan": asdict(run.choice.plan), "history": asdict(run.history), "only_measure": not run.pace}
        self._request = Packet("run", values | settings | {"data_name": run.data_set.name, "name": NO_NAME}, parts)

    @property
    def is_over(self) -> bool:
        return "pace" in self._changes or self._changes.get("ending") not in (None, "stopped")

    @property
    def position(self) -> tuple[int, int]:
        return self._position

    def request(self) -> Packet:
        return self._request

    def record(self, packet: Packet) -> None:
        super().record(packet)
        values, files = packet.values, {name: Attachment.of(content) for name, content in packet.parts.items()}
        if packet.kind == "progress":
            self._position = tuple(values["position"])
        elif packet.kind == "check":
            self.history = TypeAdapter(History).validate_python(values["history"])
            self.checkpoint = packet.parts["latest"]
            self._changes = {"history": self.history, "latest": files["latest"], "best": files.get("best")}
        elif packet.kind == "end" and "pace" in values:
            self._changes = {"pace": Pace(**values["pace"])}
        elif packet.kind == "end":
            gains = tuple(Gain(**gain) for gain in values["gains"])
            outcome = {"ending": values["ending"], "gains": gains, "result": files.get("method")}
            no_weights = {} if values["ending"] == "stopped" else {"latest": None, "best": None}
            self._changes = self._changes | outcome | no_weights

    def applied_to(self, run: TuningRun) -> TuningRun:
        """The record, with all that the worker has sent since this start."""
        return replace(run, **self._changes)
