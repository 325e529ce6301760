"""A server on loopback that answers as an OpenAI-compatible embeddings endpoint does, or fails as one may."""

import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest


def vectors_of(texts, width=16):
    """The sum of a random vector for each word, so that texts with the same words are near each other."""
    words = [[zlib.crc32(word.encode()) for word in text.lower().split()] for text in texts]
    return np.array(
        [sum(np.random.default_rng(seed).normal(size=width) for seed in each) for each in words], np.float32
    )


def _with_first(row):
    return lambda rows: [rows[0] | row, *rows[1:]]


SPOILERS = {
    "unordered": lambda rows: rows[::-1],
    "too few": lambda rows: rows[:-1],
    "ragged": _with_first({"embedding": [1.0, 2.0]}),
    "not finite": _with_first({"embedding": [float("nan")] * 16}),
    "nulls": _with_first({"embedding": [None] * 16}),
    "one index twice": _with_first({"index": 1}),
    "no vectors": lambda rows: None,
}


class StandInEndpoint(ThreadingHTTPServer):
    """Each request takes the next of `faults`, and after those `fault`: a status, a spoiler's name, "hang" or None."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.id = f"api:tiny@{self.url}"
        self.faults, self.fault, self.key, self.width = [], None, None, 16
        self.batches, self.headers, self.released = [], [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def texts(self):
        return [text for batch in self.batches for text in batch]

    def stop(self):
        self.released.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.batches.append(request["input"])
        server.headers.append({name.lower(): value for name, value in self.headers.items()})
        fault, sent_key = server.faults.pop(0) if server.faults else server.fault, self.headers["Authorization"]
        if fault == "hang":
            server.released.wait(60)
        elif server.key and sent_key != f"Bearer {server.key}":
            self._answer(401, {"error": {"message": f"Incorrect API key provided: {sent_key}"}})
        elif isinstance(fault, int):
            self._answer(fault, {"error": {"message": "Not now"}})
        else:
            vectors = vectors_of(request["input"], server.width).tolist()
            rows = [{"object": "embedding", "index": index, "embedding": row} for index, row in enumerate(vectors)]
            self._answer(200, {"object": "list", "model": request["model"], "data": SPOILERS.get(fault, list)(rows)})

    def log_message(self, *_):
        pass

    def _answer(self, status, body):
        content = json.dumps(body).encode()
        self.send_response(status)
        headers = {"Content-Type": "application/json", "Content-Length": len(content), "Retry-After-Ms": 1}
        for name, value in (headers | {"Location": f"{self.server.url}/elsewhere"}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("SENTEMB_API_KEY", raising=False)
    server = StandInEndpoint()
    yield server
    server.stop()
