"""The methods to try next when all the chosen ones are weak. docs/scores.md has the measurements behind the lists."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sentemb_core.catalogue.downloads import is_on_disk
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.catalogue.entry import HUB_PREFIX, Entry
from sentemb_core.catalogue.presets import MAX_METHODS, PRESETS
from sentemb_core.evaluation.advice import MUCH_OF_THE_FILE, can_read, much_left_out
from sentemb_core.evaluation.standings import Entrant, Standings, listed
from sentemb_core.messages import Message
from sentemb_core.models.notices import spread_rows
from sentemb_core.text.tokens import is_chinese

# By the language of the file. "other" also stands for a mixture that has a third language in it.
_FOR_SIMILARITY = {
    "en": ("pocket-transformer", "minilm"),
    "zh": ("pocket-transformer", "multilingual-minilm"),
    "other": ("multilingual-minilm",),
}
_FOR_SEARCH = {
    "en": ("bm25", "e5-small"),
    "zh": ("bm25", "multilingual-minilm"),
    "other": ("bm25", "multilingual-minilm"),
}
_SEARCH_MODELS = ("e5-small",)  # not multilingual-minilm, which is far behind bm25 on CMRC
_NEARLY_PERFECT = 95  # a score that leaves a stronger method little to gain
_TEXTS_EXAMINED = 300


def methods_to_try(standings: Standings) -> list[Entry]:
    """Return the strong methods for the task and its language that are not on the leaderboard, if all on it are weak.

    They are weak if none clearly beats guessing, or if none is a strong model that can read the file and none scores
    nearly full marks. Nothing is offered while the data itself is at fault.
    """
    if much_left_out(standings.task) or not standings.ranked:
        return []
    strong = (_FOR_SEARCH if standings.task.kind == "retrieval" else _FOR_SIMILARITY)[_language(standings)]
    able = [entrant for entrant in standings.ranked if can_read(entrant)]
    if any(standings.beats_baseline(entrant) for entrant in able) or not standings.has_intervals:
        for entrant in able:
            if standings.estimate(entrant).value >= _NEARLY_PERFECT or _is_strong_model(entrant, standings):
                return []
    chosen = {entrant.id for entrant in standings.entrants}
    return [BY_ID[name] for name in strong if name not in chosen]


def search_preset(standings: Standings) -> list[str]:
    """Return the methods of the "Search" preset that can read the file, and a model that can if its own cannot."""
    language = _language(standings)
    able = (name for name in PRESETS["search"] if BY_ID[name].needs_fit or language in BY_ID[name].languages)
    return list(dict.fromkeys([*able, *_FOR_SEARCH[language]]))


def hybrid_order(chosen: Mapping[str, Entry], standings: Standings) -> list[str]:
    """Sort the chosen methods for a hybrid: the best that counts words, the best that does not, and then the rest."""
    ranked = list(dict.fromkeys([*(entrant.id for entrant in standings.ranked if entrant.id in chosen), *chosen]))
    counting = [name for name in ranked if chosen[name].recipe.counts_words]
    others = [name for name in ranked if name not in counting]
    return list(dict.fromkeys([*counting[:1], *others[:1], *ranked]))


def describe(entries: Sequence[Entry], by_id: bool, language: str) -> Message:
    """Name the methods in a sentence that says which of them need a download."""
    names = [entry.id if by_id else entry.text("name").render(language) for entry in entries]
    return with_downloads(Message("advice.stronger", methods=listed(names), count=len(names)), entries, names)


def with_downloads(sentence: Message, entries: Sequence[Entry], names: Sequence[str]) -> Message:
    """Add a sentence for each of the named methods whose model is not on this computer yet."""
    for name, entry in zip(names, entries, strict=True):
        if not is_on_disk(entry):
            sentence = Message("advice.download", before=sentence, method=name, size=entry.download_mb)
    return sentence


def with_room_for(new: Sequence[str], chosen: Sequence[str], standings: Standings) -> list[str]:
    """Add `new` to the chosen methods. Those that cannot read the file go, and so do the worst if there is no room."""
    unable = {entrant.id for entrant in standings.entrants if not can_read(entrant)}
    methods = [name for name in dict.fromkeys([*chosen, *new]) if name not in unable]
    places = {entrant.id: place for place, entrant in enumerate(standings.ranked)}
    kept = sorted(methods, key=lambda name: (name not in new, places.get(name, len(places))))[:MAX_METHODS]
    return [name for name in methods if name in kept]


def _is_strong_model(entrant: Entrant, standings: Standings) -> bool:
    """Whether it was pretrained for this kind of task. A model that the user named gets the benefit of the doubt."""
    if (entry := BY_ID.get(entrant.id)) is None:
        recipes = [source.recipe for source in entrant.sources]
        is_own_model = len(recipes) == 1 and (recipes[0].is_black_box or recipes[0].follows_model)
        return entrant.id.startswith(HUB_PREFIX) or is_own_model
    if standings.task.kind == "retrieval":
        return entry.id in _SEARCH_MODELS
    return entry.needs_download and entry.recipe.follows_model


def _language(standings: Standings) -> str:
    """Judge the file's language by its letters, and by whether the bundled tables of English and Chinese read it."""
    sentences = standings.task.collection.sentences
    found = Counter(_script(sentences[row]) for row in spread_rows(len(sentences), _TEXTS_EXAMINED))
    bundled = [each for each in standings.entrants if each.id in BY_ID and not BY_ID[each.id].needs_download]
    if not all(map(can_read, bundled)):
        return "other"
    return next((name for name in ("other", "zh") if found[name] >= MUCH_OF_THE_FILE * found.total()), "en")


def _script(text: str) -> str:
    start = text[:200]
    if is_chinese(start):
        return "zh"
    letters = [character.isascii() for character in start if character.isalpha()]
    return "en" if sum(letters) >= 0.98 * len(letters) else "other"
