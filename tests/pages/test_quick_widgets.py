"""What `pages.ui.quick_widgets` assumes of Streamlit's source."""

import inspect
import re

import pytest

from pages.ui.quick_widgets import PATCHED


@pytest.mark.parametrize("module", PATCHED)
def test_streamlit_reads_only_the_widgets_own_key_from_the_state(module):
    code = [line.strip() for line in inspect.getsource(module).splitlines() if not line.strip().startswith("#")]
    uses = {line for line in code if re.search(r"get_session_state\(|(?<![.\w])session_state\b(?!`)", line)}
    assert uses == {
        "session_state = get_session_state().filtered_state",
        "if key is not None and key in session_state and session_state[key] is None:",
    }
