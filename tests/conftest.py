"""Fixtures for every test folder."""

import os
from pathlib import Path

import pytest

if "PYTEST_XDIST_WORKER" in os.environ:  # each worker has one core, and idle threads would spin on the other's
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def private_server(monkeypatch):
    """Starting the app announces its access rules to the whole process, which would outlast the test."""
    monkeypatch.setenv("SENTEMB_ACCESS", "{}")


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, which is not part of the project."""
    folder = os.environ.get("SENTEMB_DATA")
    if not folder:
        pytest.skip("set SENTEMB_DATA to the folder that holds stsb_en/ and stsb_zh/")
    return Path(folder)
