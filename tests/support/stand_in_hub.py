"""A server on loopback that imitates as much of a Hugging Face hub as the client needs."""

import hashlib
import json
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

COMMIT = "0123456789" * 4
_PATH = re.compile(
    r"(?:/api)?(?:/models|(?P<dataset>/datasets))?/(?P<repository>.*?)"
    r"(?:/(?P<action>revision|tree|resolve)/(?P<revision>[^/]+)/?(?P<name>.*))?"
)


class StandInHub(ThreadingHTTPServer):
    """Serves the folders in `models` and `datasets`. Like many mirrors, it answers a missing file with a bare 404.

    Those folders are the commit `COMMIT`. `revisions[name][commit] = folder` adds another, of 40 hexadecimal digits.
    `branches[name][branch] = commit` gives it a name, which may be "main".
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models = {}
        self.datasets = {}
        self.revisions = defaultdict(dict)
        self.branches = defaultdict(dict)
        self.requests = []
        self.withheld = set()  # files that are listed, but refused
        self.lists_sizes = True
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


def _tree_entry(folder, path):
    oid = hashlib.sha1(path.read_bytes()).hexdigest()
    return {"type": "file", "path": path.relative_to(folder).as_posix(), "size": path.stat().st_size, "oid": oid}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.split("?")[0]
        self.server.requests.append(path)
        found = _PATH.fullmatch(path)
        folders = self.server.datasets if found["dataset"] else self.server.models
        repository, revision, name = (unquote(found[part] or "") for part in ("repository", "revision", "name"))
        commit, folder = self._revision(repository, revision, folders.get(repository))
        if folder is None:
            is_known = repository in folders or repository in self.server.revisions
            self._answer(404, headers={"X-Error-Code": "RevisionNotFound" if is_known else "RepoNotFound"})
        elif not name:
            paths = [p for p in sorted(folder.rglob("*")) if p.is_file()]
            sizes = [{"size": p.stat().st_size} if self.server.lists_sizes else {} for p in paths]
            files = [{"rfilename": p.relative_to(folder).as_posix(), **s} for p, s in zip(paths, sizes, strict=True)]
            listing = {"id": repository, "sha": commit, "siblings": files}
            is_tree = found["action"] == "tree"
            self._answer(200, json.dumps([_tree_entry(folder, p) for p in paths] if is_tree else listing).encode())
        elif name in self.server.withheld or not (folder / name).is_file():
            self._answer(404)
        else:
            content = (folder / name).read_bytes()
            self._answer(200, content, {"X-Repo-Commit": commit, "ETag": f'"{hashlib.sha256(content).hexdigest()}"'})

    def _revision(self, repository, revision, newest):
        """Return the commit that a revision names, and its folder or None."""
        default = COMMIT if revision in ("", "main") else revision
        commit = self.server.branches.get(repository, {}).get(revision or "main", default)
        return commit, ({COMMIT: newest} | self.server.revisions.get(repository, {})).get(commit)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass

    def _answer(self, status, content=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)
