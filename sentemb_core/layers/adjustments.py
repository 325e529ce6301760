"""Adjustments to the pooled vector. Each is affine for a given sentence, so the vector stays a sum of token terms."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from sentemb_core.layers.description import ON_OFF, Setting
from sentemb_core.layers.part import EPSILON, MOST_DIMENSIONS, Part, require


class Adjustment(Part):
    """Maps sentence vectors (B, dimension) to (B, width). Build offers every adjustment."""

    is_fitted_on_corpus = True
    is_affine = True  # only a pretrained model's own steps may not be, and its vector is then no sum of token terms
    fewest_to_fit = 3  # one sentence would lose its whole vector, and two would be forced to cosine ±1
    enough_to_fit = 100  # a fit on fewer sentences gets a warning

    def fit(self, vectors: Tensor) -> None:
        """Learn from a corpus's vectors, of which at least `fewest_to_fit` are different."""

    def affine_at(self, vector: Tensor) -> Callable[[Tensor], Tensor]:
        """The affine map that this adjustment applies to `vector` (1, D)."""
        return self


class RemoveComponents(Adjustment):
    """s − Σⱼ λⱼ (s · cⱼ) cⱼ, where cⱼ are the top right singular vectors of the corpus matrix, not centred.

    SIF takes λ = 1; uSIF (`by_variance`) takes λⱼ = σⱼ² / Σ σ². Departure: the components are fitted once and kept,
    where the authors' code refits them on the sentences being scored.
    """

    name = "remove-components"
    formula = (r"s\leftarrow s-\sum_{j\le k}\lambda_j(s\cdot u_j)\,u_j",)
    count = Setting(1, range(1, MOST_DIMENSIONS), offered=(1, 2, 3, 4, 5, 7, 10, 15))
    by_variance = Setting(False, offered=ON_OFF)

    def set_up(self, dimension: int) -> None:
        require(self.count < dimension, "count")
        self.components = nn.Buffer(torch.zeros(self.count, dimension))
        self.strengths = nn.Buffer(torch.zeros(self.count))

    def fit(self, vectors: Tensor) -> None:
        doubles = vectors.cpu().double()
        energies, directions = torch.linalg.eigh(doubles.T @ doubles)  # ascending
        rank = int((energies > 1e-10 * energies[-1]).sum())
        count = max(0, min(len(self.components), rank - 2))  # with one direction left, every cosine would be ±1
        energies, directions = energies.flip(0)[:count], directions.flip(1)[:, :count].T
        self.components.zero_()[:count] = directions.float()
        self.strengths.zero_()[:count] = (energies / energies.sum()).float() if self.by_variance else 1.0

    def forward(self, vectors: Tensor) -> Tensor:
        return vectors - (vectors @ self.components.T * self.strengths) @ self.components


class ZScore(Adjustment):
    """(s − μ) / σ in each dimension, over a corpus, so that blocks of different ranges count alike."""

    name = "z-score"
    formula = (r"s_j\leftarrow (s_j-\mu_j)/\sigma_j",)

    def set_up(self, dimension: int) -> None:
        self.mean = nn.Buffer(torch.zeros(dimension))
        self.scale = nn.Buffer(torch.ones(dimension))

    def fit(self, vectors: Tensor) -> None:
        spread = vectors.std(0)
        self.mean.copy_(vectors.mean(0))
        self.scale.copy_(torch.where(spread > 1e-4 * spread.max(), 1 / spread, 1.0))  # constants stay unscaled

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - self.mean) * self.scale


class Whiten(Adjustment):
    """(s − μ) U_k Λ_k^(−1/2), where UΛUᵀ is the corpus's covariance (Su et al. 2021). Unlike SIF, this centres.

    Departures: directions beyond the covariance's numerical rank give zeros, not noise, and scaling to unit length is
    left to its own step.
    """

    name = "whiten"
    formula = (r"s\leftarrow(s-\mu)\,U_k\Lambda_k^{-1/2}",)
    size = Setting(256, range(2, 4097), offered=(2, 4, 8, 16, 32, 64, 128, 256), build_default=128, symbol="k")

    def set_up(self, dimension: int) -> None:
        self.width = min(dimension, self.size)
        self.fewest_to_fit = self.width + 2  # with one fewer, all the sentences would end up equally far apart
        self.enough_to_fit = max(100, 4 * self.width)
        self.mean = nn.Buffer(torch.zeros(dimension))
        self.matrix = nn.Buffer(torch.eye(dimension, self.width))

    def fit(self, vectors: Tensor) -> None:
        doubles = vectors.cpu().double()
        centred = (doubles - doubles.mean(0)) / (len(doubles) - 1) ** 0.5
        _, spreads, directions = torch.linalg.svd(centred, full_matrices=False)
        directions *= directions.gather(1, directions.abs().argmax(1, keepdim=True)).sign()  # the SVD leaves signs open
        scales = torch.where(spreads > 1e-4 * spreads[0], 1 / spreads, 0.0)
        self.mean.copy_(doubles.mean(0))
        self.matrix.copy_((directions.T * scales)[:, : self.width])

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - self.mean) @ self.matrix


class UnitLength(Adjustment):
    """s / ‖s‖."""

    name = "unit-length"
    formula = (r"s\leftarrow s/\lVert s\rVert",)
    is_fitted_on_corpus = False

    def affine_at(self, vector: Tensor) -> Callable[[Tensor], Tensor]:
        length = vector.norm(dim=-1, keepdim=True).clamp(min=EPSILON)
        return lambda rows: rows / length

    def forward(self, vectors: Tensor) -> Tensor:
        return self.affine_at(vectors)(vectors)
