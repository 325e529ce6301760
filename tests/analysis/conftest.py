import pytest

from sentemb_core.analysis.comparison import Workbench
from sentemb_core.methods.catalogue import find_entry


@pytest.fixture(scope="session")
def column():
    """A method's results for some sentences."""
    workbench = Workbench("cpu")
    return lambda method, sentences: workbench.column(find_entry(method), sentences)
