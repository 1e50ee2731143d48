import pytest

from tests.specs.evidence.making import ready_spec


@pytest.fixture
def spec(feature, monkeypatch):
    return ready_spec(feature, monkeypatch)
