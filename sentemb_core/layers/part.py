"""What encoders, poolings and adjustments have in common: state that can be saved."""

from collections.abc import Mapping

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


def require(condition: bool, setting: str) -> None:
    """Settings may come from a saved file, so constructors check them."""
    if not condition:
        raise ValueError(f"{setting} is out of range")
