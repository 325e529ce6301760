"""The wheel carries the whole app under one top-level name."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import sentemb_core as se
from tests.support.common import assert_close

ROOT = Path(__file__).parents[2]


def files(root, *names):
    paths = [path for name in names for path in [root / name, *(root / name).rglob("*")] if path.is_file()]
    return {path.relative_to(root) for path in paths if "__pycache__" not in path.parts}


def test_the_wheel_installs_one_name_and_one_command(unpacked_wheel):
    package, metadata = sorted(unpacked_wheel.iterdir())
    assert (package.name, metadata.suffix) == ("sentemb_core", ".dist-info")
    assert "sentemb = sentemb_core.cli.main:main" in (metadata / "entry_points.txt").read_text()


def test_the_app_is_inside_the_package(unpacked_wheel):
    assert files(unpacked_wheel / "sentemb_core/_app", ".") == files(ROOT, "app.py", "pages", "assets", ".streamlit")


def test_the_installed_package_uses_its_own_assets(unpacked_wheel, tmp_path):
    (tmp_path / "lines.txt").write_text("I enjoy tea.")
    script = "from sentemb_core import paths; from sentemb_core.cli.main import main; print(paths.ASSETS); main()"
    command = [sys.executable, "-c", script, "embed", "lines.txt", "--method", "sif", "--out", "v.npy"]
    out = subprocess.check_output(
        command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(unpacked_wheel)}, text=True
    )
    assert Path(out.strip()).is_relative_to(unpacked_wheel.resolve())
    assert_close(np.load(tmp_path / "v.npy"), se.load("sif").encode(["I enjoy tea."]))


def test_the_wheel_tells_type_checkers_to_read_its_annotations(unpacked_wheel):
    assert (unpacked_wheel / "sentemb_core/py.typed").is_file()
