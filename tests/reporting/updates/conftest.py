from tests.exporters.test_command import run
from tests.notifications.conftest import mail
from tests.notifications.test_webhooks import receiver, webhook
from tests.specs.evidence.conftest import spec

__all__ = ["mail", "receiver", "run", "spec", "webhook"]
