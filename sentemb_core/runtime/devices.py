"""Chooses the torch device and threads, measures tensors, and helps to move off a GPU that is out of memory."""

import copy
import gc
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from itertools import chain
from typing import Any, TypeVar

import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn

from sentemb_core.errors import user_error

Module = TypeVar("Module", bound=nn.Module)
Footprint = dict[int, int]  # sizes in bytes by memory address, so that shared weights are counted once

CPU = torch.device("cpu")
# MPS, CUDA's libraries and the CPU's allocator raise a plain RuntimeError.
_OUT_OF_MEMORY_PHRASES = ("out of memory", "_ALLOC_FAILED", "can't allocate memory", "not enough memory")
_MPS_LOCK = threading.RLock()  # two threads that use MPS at once can abort the process


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """`auto` takes CUDA, then MPS, then the CPU, unless `SENTEMB_DEVICE` names one. A named device must be present.

    MPS is not safe in threads, so `auto` takes it only in the main thread. The app's pages and jobs never run there.
    """
    name = (os.environ.get("SENTEMB_DEVICE") or name) if name == "auto" else name
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    present = [kind for kind in available if available[kind]]
    if name == "auto":
        is_main_thread = threading.current_thread() is threading.main_thread()
        return torch.device(next(kind for kind in present if kind != "mps" or is_main_thread))
    problem = user_error("device", device=name, present=", ".join(present))
    try:
        device = torch.device(name)
    except (RuntimeError, TypeError) as error:
        raise problem from error
    if device.type not in present or (device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count()):
        raise problem
    return device


def gpu_name(device: torch.device) -> str:
    """Return the name by which its owner knows a GPU, or "" for the CPU."""
    return torch.cuda.get_device_name(device) if device.type == "cuda" else "Apple MPS" if device.type == "mps" else ""


def fast_float(device: torch.device) -> torch.dtype:
    """Return the number type of fast precision. A CPU without instructions for bfloat16 is quickest in float32."""
    if device.type != "cpu":
        return torch.float16
    has = torch.cpu.get_capabilities()
    return torch.bfloat16 if has.get("avx512_bf16") or has.get("amx_bf16") else torch.float32


class _FullFloat32:
    """Keeps cuDNN from rounding float32 to TF32, which it does by default in recurrent networks and convolutions.

    The setting belongs to the whole process, so the caller's own is put back when the last thread has left.
    """

    def __init__(self) -> None:
        self._lock, self._threads_inside, self._before = threading.Lock(), 0, list[str]()

    @contextmanager
    def held(self) -> Iterator[None]:
        kinds: list[Any] = [getattr(torch.backends.cudnn, name) for name in ("rnn", "conv")]
        with self._lock:
            if not self._threads_inside:
                self._before = [kind.fp32_precision for kind in kinds]
                for kind in kinds:
                    kind.fp32_precision = "ieee"
            self._threads_inside += 1
        try:
            yield
        finally:
            with self._lock:
                self._threads_inside -= 1
                if not self._threads_inside:
                    for kind, before in zip(kinds, self._before, strict=True):
                        kind.fp32_precision = before


_FULL_FLOAT32 = _FullFloat32()


def computing_on(device: torch.device) -> AbstractContextManager[object]:
    """A method works within this block. CUDA then keeps all of float32's digits, and MPS has one thread at a time."""
    return _FULL_FLOAT32.held() if device.type == "cuda" else _MPS_LOCK if device.type == "mps" else nullcontext()


def one_cpu_thread() -> AbstractContextManager[object]:
    """Within this block, torch computes on the calling thread alone. Other threads of the process are not affected."""
    torch.get_num_threads()  # torch sets a thread's limit when it first uses it, which would undo ours
    limited: AbstractContextManager[object] = _openmp().limit(limits=1)
    return limited


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")


def widest_float(device: torch.device) -> torch.dtype:
    """Return float64, except on MPS, which has no double precision."""
    return torch.float32 if device.type == "mps" else torch.float64


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, torch.OutOfMemoryError | MemoryError):
        return True
    return isinstance(error, RuntimeError) and any(phrase in str(error) for phrase in _OUT_OF_MEMORY_PHRASES)


def release_gpu_memory(device: torch.device) -> None:
    """Free the memory that a failed attempt left allocated on a GPU."""
    if device.type != "cpu":
        gc.collect()
        getattr(torch, device.type).empty_cache()


def copied_to_cpu(module: Module) -> Module:
    """Copy a module to the CPU. `to` would also move it for its other users, and `deepcopy` needs room on the GPU."""
    moved: dict[int, object] = {id(buffer): buffer.cpu() for buffer in module.buffers()}
    moved |= {id(old): nn.Parameter(old.detach().cpu(), old.requires_grad) for old in module.parameters()}
    return copy.deepcopy(module, moved).cpu()


def footprint(modules: Iterable[nn.Module], tensors: Iterable[Tensor] = ()) -> Footprint:
    """Measure the given tensors and those of the modules."""
    every_tensor = chain(tensors, *(chain(module.parameters(), module.buffers()) for module in modules))
    # oneDNN hides the address of the weights that it has rearranged.
    return {id(tensor) if tensor.is_mkldnn else tensor.data_ptr(): tensor.nbytes for tensor in every_tensor}
