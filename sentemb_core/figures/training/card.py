"""Shows a trained method's card: its scores, its data, its run and its learning curves."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import get_args

from sentemb_core.figures import axes, style
from sentemb_core.figures.markup import html_table
from sentemb_core.figures.training.curves import curve_traces
from sentemb_core.messages import Message
from sentemb_core.models.cards import Card, Gain, TaskCard, TrainingMetric

_CURVE_HEIGHT = 190


def score_table(card: Card, language: str) -> str:
    """List each score before and after training, as an HTML table."""
    if card.fine_tuning:
        return gain_table(card.fine_tuning.gains, language)
    rows = [(task_metric(task), task.before, task.after) for task in card.tasks]
    rows += [
        (Message("card.stsb", language=Message(f"language.{key}")), card.stsb_before[key], after)
        for key, after in card.stsb_after.items()
    ]
    headings = [Message(f"card.{key}").render(language) for key in ("scores", "before", "after")]
    cells = [(escape(name.render(language)), f"{before:.2f}", f"{after:.2f}") for name, before, after in rows]
    return html_table(headings, cells)


def gain_table(gains: Sequence[Gain], language: str) -> str:
    """List each score before and after fine-tuning, with the interval of its change, as an HTML table."""
    headings = [Message(f"tuning.table.{key}").render(language) for key in ("score", "before", "after", "change")]
    rows = []
    for gain in gains:
        change = Message("tuning.table.interval", change=gain.after - gain.before, low=gain.low, high=gain.high)
        name = Message(f"metric.{gain.metric}.name").render(language)
        rows.append((escape(name), f"{gain.before:.2f}", f"{gain.after:.2f}", escape(change.render(language))))
    return html_table(headings, rows)


def task_metric(task: TaskCard) -> Message:
    """Name the metric by which a training task was scored."""
    if task.metric not in get_args(TrainingMetric):
        return Message(f"metric.{task.metric}.name")
    return Message(f"card.{task.metric}", objective=Message(f"objective.{task.objective}.name"))


def learning_curve(card: Card, task: int, language: str) -> style.Figure:
    """Draw the dev score at each check, with a ring on the check whose weights were saved."""
    points = [(check.step, check.dev[task]) for check in card.curve]
    if card.kept_step not in dict(points):
        raise ValueError("The card's saved step is not on its curve.")
    return dev_curve(points, card.kept_step, language)


def dev_curve(points: Sequence[tuple[int, float]], ringed: int | None, language: str) -> style.Figure:
    """Draw the `(step, score)` points, with a ring on the step `ringed`."""
    step = Message("card.step").render(language)
    layers = curve_traces(points, ringed, style.SOLID_BLUE, 14, f"{step} %{{x:,}}: %{{y:.2f}}")
    x_axis = axes.axis(title={"text": step, "standoff": 4})
    return style.figure(layers, _CURVE_HEIGHT, xaxis=x_axis, yaxis=axes.axis(showgrid=True))


def data_lines(card: Card, language: str) -> list[Message]:
    """Describe each training task and its data sets."""
    separator = Message("card.list_joint").render(language)
    lines = []
    for task in card.tasks:
        data_sets = []
        for data in task.data:
            languages = Message(f"language.{data.languages[0] if len(data.languages) == 1 else 'both'}")
            data_sets.append(Message(f"card.{task.unit}", name=data.name, languages=languages, count=data.train))
        about = Message(f"objective.{task.objective}.about")
        listed = separator.join(data_set.render(language) for data_set in data_sets)
        lines.append(Message("card.task", about=about, batch=task.batch_size, data=listed))
    return lines


def run_line(card: Card) -> Message:
    """Describe the size of the model and how long it was trained."""
    on_cpu = card.device == "cpu"  # there, elapsed time would also count the work of other programs
    time = Message("card.cpu_time", minutes=card.processor_seconds / 60, threads=card.threads)
    return Message(
        "card.size",
        parameters=card.parameters,
        dimensions=card.dimensions,
        seed=card.schedule["seed"],
        steps=card.steps,
        kept=card.kept_step,
        time=time if on_cpu else Message("card.gpu_time", minutes=card.seconds / 60, device=card.device.upper()),
    )


def titled_list(title: Message, items: Iterable[Message], language: str) -> str:
    """Return an HTML list under a title, or an empty string if there are no items."""
    listed = "".join(f"<li>{escape(item.render(language))}</li>" for item in items)
    return listed and f'<div class="se-label">{escape(title.render(language))}</div><ul class="se-list">{listed}</ul>'
