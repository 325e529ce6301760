"""Revisions, mirrors, proxies and refusals, for models and data sets alike. Every server here is on loopback."""

import pytest

from sentemb_core.files.hub import client
from tests.support.stand_in_hub import COMMIT

NAME, OLDER = "some/thing", "ab" * 20


@pytest.fixture
def served(hub, tmp_path):
    """A hub on which `NAME` is both a model and a data set, with an older commit that is tagged v1."""
    for folder, files in {"new": {"a.txt": "new", "b.txt": "b" * 3000}, "old": {"a.txt": "old"}}.items():
        (tmp_path / folder).mkdir()
        for name, content in files.items():
            (tmp_path / folder / name).write_text(content)
    hub.models[NAME] = hub.datasets[NAME] = tmp_path / "new"
    hub.revisions[NAME][OLDER], hub.branches[NAME]["v1"] = tmp_path / "old", OLDER
    return hub


@pytest.mark.parametrize(("revision", "commit"), [(None, COMMIT), (COMMIT, COMMIT), ("v1", OLDER), (OLDER, OLDER)])
def test_a_revision_is_listed_and_downloaded(served, revision, commit):
    assert ("b.txt" in client.list_files(NAME, "model", revision=revision)) == (commit == COMMIT)
    folder = client.download_files(NAME, ["a.txt"], None, revision=revision)
    assert (folder.name, (folder / "a.txt").read_text()) == (commit, "new" if commit == COMMIT else "old")
