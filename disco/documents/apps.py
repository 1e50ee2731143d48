from django.apps import AppConfig

from disco import hooks


class DocumentsConfig(AppConfig):
    name = "disco.documents"

    def ready(self) -> None:
        from disco.documents.kinds import PASSAGE, SPEC_PASSAGE

        hooks.item_kinds.register(PASSAGE, SPEC_PASSAGE)
