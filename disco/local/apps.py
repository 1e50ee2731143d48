from importlib import import_module

from django.apps import AppConfig


class LocalConfig(AppConfig):
    name = "disco.local"

    def ready(self) -> None:
        # It registers the deployment check.
        import_module("disco.local.safety")
