from specs.kinds import behaviour, delivery, design, testing

KINDS = (*behaviour.KINDS, *design.KINDS, *testing.KINDS, *delivery.KINDS)
