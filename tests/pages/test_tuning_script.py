"""Fine-tuning on the Train page, without a browser."""

from streamlit.testing.v1 import AppTest

from pages.state import services
from sentemb_core.files.tables.samples import sample
from sentemb_core.paths import APP_FOLDER
from sentemb_core.workspace.parts.data_sets import TUNING
from sentemb_core.workspace.parts.tuning import TuningChoice
from tests.support.model_layouts import LAYOUTS
from tests.support.scripts import written
from tests.support.tuning_data import collection
from tests.support.visitors import use_data, visitor_with


def show(method, rows):
    page = AppTest.from_file(APP_FOLDER / "pages" / "train.py", default_timeout=600)
    page.session_state.visitor = current = visitor_with("my own text", ["sif"])
    current.workspace.train.tuning.choice = TuningChoice(method)
    use_data(current.workspace, rows, TUNING)
    page.run().radio[0].set_value("pretrained").run()
    assert not page.exception
    return page, current


def press(page, current, label):
    """Click a button, and wait for any run that it starts."""
    next(button for button in page.button if button.label == label).click().run()
    if active := services.trainings().active(current, current.workspace.train.running):
        assert active.job.wait(300)
    assert not page.run().exception


def test_an_estimate_comes_first_and_then_the_scores_and_the_method(tmp_path):
    """This test and the next fine-tune in real worker processes."""
    model = f"hf:{LAYOUTS['dense'](tmp_path / 'tiny')}"
    page, current = show(model, collection("labels", 100))
    assert "Start fine-tuning" not in [button.label for button in page.button]
    press(page, current, "Estimate the time")
    assert "for 30 steps" in written(page, "note")
    press(page, current, "Start fine-tuning")
    assert "You can now use “Tuned 1: tiny”" in written(page, "note")
    assert any("Linear probe" in each.proto.body and "<table" in each.proto.body for each in page.get("html"))
    offered = [button.proto.label for button in page.get("download_button")]
    assert {"Download for sentence-transformers", "Export model"} <= set(offered)
    assert current.workspace.methods == ["sif", model, *current.workspace.own_methods]
    press(page, current, "New run")
    assert "Start fine-tuning" in [button.label for button in page.button]
    assert len(current.workspace.own_methods) == 1


def test_the_pocket_transformer_is_fine_tuned_without_the_hub(hub):
    page, current = show("pocket-transformer", sample("rated-zh"))
    press(page, current, "Estimate the time")
    press(page, current, "Start fine-tuning")
    assert "You can now use “Tuned 1: Pocket transformer”" in written(page, "note")
    assert "Download for sentence-transformers" not in [button.proto.label for button in page.get("download_button")]
    assert not hub.requests


def test_a_model_is_downloaded_only_on_a_click_and_too_few_rows_get_a_reason(hub):
    page, _ = show("minilm", collection("rated", 100))
    assert "must be downloaded" in written(page, "note")
    assert not hub.requests
    assert "was not trained to read Chinese" in written(show("minilm", sample("rated-zh"))[0], "warning")
    page, _ = show("minilm", collection("rated", 30))
    assert "needs at least 60" in written(page, "error")
