"""Find an nginx for the browser test of a class, or unpack Debian's into the virtual environment."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_UNPACKED = Path(sys.prefix) / "nginx"


def find() -> str | None:
    folders = [os.environ.get("PATH", ""), "/usr/sbin", str(_UNPACKED / "usr" / "sbin")]
    return shutil.which("nginx", path=os.pathsep.join(folders))


def unpack() -> None:
    """The package is not installed, because that would also start a web server on this computer."""
    if os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=False)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["apt-get", "download", "-qq", "nginx"], cwd=folder, check=False)
        for package in Path(folder).glob("*.deb"):
            subprocess.run(["dpkg", "--extract", package, _UNPACKED], check=False)


if __name__ == "__main__":
    if not find() and shutil.which("apt-get"):
        unpack()
    if not (path := find()):
        sys.exit("nginx was not found. Install it, for example with `brew install nginx`.")
    print(f"nginx: {path}")
