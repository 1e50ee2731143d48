from django.apps import AppConfig

from disco import hooks


class SharingConfig(AppConfig):
    name = "disco.sharing"

    def ready(self) -> None:
        from discovery.panels import Panel

        lede = "Who in the workspace can open this feature, and who outside it can read its documents."
        hooks.panels.register(Panel("sharing", "Sharing", icon="link", lede=lede))
