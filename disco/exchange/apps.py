from django.apps import AppConfig


class ExchangeConfig(AppConfig):
    name = "disco.exchange"

    def ready(self) -> None:
        from disco.base.jobs.kinds import job_kinds
        from disco.exchange.exports import registration as exports
        from disco.exchange.folder import registration as folder
        from disco.exchange.imports import registration as imports
        from disco.exchange.studies.exporting import PDF_JOB

        imports.register()
        exports.register()
        folder.register()
        job_kinds.register(PDF_JOB)
