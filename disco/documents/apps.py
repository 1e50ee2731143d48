from django.apps import AppConfig

from disco import hooks


class DocumentsConfig(AppConfig):
    name = "disco.documents"

    def ready(self) -> None:
        from disco.documents.addresses import page_showing
        from disco.documents.kinds import PASSAGE, SPEC_PASSAGE
        from disco.documents.services.editing import forget_old_saves
        from disco.documents.services.suggestions import apply_suggested_edits

        hooks.document_showing.register(page_showing)
        hooks.item_kinds.register(PASSAGE, SPEC_PASSAGE)
        hooks.apply_suggested_edits.register(apply_suggested_edits)
        hooks.periodic_tasks.register(forget_old_saves)
