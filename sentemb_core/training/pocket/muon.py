"""The Muon optimiser (Jordan et al. 2024) for a transformer's matrices, with AdamW for its other weights.

torch has a Muon too. It computes in bfloat16, which is several times slower on a processor without that type.
"""

from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_POLYNOMIAL = (3.4445, -4.775, 2.0315)  # applied a few times, it moves every singular value towards 1
_ROUNDS = 4


class MuonAndAdamW(torch.optim.AdamW):
    """AdamW, but a group with `"muon": True` moves along its momentum with every singular value set to about 1."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"] if group.get("muon") else ():
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                direction = orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM))
                size = 0.2 * max(matrix.shape) ** 0.5  # makes the step about as large as AdamW's at the same rate
                matrix.mul_(1 - group["lr"] * group["weight_decay"]).sub_(direction, alpha=group["lr"] * size)
                matrix.grad = None  # AdamW passes over weights without a gradient
        return super().step(closure)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """AdamW's own version expects a step count in the state of every weight."""
        torch.optim.Optimizer.__setstate__(self, state)


def orthogonalised(matrix: Tensor) -> Tensor:
    """Approximate U Vᵀ, where the matrix is U Σ Vᵀ, by the Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = _POLYNOMIAL
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
