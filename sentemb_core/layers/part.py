"""What encoders, poolings and adjustments have in common: state that can be saved."""

from collections.abc import Mapping

from torch import Tensor, nn

State = Mapping[str, Tensor | list[str] | int]


class Part(nn.Module):
    """A step of the pipeline. Its constructor takes its settings; fitted and trained state are its tensors."""

    def state(self) -> State:
        return dict(self.state_dict())

    def restore(self, state: State) -> None:
        """Take back what `state` gave. Raises KeyError, ValueError or RuntimeError if it does not fit."""
        self.load_state_dict(state)


def require(condition: bool, setting: str) -> None:
    """Settings may come from a saved file, so constructors check them."""
    if not condition:
        raise ValueError(f"{setting} is out of range")
