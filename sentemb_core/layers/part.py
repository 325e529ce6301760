"""What encoders, poolings and adjustments have in common: state that can be saved."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn

State = Mapping[str, Tensor | list[str] | int]

SIZES = range(1, 2049)  # of any learned layer
_LARGEST_HALF = 65_504


class Part(nn.Module):
    """A step of the pipeline. Its constructor takes its settings; fitted and trained state are its tensors."""

    def state(self) -> State:
        return {name: _narrowed(tensor) for name, tensor in self.state_dict().items()}

    def restore(self, state: State) -> None:
        """Take back what `state` gave. Raises KeyError, ValueError or RuntimeError if it does not fit."""
        self.load_state_dict(state)

    def round_weights(self) -> None:
        """Round trained weights to what takes half the room or less, so that what is scored is what is saved."""
        for weights in self.parameters():
            weights.data.copy_(weights.data.clamp(-_LARGEST_HALF, _LARGEST_HALF).half())


def _narrowed(tensor: Tensor) -> Tensor:
    """In half precision where that loses nothing."""
    return tensor.half() if tensor.is_floating_point() and bool((tensor.half() == tensor).all()) else tensor


def prefixed(states: Mapping[str, State]) -> State:
    """Several states as one."""
    return {f"{name}.{key}": value for name, state in states.items() for key, value in state.items()}


def within(state: State, name: str) -> State:
    """The inverse of `prefixed`, for one name."""
    return {key.removeprefix(f"{name}."): value for key, value in state.items() if key.startswith(f"{name}.")}


def pack_words(words: list[str]) -> Tensor:
    """As UTF-8 bytes, one a line, which keeps a long list out of the manifest."""
    return torch.from_numpy(np.frombuffer(bytearray("\n".join(words).encode()), np.uint8))


def unpack_words(packed: object) -> list[str]:
    text = torch.as_tensor(packed).cpu().numpy().tobytes().decode()
    return text.split("\n") if text else []


def require(condition: bool, setting: str) -> None:
    """Settings may come from a saved file, so constructors check them."""
    if not condition:
        raise ValueError(f"{setting} is out of range")
