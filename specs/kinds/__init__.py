from discovery.copies import covering_copies
from specs.kinds import behaviour, delivery, design, testing

KINDS = (*map(covering_copies, behaviour.KINDS), *design.KINDS, *testing.KINDS, *delivery.KINDS)
