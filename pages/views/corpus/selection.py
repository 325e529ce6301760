"""Shows the sentences that are selected on the maps, and acts on a click on one of them."""

from functools import partial

from pages.panels.page_surface import PageSurface
from pages.state import data_in_use
from pages.views.corpus.results import CorpusResults
from sentemb_core.layers.neighbours import RowNumbers
from sentemb_core.panels.corpus.maps import DrawnMaps
from sentemb_core.panels.corpus.selection import draw_selected_matrices, draw_selected_rows, picks_for


def draw(corpus: CorpusResults, drawn: DrawnMaps, selected: RowNumbers) -> None:
    """Draw the selected rows, if there are any."""
    surface, settings, pick = PageSurface(), corpus.settings, data_in_use.picker()
    if not len(selected):
        return

    def search_for(row: int) -> None:
        pick(focus=row if row in selected else 0)  # the click may have been on an earlier list
        settings.query, settings.view = "", "search"

    draw_selected_rows(surface, corpus, selected, search_for, partial(pick, **picks_for(selected[:0])))
    draw_selected_matrices(surface, corpus, selected, drawn)
