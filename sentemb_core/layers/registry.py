"""The parts that a recipe can name."""

from collections.abc import Callable

from sentemb_core.layers import (
    adjustments,
    compositions,
    convolutions,
    hashes,
    learned_poolings,
    poolings,
    recurrent,
    self_attention,
    state_poolings,
    weightings,
    word_encoders,
    word_matrices,
)
from sentemb_core.layers.network import Encoder

ENCODERS: dict[str, Callable[..., Encoder]] = {
    "word-updates": word_encoders.WordUpdates,
    "bigrams": word_encoders.Bigrams,
    "linear": word_encoders.Linear,
    "positions": word_encoders.Positions,
    "recurrent": recurrent.Recurrent,
    "identity-rnn": recurrent.IdentityRnn,
    "elmo": recurrent.Elmo,
    "dilated-cnn": convolutions.DilatedCnn,
    "hierarchical-cnn": convolutions.HierarchicalCnn,
    "parallel-cnn": convolutions.ParallelCnn,
    "transformer": self_attention.SelfAttention,
    "word-matrices": word_matrices.WordMatrices,
}

POOLINGS: dict[str, type[poolings.Pooling]] = {
    "mean": poolings.Mean,
    "sum": poolings.Sum,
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
    "last-state": state_poolings.LastState,
    "decay": state_poolings.Decay,
    "layer-max": state_poolings.LayerMax,
    "softmax": learned_poolings.SoftmaxWeights,
    "attention": learned_poolings.Attention,
    "bottleneck": learned_poolings.Bottleneck,
    "dan": learned_poolings.DeepAverage,
    "matrix-product": word_matrices.MatrixProduct,
}

ADJUSTMENTS: dict[str, Callable[..., adjustments.Adjustment]] = {
    "remove-components": adjustments.RemoveComponents,
    "z-score": adjustments.ZScore,
    "whiten": adjustments.Whiten,
    "unit-length": adjustments.UnitLength,
}
