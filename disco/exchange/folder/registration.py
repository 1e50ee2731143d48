from disco.base.records.kinds import item_kinds
from disco.exchange.folder.kinds import NOTE


def register() -> None:
    item_kinds.register(NOTE)
