"""Running a page without a browser, and reading what it wrote."""

import html
import json
import re

from streamlit.testing.v1 import AppTest

from sentemb_core.catalogue.entries import CATALOGUE
from sentemb_core.paths import APP_FOLDER
from tests.support.visitors import visitor_with

BUNDLED = [entry.id for entry in CATALOGUE if not entry.needs_download]


FIVE = "red fox\nred hen\nblue sky\ngreen tea\nold cat"


def show(text, methods=("tfidf", "sif"), language="en", page="compare", **state):
    page = AppTest.from_file(APP_FOLDER / "pages" / f"{page}.py", default_timeout=600)
    page.session_state.visitor = visitor_with(text, methods, language, **state)
    page.run()
    assert not page.exception
    return page


def written(page, tone="[a-z]+"):
    fragments = "".join(element.proto.body for element in page.get("html"))
    return html.unescape("\n".join(re.findall(rf'class="se-{tone}"[^>]*>([^<]+)', fragments)))


def pictures(page, kind):
    """The JSON of each picture of this kind on the page."""
    sent = [element.proto.bytes.decode().partition("\n") for element in page.get("bidi_component")]
    return [json.loads(picture) for about, _, picture in sent if about and json.loads(about)["kind"] == kind]


def illustrations(page):
    """Each illustration on the page, as a dict of its fields."""
    return pictures(page, "illustration")


def charts(page):
    """How many pictures the page has, of Plotly figures and illustrations."""
    return len(pictures(page, "figure")) + len(illustrations(page))
