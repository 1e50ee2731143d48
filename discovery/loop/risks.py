"""The risk triggers at which the loop stops between gates."""

from disco.base.signoff.kinds import Gap, Reversibility
from discovery.gates.triggers import triggers
from discovery.loop.situation import Situation

# The gate that these go to comes next, and shows how hard they are to undo.
SIGNED_NEXT = ("intent", "candidate", "brief")


def unaccepted_risks(situation: Situation) -> list[Gap]:
    graph, risks = situation.graph, []
    # A model's own checklist must not take it past a stop that is there for a person.
    has_checklist = any(not (found.is_classified or found.is_proposal) for found in graph.of("checklist"))
    for node in dict.fromkeys(trigger.node for trigger in triggers(graph)):
        if node.get("reversibility") == Reversibility.ONE_WAY and node.kind not in SIGNED_NEXT:
            risks.append(Gap(f"{node.ref} is a one-way door.", item=node.id))
        if node.get("security_boundary") and not has_checklist:
            lack = "the threat review has no checklist to go by"
            risks.append(Gap(f"{node.ref} crosses a security boundary, and {lack}.", item=node.id))
    return [risk for risk in risks if risk.message not in situation.bounds.accepted_risks]
