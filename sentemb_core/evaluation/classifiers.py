"""The classifiers: a cosine threshold, a linear probe and the nearest neighbour. They learn from training rows only."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from sentemb_core.evaluation.metrics import Integers, Numbers, RowValues
from sentemb_core.layers.neighbours import NOBODY, merge, nearest_in_matrix
from sentemb_core.layers.similarity import Floats, Vectors

Similarity = Callable[[Integers, Integers], Floats]  # the cosines of some rows with some other rows

STRENGTH = 10.0  # scikit-learn's C, for rows of unit length on average; docs/evaluate.md says how it was chosen
_MOST_WEIGHTS = 500_000  # words × classes, of which the optimiser keeps some twenty copies
_BLOCK = 2000  # rows on each side of one block of similarities


def best_threshold(cosines: Numbers, truth: RowValues) -> float:
    """Return the threshold with the best F1 when cosines at or above it mean yes. It is midway between two cosines."""
    negated, levels = np.unique(-cosines, return_inverse=True)
    hits, retrieved = np.bincount(levels, truth).cumsum(), np.bincount(levels).cumsum()
    last = int((hits / (retrieved + hits[-1])).argmax())
    return float(-negated[last : last + 2].mean())


def pair_features(left: Vectors, right: Vectors) -> Vectors:
    """Join the two vectors of each pair into the features [|u − v|; u ⊙ v]."""
    if isinstance(left, np.ndarray):
        return np.hstack([abs(left - right), left * right])
    return sparse.hstack([abs(left - right), left.multiply(right)], format="csr")


def linear_probe(
    train: Vectors, truth: Integers, test: Vectors, strength: float = STRENGTH
) -> tuple[Integers, Numbers]:
    """Fit a logistic regression, and return its class for each test row and the probability of that class."""
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    train, test = _scaled(train, test) if isinstance(train, np.ndarray) else _common_words(train, test, truth)
    # The loss is a mean over rows, so its gradients shrink as rows grow, and a fixed tolerance would stop too soon.
    model = LogisticRegression(C=strength, max_iter=1000, tol=min(1e-3, 0.3 / len(truth)))
    with threadpool_limits(1, "blas"):  # NumPy's and SciPy's idle threads take the cores from each other
        model.fit(train, truth)
    probabilities = model.predict_proba(test)
    return model.classes_[probabilities.argmax(1)], probabilities.max(1).astype(float)


def unscaled_strength(features: Vectors) -> float:
    """Return the C with which a logistic regression on these features, as they are, is the same as the probe."""
    return STRENGTH / float(_spread(features)) ** 2 if isinstance(features, np.ndarray) else STRENGTH


def nearest(similarity: Similarity, train: Integers, test: Integers) -> tuple[Integers, Numbers]:
    """Return each test row's nearest training row and their cosine, or `NOBODY` and 0 if it has no neighbour."""
    found = []
    for queries in np.split(test, range(_BLOCK, len(test), _BLOCK)):
        blocks = ((first, similarity(queries, train[first : first + _BLOCK])) for first in range(0, len(train), _BLOCK))
        found.append(merge([nearest_in_matrix(block, 1, first_row=first) for first, block in blocks], 1))
    rows, cosines = (np.concatenate(arrays)[:, 0] for arrays in zip(*found, strict=True))
    return np.where(rows == NOBODY, NOBODY, train[rows]), np.where(rows == NOBODY, 0, cosines.astype(float))


def _scaled(train: Floats, test: Floats) -> tuple[Floats, Floats]:
    """Centre and scale the vectors, so that one strength suits every method, however little its vectors vary."""
    mean, spread = train.mean(0), _spread(train)
    return (train - mean) / spread, (test - mean) / spread


def _spread(vectors: Floats) -> np.float32:
    return np.sqrt(vectors.var(0).sum()).clip(1e-6)


def _common_words(train: sparse.csr_matrix, test: sparse.csr_matrix, truth: Integers) -> tuple[Vectors, Vectors]:
    """Keep only the columns that most training rows use, so that the probe has at most `_MOST_WEIGHTS` weights."""
    counts = train.getnnz(axis=0)
    limit = min(_MOST_WEIGHTS // (int(truth.max()) + 1), np.count_nonzero(counts) or 1)
    columns = np.sort(np.argsort(-counts, kind="stable")[:limit])
    return train[:, columns], test[:, columns]
