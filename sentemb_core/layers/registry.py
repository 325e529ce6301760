"""The parts that a recipe can name."""

from collections.abc import Callable

from sentemb_core.layers import adjustments, compositions, hashes, poolings, weightings
from sentemb_core.layers.part import Part
from sentemb_core.layers.sequence import TokenVectors


class NoEncoder(Part):
    """Leaves each token's vector as its source gave it."""

    def forward(self, tokens: TokenVectors) -> TokenVectors:
        return tokens


ENCODERS: dict[str, Callable[..., Part]] = {"none": NoEncoder}

POOLINGS: dict[str, Callable[..., poolings.Pooling]] = {
    "mean": poolings.Mean,
    "first": poolings.First,
    "last": poolings.Last,
    "max": poolings.Extremes,
    "min-variance": poolings.MinVariance,
    "power-pool": poolings.PowerPool,
    "log-sum-exp": poolings.LogSumExp,
    "tfidf-mean": weightings.TfIdfMean,
    "sif": weightings.Sif,
    "usif": weightings.Usif,
    "power-means": compositions.PowerMeans,
    "disc": compositions.Disc,
    "average-hash": hashes.AverageHash,
    "difference-hash": hashes.DifferenceHash,
    "perceptual-hash": hashes.PerceptualHash,
    "wavelet-hash": hashes.WaveletHash,
}

ADJUSTMENTS: dict[str, Callable[..., adjustments.Adjustment]] = {
    "remove-components": adjustments.RemoveComponents,
    "z-score": adjustments.ZScore,
    "unit-length": adjustments.UnitLength,
}
