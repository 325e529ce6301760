"""How a training worker moves from a full GPU to the CPU, and reports a failure."""

from collections.abc import Callable, Sequence

import torch

from sentemb_core.errors import first_line
from sentemb_core.runtime.devices import is_out_of_memory
from sentemb_core.runtime.workers import Packet


def train_on_first_that_fits(
    devices: Sequence[torch.device], train_on: Callable[[torch.device], None], send: Callable[[Packet], None]
) -> None:
    """Train on the first device that has enough memory. If training raises an error, send a `failure`."""
    for number, device in enumerate(devices):
        if number:
            send(Packet("moved"))
        try:
            return train_on(device)
        except Exception as error:  # whatever went wrong, the page must show it
            if not is_out_of_memory(error):
                return send(Packet("failure", {"cause": "crashed", "reason": first_line(error)}))
    return send(Packet("failure", {"cause": "memory", "reason": ""}))
