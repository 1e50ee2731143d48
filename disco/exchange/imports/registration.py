from disco.base.jobs.kinds import job_kinds
from disco.exchange.folder.importing.pages import IMPORT_FOLDER
from disco.exchange.imports.uploads import IMPORT


def register() -> None:
    job_kinds.register(IMPORT, IMPORT_FOLDER)
