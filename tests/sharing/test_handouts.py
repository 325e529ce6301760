"""The handout's content, and `sentemb report`. A browser test opens one in Chromium."""

import re
from xml.etree import ElementTree

import pytest

import sentemb_core as se
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.formulas import step_formula
from sentemb_core.cli.main import main
from sentemb_core.errors import user_error
from sentemb_core.layers import registry
from sentemb_core.models.recipe import step
from sentemb_core.runtime.access import Access
from sentemb_core.runtime.disk_cache import DiskCache
from sentemb_core.sharing.handouts.mathml import mathml
from sentemb_core.sharing.handouts.work import FromApp
from tests.support.handouts import handout_text, stored, texts
from tests.support.stand_in_umap import StandInUmap
from tests.support.visitors import visitor_with
from tests.support.workspaces import RESULT_CACHE, SAMPLES, SENTENCES, as_file, plain


def made(methods, sentences=SENTENCES, **work):
    return handout_text(visitor_with("\n".join(sentences), methods), **work)


def in_app(folder, jobs=None):
    return FromApp(jobs or {}, DiskCache(folder, 10**8).of(""), Access())


def test_every_formula_becomes_mathml_with_no_command_left_over():
    for formula in {
        *(entry.formula for entry in se.methods()),
        *(step_formula(step(name)) for name in registry.descriptions()),
    }:
        text = "".join(ElementTree.fromstring(f"<a>{mathml(formula)}</a>").itertext())
        assert text
        assert not re.search(r"[\\&]", text), formula
    assert "<img" not in mathml(r"\text{<img src=x>}")


@pytest.mark.parametrize("outcome", ["done", "failed", "late"])
def test_a_map_is_called_umap_only_if_it_is(outcome, tmp_path):
    umap = StandInUmap()
    if outcome == "done":
        umap.finish(RESULT_CACHE.results_for(BY_ID["sif"], SENTENCES).pca.coordinates ** 3)
    elif outcome == "failed":
        umap.fail(user_error("umap", reason="ended"))
    page = made(["sif"], umap=umap, app=in_app(tmp_path))
    assert texts(page, "small", "map") == ["UMAP" if outcome == "done" else "PCA"]
    assert ("so PCA is drawn in its place" in page) == (outcome != "done")


def test_awkward_sentences_and_a_failing_method_leave_the_rest(hub, tmp_path):
    sentences = ("dog cat " * 100, "?!", *(f"line {number}" for number in range(60)))
    page = made(["mpnet", "tfidf", "phash", "maxsim", "use-transformer"], sentences, app=in_app(tmp_path))
    assert texts(page, "error") == ["This method is left out, because its model has not been downloaded yet."]
    assert "no words in sentence 2" in texts(page, "warning", "sentences")[0]
    charts = stored(page, "charts")
    assert len(charts) == page.count("data-charts=") > 4 * 2
    assert len(stored(page, "illustrations")) == 4


def test_report_from_sentences_with_a_saved_method(tmp_path):
    (tmp_path / "s.txt").write_text("\n".join(SENTENCES), encoding="utf-8")
    se.build(pooling="max", name="mine").save(tmp_path / "m.zip")
    methods = ["--method", "sif", str(tmp_path / "m.zip")]
    out = tmp_path / "h.html"
    assert (
        main(["report", str(tmp_path / "s.txt"), *methods, "--focus", "4", "--language", "zh", "--out", str(out)]) == 0
    )
    page = out.read_text("utf-8")
    assert (texts(page, "name"), texts(page, "typed")) == (["SIF", "mine"], ["与第 4 句最接近的句子：I enjoy tea."])
    assert f"<b>{se.load('sif').similarity(SENTENCES)[3, 2]:.2f}</b>" in page


def test_report_from_a_workspace_uses_no_model_unasked(tmp_path, capsys):
    out = tmp_path / "h.html"
    assert main(["report", str(SAMPLES / "workspace-format-1.json"), "--out", str(out)]) == 0
    assert texts(out.read_text("utf-8"), "name") == ["TF-IDF", "Fitted", "我的 <b>", "Trained"]
    (tmp_path / "w.json").write_bytes(as_file(plain(methods=[f"hf:{tmp_path}", "sif"])))
    assert main(["report", str(tmp_path / "w.json"), "--out", str(out)]) == 0
    assert texts(out.read_text("utf-8"), "name") == ["SIF"]
    assert "--allow-models" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--focus", "400"], "last sentence is number"),
        (["--method", "siff"], "Did you mean"),
        (["none.txt"], "none.txt"),
    ],
)
def test_a_refused_report_leaves_the_old_file(tmp_path, capsys, arguments, said):
    (out := tmp_path / "h.html").write_text("old")
    assert main(["report", *arguments, "--out", str(out)]) == 1
    assert said in capsys.readouterr().err
    assert out.read_text() == "old"
