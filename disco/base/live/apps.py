from django.apps import AppConfig


class LiveConfig(AppConfig):
    name = "disco.base.live"

    def ready(self) -> None:
        from disco.base.live.presence import show_out
        from disco.base.records import watchers

        watchers.of_access.append(show_out)
