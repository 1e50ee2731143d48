import pytest

from tests.memory import remembered


@pytest.fixture
@remembered
def spec(feature):
    """Past PM review, with FR-1 in Product's words, which relies on FACT-1."""
    feature.sign_through("G2")
    spec, fact = feature.add("spec", title="Join"), feature.add("fact", text="Texts always arrive.")
    feature.add("requirement", parent=spec, text="Hold a seat for 30 minutes.", links={"cites": [fact]})
    feature.approve("pm-review", subject=spec.id)
    return spec
