"""The methods that a lesson names: from the catalogue, built from its own recipes, or played from its recording."""

from dataclasses import dataclass, field

from sentemb_core.analysis.built import Built
from sentemb_core.analysis.cache import digest
from sentemb_core.analysis.comparison import Workbench
from sentemb_core.analysis.downloads import is_on_disk
from sentemb_core.errors import SentembError, refuse
from sentemb_core.lessons.entries import LessonEntry, RecordedEntry
from sentemb_core.lessons.library import LessonFile
from sentemb_core.lessons.recordings import Recorded, read_recording, recording_path
from sentemb_core.lessons.schema import Lesson, Part, Recipe
from sentemb_core.lessons.unmasked import without_mask
from sentemb_core.memory import Cache
from sentemb_core.methods import recipe as recipes
from sentemb_core.methods.building import build
from sentemb_core.methods.catalogue import BY_ID
from sentemb_core.methods.entry import Entry
from sentemb_core.methods.pipeline import Pipeline

_made: Cache[Built] = Cache(64)  # made of lesson files alone, so every visitor may share them


@dataclass
class Lineup:
    entries: dict[str, Entry] = field(default_factory=dict)  # by the lesson's names
    built: dict[str, Built] = field(default_factory=dict)  # by id; the workbench serves them while they are held
    absent: list[Entry] = field(default_factory=list)  # models that are not on this computer
    faults: list[SentembError] = field(default_factory=list)


def line_up(file: LessonFile, lesson: Lesson, workbench: Workbench) -> Lineup:
    """Never touches the network."""
    lineup = Lineup()
    for name in lesson.methods:
        try:
            if name in lesson.built:
                built = _from_recipe(lesson.built[name])
            elif is_on_disk(BY_ID[name]):
                lineup.entries[name] = BY_ID[name]
                continue
            else:
                lineup.absent.append(BY_ID[name])
                built = _from_recording(file, BY_ID[name])
        except SentembError as error:
            lineup.faults.append(refuse("lesson_method", file=file.path.name, name=name, cause=error.message))
            continue
        workbench.lend(built.entry, built.method)
        lineup.entries[name], lineup.built[built.entry.id] = built.entry, built
    return lineup


def _from_recipe(recipe: Recipe) -> Built:
    key = f"built-{digest([recipe.model_dump_json(fallback=str)])[:32]}"

    def make() -> Built:
        method = build(
            tokens=_step(recipe.tokens),
            vectors=recipe.vectors,
            encoder=recipe.encoder,
            pooling=_step(recipe.pooling),
            adjustments=map(_step, recipe.adjustments),
            name=recipe.name,
        )
        if recipe.unmasked:
            if not isinstance(method, Pipeline):
                raise refuse("nothing_to_pad")
            method = without_mask(method, recipe.unmasked)
        return Built(LessonEntry(key, "built", method.recipe, name=recipe.name, about=recipe.about), method)

    return _made.get_or_make(key, make)


def _from_recording(file: LessonFile, entry: Entry) -> Built:
    path = recording_path(file)
    version = str(path.stat().st_mtime_ns) if path.exists() else ""
    key = f"recorded-{entry.id}-{digest([str(path), version])[:12]}"

    def make() -> Built:
        recipe = recipes.Recipe(pooling=entry.recipe.pooling)
        recorded = RecordedEntry(
            key, entry.family, recipe, entry.paper, entry.languages, own_formula=entry.formula, name=entry.id
        )
        return Built(recorded, Recorded(entry, read_recording(path).get(entry.id, {})))

    return _made.get_or_make(key, make)


def _step(given: str | Part) -> str | recipes.Step:
    return given if isinstance(given, str) else recipes.step(given.name, **(given.model_extra or {}))
