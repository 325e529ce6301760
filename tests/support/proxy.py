"""A real nginx on loopback, set up by the very lines that docs/serving.md gives."""

import re
from contextlib import contextmanager
from pathlib import Path

import pytest

from tools import nginx
from tools.local_server import serving

_DOCS = Path(__file__).parents[2] / "docs" / "serving.md"
_KINDS_OF_TEMPORARY_FILE = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def behind_nginx(folder, port, app_port):
    """Pass /explorer/ on `port` to the app."""
    if not (program := nginx.find()):
        pytest.fail("This test needs nginx. Run `make install`.")
    location = re.search(r"^location /explorer/ \{.*?^\}", _DOCS.read_text(), re.DOTALL | re.MULTILINE)[0]
    paths = "".join(f"{kind}_temp_path {folder / kind};" for kind in _KINDS_OF_TEMPORARY_FILE)
    (settings := folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder / 'nginx.pid'}; error_log stderr; events {{}}"
        f"http {{ access_log off; {paths} server {{ listen 127.0.0.1:{port};"
        f"{location.replace(':8501', f':{app_port}')} }} }}"
    )
    with serving([program, "-e", "stderr", "-p", folder, "-c", settings], port, folder / "nginx.log"):
        yield
