"""How a requirement's priority and the name of its release decide whether it is left for later."""

from collections.abc import Iterator, Sequence

from disco.items.changes import Change, Update, Written
from disco.items.graph import Node
from disco.items.kinds import Action
from disco.items.models import Revision
from disco.items.state import Values
from discovery.fields import Priority
from discovery.tracking.releases import is_second, says_later, says_now

POSTPONE = Action("Move to a later release", "requirement-postpone")
WHEN_LATER = (
    Action("Bring into this release", "requirement-bring-in", has_form=False),
    Action("Change its release", "requirement-postpone"),
)


def actions(requirement: Node) -> Sequence[Action]:
    return WHEN_LATER if requirement.get("is_later") else (POSTPONE,)


def implied(old: Values | None, new: Values) -> Values:
    is_wont, release = new["priority"] == Priority.WONT, new["release"]
    if old is None:
        # A file's "v2" may be the release at hand, which only its importer can tell.
        return {"is_later": True} if is_wont or says_later(release) else {}
    was_wont, is_renamed = old["priority"] == Priority.WONT, old["release"] != release
    if old["is_later"] != new["is_later"]:
        return {} if new["is_later"] or is_renamed else {"release": ""}
    if (is_wont and not was_wont) or (is_renamed and (says_later(release) or is_second(release))):
        return {"is_later": True}
    if not is_wont and (was_wont or is_renamed) and says_now(release):
        return {"is_later": False}
    return {}


def restore_priority(written: Written) -> Iterator[Change]:
    """A Won't that comes back into this release gets the priority that it had before."""
    is_back = written.before is not None and written.became("is_later", False) and not written.is_exact
    if is_back and written.after.values["priority"] == Priority.WONT:
        past = Revision.objects.filter(item=written.id).order_by("-number")
        priorities = past.values_list("state__values__priority", flat=True)
        earlier = next((each for each in priorities if each and each != Priority.WONT), "")
        yield Update(written.id, values={"priority": earlier}, note="It is no longer marked Won’t")
