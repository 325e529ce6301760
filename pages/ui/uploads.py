"""The one upload box. It hands each file over once and then lets go of it, whether or not the file is accepted."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from pages.state import services
from pages.state.visitor import visitor
from sentemb_core.messages import Message


def upload_box(name: str, label: str, on_file: Callable[[str, bytes], object], **options: Any) -> None:
    """Draw an upload box, which calls `on_file` with each file's name and content before the page is drawn again.

    The box is emptied after each file, so that it never shows a file that is not in use. Its key is `<name>-<number>`.
    If a run is stopped inside `on_file`, it is called again, so it should only store a request to read the file.
    """
    counts: dict[str, int] = st.session_state.setdefault("upload_counts", {})
    key = f"{name}-{counts.get(name, 0)}"

    def accept() -> None:
        if not isinstance(upload := st.session_state.get(key), UploadedFile):  # a late rerun may name a removed file
            return
        if services.room_left(visitor().owner) < 0:  # what is over it waits in the server's memory
            visitor().losses.append(Message("store.upload_over_quota", name=upload.name[:200]))
        else:
            on_file(upload.name, upload.getvalue())
        counts[name] = counts.get(name, 0) + 1  # a new key empties the box
        # Streamlit would keep the file in memory until the visitor leaves, and has no public way to release it.
        if (context := get_script_run_ctx()) and (remove := getattr(context.uploaded_file_mgr, "remove_file", None)):
            remove(context.session_id, upload.file_id)

    # A newer run can stop the callback, and Streamlit does not call it again. The file is then still in the box.
    if isinstance(st.file_uploader(label, key=key, on_change=accept, **options), UploadedFile):
        accept()
        st.rerun()
