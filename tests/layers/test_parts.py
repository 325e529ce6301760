"""What every part promises, and that a new pooling needs only one source file and its texts."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import sentemb_core as se
from benchmarks.tables import DOCS
from sentemb_core.catalogue.assembling import assemble
from sentemb_core.catalogue.design import Design, with_defaults
from sentemb_core.catalogue.design_checks import checked_design
from sentemb_core.catalogue.formulas import stacked, step_formula
from sentemb_core.cli.main import main
from sentemb_core.layers import poolings, registry
from sentemb_core.layers.description import Interval, ListOf
from sentemb_core.messages import LANGUAGES, catalogue
from sentemb_core.models.recipe import Recipe, step
from sentemb_core.runtime.devices import CPU
from tests.support import toy_data
from tests.support.common import LONG, SENTENCES, assert_close
from tests.support.scripts import FIVE, show
from tools.parts_tables import tables

PARTS = [*registry.encoders(), *registry.poolings(), *registry.adjustments()]


def method_with(name, **settings):
    """An untrained method in which every step but this part is the plainest one."""
    part = step(name, **settings)
    if name in registry.encoders():
        recipe = Recipe(encoders=(part,), pooling=step("mean"))
    elif name in registry.adjustments():
        recipe = Recipe(pooling=step("mean"), adjustments=(part,))
    else:  # the word matrices have 256 dimensions, which is the square that a matrix product needs
        recipe = Recipe(encoders=(step("word-matrices"),) if name == "matrix-product" else (), pooling=part)
    torch.manual_seed(0)
    return assemble(name, recipe, CPU)


def check_description(name):
    kind = registry.describe(name)
    assert step_formula(step(name)) != stacked()
    offered = {key: setting for key, setting in kind.settings.items() if setting.offered}
    for language in LANGUAGES:
        assert {f"part.{name}", *(f"setting.{key}" for key in offered)} <= catalogue(language).keys()
        assert name not in registry.adjustments() or f"build.adjustment.{name}" in catalogue(language)
    assert all(setting.accepts(setting.default) for setting in kind.settings.values())
    for setting in offered.values():
        assert all(setting.accepts([value] if setting.is_list else value) for value in setting.offered)
        assert set(setting.start if setting.is_list else [setting.start]) <= set(setting.offered)


def check_behaviour(name, folder):
    method = method_with(name)
    alone = np.concatenate([method.encode([sentence]) for sentence in SENTENCES])
    assert np.isfinite(alone).all()
    assert alone.any(1).all()
    together = method.encode(["", *SENTENCES[::-1], LONG * 3])
    assert_close(together[1:-1], alone[::-1])
    assert not together[0].any()
    assert_close(method.encode(SENTENCES * 10)[: len(SENTENCES)], alone)  # large batches may take another path
    found = method.explain(SENTENCES[0])
    assert found.weights.shape == (len(found.tokens),)
    assert np.isfinite(found.weights).all()
    for language in LANGUAGES:
        assert all(view.title.render(language) for view in found.views.values())
    pair = method.explain_pair(SENTENCES[0], SENTENCES[5])
    assert pair.score == pytest.approx(method.similarity(SENTENCES[:1], SENTENCES[5:6])[0, 0], abs=1e-5)
    if pair.exact:
        assert pair.matrix.sum() + pair.remainder == pytest.approx(pair.score, abs=1e-4)
    method.save(folder)
    assert_close(se.load(folder, "cpu").encode(SENTENCES), alone)


@pytest.mark.parametrize("name", registry.descriptions())
def test_every_step_has_a_formula_and_texts_and_offers_only_valid_values(name):
    check_description(name)


@pytest.mark.parametrize("name", PARTS)
def test_every_part_ignores_its_batch_explains_itself_and_can_be_saved(name, tmp_path):
    check_behaviour(name, tmp_path)


def just_outside(valid):
    if isinstance(valid, Interval):
        return [valid.low - 1e-6 if valid.includes_low else valid.low, valid.high + 1e-6, float("nan")]
    if isinstance(valid, ListOf):
        return [[], [next(iter(valid.items or [1]))] * (valid.longest + 1), [-1]]
    return [valid[0] - 1, valid[-1] + 1, 1.5] if isinstance(valid, range) else [-1]


@pytest.mark.parametrize("name", PARTS)
def test_a_part_refuses_unknown_settings_and_values_outside_the_declared_range(name):
    with pytest.raises(TypeError, match="unexpected keyword argument 'colour'"):
        method_with(name, colour=1)
    for key, setting in registry.describe(name).settings.items():
        for value in just_outside(setting.valid) if setting.valid else ():
            with pytest.raises(ValueError, match="is out of range"):
                method_with(name, **{key: value})


def test_no_two_steps_share_a_name():
    assert len(registry.descriptions()) == len(PARTS) + len(registry.find_steps("other_steps"))


def test_the_tables_in_the_docs_are_current():
    page = (DOCS / "build.md").read_text("utf-8")
    for section, lines in tables().items():
        expected = "\n".join([f"<!-- generated: {section} -->", "", *lines, "", "<!-- end -->"])
        assert expected in page, "run python -m tools.parts_tables"


def test_the_catalogue_and_its_designs_need_no_torch():
    script = (
        "import sys, sentemb_core as se; from sentemb_core.catalogue.design import Design, design_of; "
        "Design(), [design_of(entry) for entry in se.methods()]; print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


NEW_POOLING = r'''
from sentemb_core.layers.description import Interval, Setting
from sentemb_core.layers.poolings.base import Pooling, shares, weighted_sum


class OnlyInTests(Pooling):
    """A mean in which later words weigh less."""

    name = "test-only"
    formula = (r"s\propto\sum_i x_i/i^q",)
    steepness = Setting(1, Interval(0, 4), offered=(0, 1, 2), build_default=2, symbol="q")

    def forward(self, tokens):
        return weighted_sum(tokens.values, shares(tokens.mask / (tokens.positions + 1) ** self.steepness))
'''


@pytest.fixture
def add_pooling_file(tmp_path, monkeypatch):
    """Gives a function that adds a file to the `poolings` package, and its two texts to each catalogue."""

    def add(source):
        (tmp_path / "new").mkdir()
        (tmp_path / "new/only_in_tests.py").write_text(source, "utf-8")
        monkeypatch.setattr(poolings, "__path__", [*poolings.__path__, str(tmp_path / "new")])
        for language in LANGUAGES:
            monkeypatch.setitem(catalogue(language), "part.test-only", "Test pooling")
            monkeypatch.setitem(catalogue(language), "setting.steepness", "Steepness q")
        registry.find_steps.cache_clear()

    yield add
    sys.modules.pop(f"{poolings.__name__}.only_in_tests", None)
    registry.find_steps.cache_clear()


def test_a_new_pooling_is_built_and_keeps_the_contract(add_pooling_file, tmp_path):
    with pytest.raises(se.SentembError, match="has no “test-only”"):
        se.build(pooling="test-only")
    add_pooling_file(NEW_POOLING)
    red, fox = se.load("mean").encode(["red", "fox"])
    assert_close(se.build(pooling="test-only").encode(["red fox"])[0], (2 * red + fox) / 3)
    with pytest.raises(se.SentembError, match="steepness is out of range"):
        se.build(pooling=se.part("test-only", steepness=5))
    with pytest.raises(se.SentembError, match=r"matrix-product, .*test-only, .*maxsim"):
        se.build(pooling="unknown")
    assert step_formula(with_defaults("test-only")) == stacked(r"s\propto\sum_i x_i/i^q", "q=2")
    assert "| `test-only` | Test pooling | `steepness=1`: 0 to 4 (Build starts at `2`) |  |" in tables()["poolings"]
    check_description("test-only")
    check_behaviour("test-only", tmp_path / "saved")


def test_a_new_pooling_is_offered_on_build_and_allowed_in_links(add_pooling_file):
    add_pooling_file(NEW_POOLING)
    design = Design().changed(pooling=with_defaults("test-only"))
    page = show(FIVE, page="build", design=design)
    assert any("Test pooling" in menu.options and menu.options[-1] == "None: MaxSim" for menu in page.selectbox)
    assert [(s.label, s.options, s.value) for s in page.select_slider] == [("Steepness q", ["0", "1", "2"], 2)]
    assert checked_design(design) == design
    with pytest.raises(ValueError, match="steepness is out of range"):
        checked_design(Design(pooling=step("test-only", steepness=3)))


def test_a_new_pooling_can_be_trained_with(add_pooling_file, tmp_path, monkeypatch):
    add_pooling_file(NEW_POOLING)
    monkeypatch.chdir(tmp_path)
    toy_data.write_rows(Path("pairs.tsv"), ["input", "response"], toy_data.dataset(toy_data.pair).train)
    command = "train pairs.tsv --objective ranking --encoder word-updates --pooling test-only:steepness=0.5 --out out"
    assert main([*command.split(), "--steps", "60", "--word-learning-rate", "0.02"]) == 0
    assert se.load("out").recipe.pooling == step("test-only", steepness=0.5)


def test_a_new_pooling_cannot_take_the_name_of_another(add_pooling_file):
    add_pooling_file(NEW_POOLING.replace('"test-only"', '"mean"'))
    with pytest.raises(RuntimeError, match="both named 'mean'"):
        registry.poolings()
