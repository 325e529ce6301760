"""The handouts of Train: a fine-tuning's scores, or a small model's set-up, pictures and card."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from sentemb_core.errors import user_error
from sentemb_core.messages import Message
from sentemb_core.panels.training.card import draw_card
from sentemb_core.panels.training.pictures import RunPictures, draw_history, draw_pictures
from sentemb_core.panels.training.shown import shown_training
from sentemb_core.panels.training.tuning import draw_gains, draw_tuning_curve
from sentemb_core.sharing.handouts.base import Handout, draw_facts, file_paths
from sentemb_core.sharing.handouts.surface import HandoutSurface
from sentemb_core.sharing.handouts.work import HandoutWork
from sentemb_core.training.live.live_run import caveats, why_no_method
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.parts.tuning import TuningRun
from sentemb_core.workspace.snapshots.required_models import folders_of
from sentemb_core.workspace.training import setup, tuning


@dataclass(frozen=True)
class TuningHandout(Handout):
    run: TuningRun
    page = "train"

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        """Raises `SentembError` if the page shows no scores."""
        run = workspace.train.tuning.runs.get(tuning.shown_tuning(workspace) or "")
        if not (run and run.gains):
            raise user_error("tuning.no_result")
        return cls(run)

    def contents(self) -> list[Message]:
        return [Message("tuning.handout", name=tuning.original_of(self.run).text("name"), data=self.run.data_set.name)]

    def draw(self, surface: HandoutSurface, work: HandoutWork) -> None:
        name = tuning.original_of(self.run).text("name")
        surface.begin(surface.say("tuning.going", name=name, data=self.run.data_set.name))
        with surface.section("run"):
            surface.title("handout.run")
            draw_gains(surface, self.run)
            draw_tuning_curve(surface, self.run)

    def paths(self) -> Iterable[str]:
        return [*file_paths(self.run.data_set.name), *folders_of(tuning.original_of(self.run).recipe)]


@dataclass(frozen=True)
class TrainHandout(Handout):
    workspace: Workspace  # a copy, so that a run which goes on meanwhile does not change it
    page = "train"

    @property
    def data_name(self) -> Message:
        plan = setup.planned_run(self.workspace)
        return Message("handout.text", text=plan.data_set.name) if plan.data_set else setup.data_label(plan.data)

    def contents(self) -> list[Message]:
        listed = [Message("handout.has.set_up", name=self.data_name), Message("handout.has.run_pictures")]
        run_id = setup.shown_run(self.workspace)
        return listed + ([Message("handout.has.card")] if run_id and self.workspace.train.runs[run_id].result else [])

    def draw(self, surface: HandoutSurface, work: HandoutWork) -> None:
        (run, followed, card), surface.picks = shown_training(self.workspace), self.workspace.train.picks
        surface.begin(surface.say("handout.title.train", name=run.choice.name))
        self._draw_set_up(surface, run)
        with surface.section("run"):
            surface.title("handout.run")
            if self.workspace.train.running:
                surface.lacks(Message("handout.lacks.run", step=run.recorded[-1].step, steps=run.choice.steps))
            draw_pictures(surface, run)
        with surface.section("history"):
            draw_history(surface, run, followed)
        if card:
            with surface.section("card"):
                surface.title("handout.card")
                for warning in caveats(card) if card.kept_step else [why_no_method(card)]:
                    surface.write(warning, "warning")
                draw_card(surface, run.choice.name, card)

    def paths(self) -> Iterable[str]:
        own = setup.planned_run(self.workspace).data_set
        return file_paths(own.name) if own else ()

    def _draw_set_up(self, surface: HandoutSurface, run: RunPictures) -> None:
        say, choice, parts = surface.say, run.choice, run.data.dataset
        split = say("handout.split", train=len(parts.train), dev=len(parts.dev), test=len(parts.test))
        facts = {
            "encoder": say(f"train.encoder.{choice.encoder}"),
            "pooling": say(f"train.pooling.{choice.pooling}"),
            "objective": say(f"objective.{choice.objective}.name"),
            "data": say("handout.pick", label=self.data_name, choice=split),
            **{name: str(getattr(choice, name)) for name in ("steps", "rate", "seed")},
        }
        with surface.section("set-up"):
            surface.title("handout.set_up")
            draw_facts(surface, ((say(f"train.choose.{name}"), text) for name, text in facts.items()))
            for note in run.data.notes:
                surface.write(note, "note")
