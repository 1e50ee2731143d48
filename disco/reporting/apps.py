from django.apps import AppConfig


class ReportingConfig(AppConfig):
    name = "disco.reporting"
