import pytest

from tests.specs.evidence.making import add_spec, sign_ready, without_readiness_checks


@pytest.fixture
def spec(feature, monkeypatch):
    without_readiness_checks(monkeypatch)
    return sign_ready(feature, add_spec(feature.sign_through("G2")))
