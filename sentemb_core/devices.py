"""Choosing the device that tensors live on."""

import torch

from sentemb_core.errors import refuse


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """`auto` takes CUDA, then MPS, then the CPU. A named device must be present."""
    present = ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    if name == "auto":
        return torch.device(present[0])
    problem = refuse("device", device=name, present=", ".join(present))
    try:
        device = torch.device(name)
    except (RuntimeError, TypeError) as error:
        raise problem from error
    if device.type not in present or (device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count()):
        raise problem
    return device


def widest_float(device: torch.device) -> torch.dtype:
    """MPS has no double precision."""
    return torch.float32 if device.type == "mps" else torch.float64
