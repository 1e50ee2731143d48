from django.apps import AppConfig


class ExchangeConfig(AppConfig):
    name = "disco.exchange"

    def ready(self) -> None:
        from disco.exchange.exports import registration as exports
        from disco.exchange.folder import registration as folder
        from disco.exchange.imports import registration as imports

        imports.register()
        exports.register()
        folder.register()
