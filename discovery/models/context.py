from disco.base.records.models import Item
from discovery.models import fields


class Principle(Item):
    reason = fields.prose("why it is not negotiable", "One lost seat ends a membership.")
