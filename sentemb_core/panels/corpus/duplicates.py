"""One method's pairs of sentences whose cosine reaches the threshold."""

from functools import partial

from sentemb_core.corpus import tables
from sentemb_core.corpus.approximate import recall_note
from sentemb_core.corpus.duplicates import Duplicates
from sentemb_core.figures.labels import shorten
from sentemb_core.figures.markup import number
from sentemb_core.panels.corpus.encoded import EncodedCorpus
from sentemb_core.panels.surface import ListRow, Surface

_MOST_LISTED = 20


def draw_duplicates(surface: Surface, corpus: EncodedCorpus, method: str, column: int, found: Duplicates) -> None:
    say, sentences, threshold = surface.say, corpus.collection.sentences, corpus.settings.threshold
    if found.recall is not None:
        surface.write(recall_note(found.recall), "small")
    if not (rows := found.above(threshold).tolist()):
        surface.write(say("near_duplicates.none", score=number(found.scores.max(initial=0))), "note")
        return
    repeats = sum(sentences[row] == sentences[found.earlier[row]] for row in rows)
    surface.write(say("near_duplicates.count", count=len(rows), total=len(sentences), repeats=repeats), "small")
    for message in found.summary(threshold):
        surface.write(message, "warning")
    make = partial(tables.duplicates_csv, sentences, found, threshold)
    surface.csv_button(f"duplicates-csv-{method}", say("corpus.csv"), make, corpus.file_stem("near-duplicates", method))
    if corpus.settings.order == "borderline":
        rows.reverse()
    pairs = {row: (sentences[row], sentences[found.earlier[row]]) for row in rows[:_MOST_LISTED]}
    listed = [_list_row(surface, found, row, *texts) for row, texts in pairs.items()]
    surface.sentence_list(f"duplicate-list-{column}", listed, lambda row: surface.open_in_explain(pairs[row]), lines=8)


def _list_row(surface: Surface, found: Duplicates, row: int, text: str, earlier: str) -> ListRow:
    remark = found.remark(row)
    said = f"\n⚠ {surface.say(f'near_duplicates.remark.{remark}')}" if remark else ""
    return ListRow(
        index=row,
        text=f"{shorten(text, 70)}\n≈ {shorten(earlier, 70)}{said}",
        score="=" if remark == "no_vector" else number(found.scores[row]),
        place=surface.say("near_duplicates.of", number=found.earlier[row] + 1),
        tip=f"{shorten(text, 500)}\n≈ {shorten(earlier, 500)}{said}",
        marked=bool(remark),
    )
