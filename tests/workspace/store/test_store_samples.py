"""The stores that releases have written still open, whole."""

import json
import shutil
from dataclasses import replace

import pytest

from sentemb_core.panels.training.shown import shown_training
from sentemb_core.workspace.data import PAGES
from sentemb_core.workspace.documents import to_document
from sentemb_core.workspace.store.owners import owner_of
from sentemb_core.workspace.versions import DOCUMENT_VERSION
from tests.support.record_store import TOKEN, stopped_tuning
from tests.support.shared_pages import shown_on, work_on_every_page
from tests.support.stores import Tab
from tests.support.workspaces import RESULT_CACHE, SAMPLES, SENTENCES


@pytest.fixture(params=range(1, DOCUMENT_VERSION + 1))
def recorded(request, start, folder):
    shutil.copytree(SAMPLES / f"store-format-{request.param}", folder)
    return start()


def test_the_work_on_every_page_comes_back(recorded):
    tab, expected = Tab(recorded), work_on_every_page().workspace
    assert (tab.name, tab.visitor.losses, tab.problem) == ("Every page", [], None)
    for page in PAGES:
        assert shown_on(replace(tab.workspace, page=page)) == shown_on(replace(expected, page=page))
    assert "A private diary." in tab.texts.values()
    uploads = [each.original.content.read() for each in tab.workspace.data.sets.values()]
    assert uploads == [each.original.content.read() for each in expected.data.sets.values()]


def test_a_visitors_token_finds_their_methods_and_their_run(recorded):
    tab = Tab(recorded, owner_of(TOKEN))
    assert (tab.name, tab.visitor.losses) == ("我的方法", [])
    scores = [RESULT_CACHE.results_for(entry, SENTENCES).matrix[0, 1] for entry in tab.visitor.user_methods.values()]
    assert (len(scores), scores[:3]) == (5, pytest.approx([0.9578, 0.7495, 0.8274], abs=1e-3))
    pictures, _, card = shown_training(tab.workspace)
    assert 0 == pictures.recorded[0].step < pictures.recorded[-1].step == card.steps < 100


@pytest.mark.parametrize("recorded", range(3, DOCUMENT_VERSION + 1), indirect=True)
def test_a_fine_tuning_comes_back(recorded):
    assert list(Tab(recorded, owner_of(TOKEN)).workspace.train.tuning.runs.values()) == [stopped_tuning()]


def test_a_workspace_gains_or_loses_a_field_only_with_a_new_version(start, folder):
    """If this fails, add a step to `workspace/versions.py` and record a sample of the new version."""
    shutil.copytree(SAMPLES / f"store-format-{DOCUMENT_VERSION}", folder)
    store = start()
    for owner in ("", owner_of(TOKEN)):
        tab = Tab(store, owner)
        assert to_document(tab.workspace).content == json.loads(store.open(owner, tab.workspace_id).body)
