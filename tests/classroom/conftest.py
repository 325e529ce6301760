import pytest

from sentemb_core.classroom.room import Classroom


@pytest.fixture
def room(tmp_path):
    opened = Classroom(tmp_path)
    yield opened
    opened.records.close()
