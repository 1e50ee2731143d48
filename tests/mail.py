"""A mail server on loopback, which keeps what it is sent."""

import email
import email.policy

from aiosmtpd.controller import Controller

from tests.installation import free_port, wait_for


class MailServer:
    """It can be stopped and started again on the same port. `refuses` maps addresses to SMTP replies."""

    def __init__(self):
        self.port = free_port()
        self.messages = []
        self.refuses = {}
        self._controller = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, ready_timeout=60)
        self._controller.start()

    def stop(self):
        if self._controller:
            self._controller.stop()
            self._controller = None

    @property
    def environment(self):
        return {"DISCO_SMTP_HOST": "127.0.0.1", "DISCO_SMTP_PORT": str(self.port), "DISCO_SMTP_TLS": "0"}

    def to(self, address):
        return [message for message in self.messages if address in message["To"]]

    def wait_for(self, address, words):
        """The first message to that address whose subject or text holds the words."""
        return wait_for(
            lambda: [found for found in self.to(address) if words in f"{found['Subject']}\n{text_of(found)}"]
        )[0]

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refuses:
            return self.refuses[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


def text_of(message, subtype="plain"):
    return message.get_body([subtype]).get_content()
