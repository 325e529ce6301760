"""Fixtures for every test folder."""

import gc
import os
import subprocess
import sys
import uuid
import zipfile
from pathlib import Path
from unittest import mock

import pytest
from streamlit.components.v2.component_manager import BidiComponentManager

pytest_plugins = ["tests.support.hub_fixtures", "tests.support.result_fixtures", "tests.support.stand_in_endpoint"]

if "PYTEST_XDIST_WORKER" in os.environ:  # each worker has one core, and idle threads would spin on the other's
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_finish():
    """Spare the garbage collector from going through torch, transformers and the tests again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_collection_modifyitems(items):
    import torch  # not before the number of threads is set

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    for item in items:
        if (needs := item.get_closest_marker("gpu")) and not any(map(present.get, needs.args or present)):
            item.add_marker(pytest.mark.skip(reason=f"needs a GPU ({' or '.join(needs.args or present)})"))


@pytest.fixture(autouse=True, scope="session")
def data_folder(tmp_path_factory):
    """No test touches the user's own data folder."""
    folder = tmp_path_factory.mktemp("homes")
    os.environ["SENTEMB_HOME"] = str(folder)
    return folder


@pytest.fixture(autouse=True, scope="session")
def no_search_for_components():
    """For each page that a test opens, Streamlit would search all installed packages. Our components are in none."""
    with mock.patch.object(BidiComponentManager, "discover_and_register_components"):
        yield


@pytest.fixture(autouse=True)
def private_server(monkeypatch, data_folder):
    """Each test has access rules and a data folder of its own. Starting the app announces the rules to the process."""
    monkeypatch.setenv("SENTEMB_ACCESS", "{}")
    monkeypatch.setenv("SENTEMB_HOME", str(data_folder / uuid.uuid4().hex))


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which is not part of the project."""
    folder = os.environ.get("SENTEMB_DATA")
    if not folder:
        pytest.skip("set SENTEMB_DATA to the folder that holds stsb_en/ and stsb_zh/")
    return Path(folder)


@pytest.fixture(scope="session")
def unpacked_wheel(tmp_path_factory):
    folder, root = tmp_path_factory.mktemp("wheel"), Path(__file__).parents[1]
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=root, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "unpacked")
    return folder / "unpacked"
