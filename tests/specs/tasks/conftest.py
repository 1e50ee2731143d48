import pytest

from tests.specs.tasks.plans import approved_plan


@pytest.fixture
def plan(feature):
    return approved_plan(feature)
