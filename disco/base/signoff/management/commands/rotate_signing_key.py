from typing import Any

from django.core.management.base import BaseCommand

from disco.base.signoff.keystore import rotate_signing_key


class Command(BaseCommand):
    help = "Make a new signing key. Earlier public keys stay trusted, so earlier signatures hold."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(f"Verdicts are now signed with the key {rotate_signing_key()}.")
