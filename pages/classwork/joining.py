"""The address at which students join, with its QR code, large enough for a projector."""

import re
from html import escape

import streamlit as st

from pages.state.classroom import addresses
from pages.ui.text import say, write
from sentemb_core.classroom.joining import qr_picture


def draw(page: str) -> None:
    """`page` is the end of this page's own address."""
    found = addresses((st.context.url or "").removesuffix(page))
    if not found:
        write(say("class.join.no_address"), "warning")
        return
    breakable = re.sub(r"(?<=\w)(?=[/.:])", "<wbr>", escape(found[0]))
    st.html(
        f'<div class="se-join"><img src="{escape(qr_picture(found[0]))}" alt="{escape(say("class.join.code"))}">'
        f'<div><p>{escape(say("class.join.how"))}</p><p class="se-join-address">{breakable}</p></div></div>'
    )
    if found[1:]:
        write(say("class.join.also", addresses="  ".join(found[1:])), "small")
