"""Fixtures for the tests that run a page without a browser."""

import pytest

from pages.state import services
from tests.support.stand_in_umap import StandInUmap


@pytest.fixture
def umap_job(monkeypatch):
    """Replace the UMAP service. UMAP is still starting unless the test calls `finish` or `fail` on this."""
    stand_in = StandInUmap()
    monkeypatch.setattr(services, "umap", lambda: stand_in)
    return stand_in


@pytest.fixture(autouse=True)
def closed_store():
    """No workspace stays open, and no temporary folder is left, for the next test."""
    yield
    services.close_store()


@pytest.fixture(autouse=True)
def no_jobs_left_over():
    """A later test with the same sentences would join a job that waits for ever on this test's stand-in for UMAP."""
    yield
    for job in list(services.named_jobs().values()):
        job.cancel()
