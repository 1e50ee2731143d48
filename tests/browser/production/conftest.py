import pytest

from tests.browser.production.deployment import deployment


@pytest.fixture(scope="package")
def disco():
    with deployment() as running:
        yield running
