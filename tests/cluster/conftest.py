import pytest

import kit
from cluster_kit import PATIENT
from kit import ANSWER, DOUBLE, ipynb


@pytest.fixture
def course(tmp_path):
    course = kit.make_course(tmp_path / "course", limits=PATIENT)
    kit.write(course / "class/ana.ipynb", ipynb(DOUBLE, ANSWER))
    return course
