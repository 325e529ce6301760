"""What a method does when memory runs out: it retries in smaller batches, and then on the CPU."""

import copy
from collections.abc import Callable
from typing import Self, TypeVar

import torch

from sentemb_core.errors import user_error
from sentemb_core.messages import Message
from sentemb_core.runtime.devices import CPU, Footprint, computing_on, is_out_of_memory, release_gpu_memory

Result = TypeVar("Result")
MethodType = TypeVar("MethodType", bound="MemoryFallback")

_SMALLER_BATCHES, _MOVED_TO_CPU = Message("note.smaller_batches"), Message("note.moved_to_cpu")


class MemoryFallback:
    """The part of `Method` that recovers from out-of-memory errors. Subclasses say how to shrink or move themselves."""

    id: str
    device: torch.device
    notes: list[Message]

    def run_within_memory(self, work: Callable[[Self], Result]) -> Result:
        """Return `work(method)`, retrying if memory runs out. Later calls keep the batch size or device that worked."""
        original = attempt = copy.copy(self)  # another thread may move the method meanwhile
        while True:
            try:
                with computing_on(attempt.device):
                    result = work(attempt)
                break
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
            release_gpu_memory(attempt.device)  # outside the handler, whose traceback holds the tensors
            if smaller := attempt._with_smaller_batches():
                attempt = smaller._set_memory_note(_SMALLER_BATCHES)
            elif attempt.device != CPU:
                attempt = original._on_cpu()._set_memory_note(_MOVED_TO_CPU)
            else:
                raise user_error("out_of_memory", method=self.id)
        if attempt is not original:
            self.__dict__ = dict(vars(attempt))
        return result

    def _with_smaller_batches(self) -> Self | None:
        """Return a copy that uses smaller batches, or None if they cannot get smaller."""
        return None

    def _on_cpu(self) -> Self:
        moved = copy.copy(self)
        moved.device = CPU
        return moved

    def _set_memory_note(self, memory_note: Message) -> Self:
        self.notes = [*self._notes_to_save(), memory_note]
        return self

    def _notes_to_save(self) -> list[Message]:
        """Leave out the notes about this computer's memory, which say nothing about the method itself."""
        return [note for note in self.notes if note.key not in (_SMALLER_BATCHES.key, _MOVED_TO_CPU.key)]

    def footprint(self) -> Footprint:
        """Return the memory that its weights take, for the caches' budgets."""
        return {}


def make_with_cpu_fallback(name: str, device: torch.device, make: Callable[[torch.device], MethodType]) -> MethodType:
    """Return `make(device)`. If a GPU has no room for the method, make it on the CPU and add a note that says so."""
    try:
        with computing_on(device):
            return make(device)
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
    release_gpu_memory(device)
    if device == CPU:
        raise user_error("out_of_memory", method=name)
    return make_with_cpu_fallback(name, CPU, make)._set_memory_note(_MOVED_TO_CPU)
