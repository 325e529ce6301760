"""Latent semantic analysis (Deerwester et al. 1990): with D ≈ PΣQᵀ, a row t is embedded as tQ.

Departure from the surveys, which take the rows of P: tQ gives PΣ, the usual choice.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sentemb_core.errors import user_error
from sentemb_core.layers.similarity import Floats
from sentemb_core.messages import Message

_EXACT_UP_TO = 1500  # a matrix with more rows and more columns than this gets a randomised SVD
_BLOCK = 16  # topics are finished so many at a time, because all at once would take six times the result's memory
_TIE = 1e-4  # singular values are tied if they differ by less than this share of the largest
NEAR_ZERO = 1e-5  # a projection this short, of a unit vector, is rounding noise


def fit_topics(matrix: sparse.csr_matrix, wanted: int) -> tuple[Floats, list[Message]]:
    """Return Q as (V, k), and a note if k is not `wanted`. k never splits tied singular values, which is arbitrary."""
    is_exact = min(matrix.shape) <= _EXACT_UP_TO
    values, topics = _exact_svd(matrix) if is_exact else _truncated_svd(matrix, wanted + 1)
    rank = int((values > _TIE * values[0]).sum())
    if rank <= wanted:
        kept, notes = rank, [Message("note.lsa_capped", wanted=wanted, kept=rank)]
    else:
        following = np.append(values[1:rank], 0.0 if is_exact else values[rank - 1])
        gaps = np.flatnonzero(values[:rank] - following > _TIE * values[0]) + 1  # sizes at which a cut is safe
        if not len(gaps):
            raise user_error("lsa_no_gap")
        kept = int(gaps[gaps <= wanted][-1] if gaps[0] <= wanted else gaps[0])
        notes = [] if kept == wanted else [Message("note.lsa_gap", wanted=wanted, kept=kept)]
    are_rows = is_exact and matrix.shape[0] < matrix.shape[1]  # then these columns are P's, and DᵀP = QΣ gives Q
    transposed, found = matrix.T.astype(np.float64) if are_rows else None, np.empty((matrix.shape[1], kept), np.float32)
    for start in range(0, kept, _BLOCK):
        chosen = topics[:, start : min(start + _BLOCK, kept)]
        if transposed is not None:
            chosen = transposed @ chosen
            chosen /= np.linalg.norm(chosen, axis=0)
        signs = np.sign(chosen[np.abs(chosen).argmax(0), np.arange(chosen.shape[1])])  # the SVD leaves each sign open
        found[:, start : start + _BLOCK] = chosen * signs
    return found, notes


def _exact_svd(matrix: sparse.csr_matrix) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the singular values, descending, and the singular vectors of the matrix's shorter side."""
    precise = matrix.astype(np.float64)
    gram = precise.T @ precise if matrix.shape[1] <= matrix.shape[0] else precise @ precise.T
    eigenvalues, vectors = np.linalg.eigh(gram.toarray())
    return np.sqrt(eigenvalues[::-1].clip(0)), vectors[:, ::-1]


def _truncated_svd(matrix: sparse.csr_matrix, count: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    from sklearn.utils.extmath import randomized_svd

    _, values, topics = randomized_svd(matrix.astype(np.float64), count, n_iter=7, random_state=0)
    return values, topics.T
