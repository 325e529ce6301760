"""The worker process that holds a FAISS index. Beside torch, FAISS can crash a process on macOS and Windows."""

from typing import Any

import faiss
import numpy as np

from sentemb_core.analysis.maps.packets import pack, unpack
from sentemb_core.runtime.workers import Connection

_CLUSTERING_ROUNDS = 8


def main(server: Connection) -> None:
    """Train on the first request's unit vectors. Each later request adds vectors, or searches for them."""
    request = unpack(server.receive())
    width = request["vectors"].shape[1]
    # The cells nearest to a query are scanned with 4 bits for each dimension, and the best rows again with 8.
    index: Any = faiss.index_factory(width, f"IVF{request['cells']},PQ{width}x4fs,Refine(SQ8)")
    cells = faiss.extract_index_ivf(index)
    cells.cp.niter, cells.cp.min_points_per_centroid = _CLUSTERING_ROUNDS, 1
    index.train(request["vectors"])
    answer: dict[str, np.ndarray] = {}
    while True:
        server.send(pack(answer))
        request, answer = unpack(server.receive()), {}
        if "count" in request:
            cells.nprobe, index.k_factor = request["probes"], request["shortlist"] / request["count"]
            answer["rows"] = index.search(request["vectors"], request["count"])[1]
        else:
            index.add(request["vectors"])
