import pytest

from tests.specs.evidence.making import add_spec, sign_ready, without_readiness_checks
from tests.tokens import Api


@pytest.fixture
def api(team):
    """With every role, so that only being a token holds it back."""
    return Api.of(team, team.founder)


@pytest.fixture
def signed_spec(feature, monkeypatch):
    without_readiness_checks(monkeypatch)
    return sign_ready(feature, add_spec(feature.sign_through("G2")))
