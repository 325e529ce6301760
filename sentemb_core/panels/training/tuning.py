"""A fine-tuning's scores before and after, and its curve on the validation set."""

from sentemb_core.evaluation.metrics import METRICS
from sentemb_core.figures.training import card as figures
from sentemb_core.figures.training.captions import curve_caption
from sentemb_core.files.tables.collection import DataKind
from sentemb_core.messages import Message
from sentemb_core.panels.surface import Surface
from sentemb_core.workspace.parts.tuning import TuningRun
from sentemb_core.workspace.training.tuning import original_of


def draw_gains(surface: Surface, run: TuningRun) -> None:
    """Say whether fine-tuning helped, and show the scores behind that."""
    if run.gains:
        verdict = run.gains[0].verdict
        surface.write(surface.say(f"tuning.verdict.{verdict}"), "note" if verdict == "better" else "warning")
        surface.html(figures.gain_table(run.gains, surface.language))
        surface.write(surface.say("tuning.gains_help"), "small")


def draw_tuning_curve(surface: Surface, run: TuningRun) -> None:
    history, say = run.history, surface.say
    if len(points := [(check.step, check.dev[0]) for check in history.curve]) > 1:
        what = Message("tuning.curve", metric=Message(f"metric.{_first_metric(run.data_set.kind)}.inline"))
        surface.write(what, "label")
        figure = figures.dev_curve(points, history.curve[history.best].step if history.best else None, surface.language)
        surface.chart(figure, "tuning-curve", curve_caption(say, original_of(run).text("name"), what, points))
        surface.write(say("tuning.curve_help"), "small")


def _first_metric(kind: DataKind) -> str:
    """The metric by which data of this kind is scored. Pairs without scores are fine-tuned on as a search."""
    return next((key for key, metric in METRICS.items() if kind in metric.kinds), "ndcg_at_10")
