"""Makes the people whom a document names the owners of its feature and of its questions."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, partial

from django.db.models import QuerySet

from disco.accounts.models import Membership
from disco.importers.pairing import words_in
from disco.importers.reading import Found
from disco.importers.steps import Plan
from disco.items.changes import Update
from disco.items.models import Space
from disco.items.validation import folded
from discovery.tracking.dates import date_in

# Such as "(Owner: Sofia Marquez, due 12 January 2027)" or "(Dana)", at the end of a question.
ASSIGNED = re.compile(
    r"\((?:(?:owner|dri|assignee) ?: ?)?@?(?P<name>[^(),;]{1,80})(?P<rest>[^()]{0,80})\)\W*$", re.I
)


def member_named(members: QuerySet[Membership], name: str) -> int | None:
    """The one member with this name or address, or else the one with this first name."""
    wanted = words_in(folded(name))
    rows = members.filter(user__is_active=True).values_list("user_id", "user__name", "user__email")
    people = [(user, words_in(folded(full)), email) for user, full, email in rows] if wanted else []
    exact = [
        user for user, words, email in people if sorted(words) == sorted(wanted) or email == name.lower()
    ]
    found = exact or [user for user, words, _ in people if words[:1] == wanted]
    return found[0] if len(found) == 1 else None


def owner_changes(space: Space, plan: Plan) -> Iterator[Update]:
    """An owner that someone chose in Disco stays. Adds a warning if the name is nobody's."""
    name, earlier = plan.reading.owner, plan.existing.earlier.owner
    if not name or name == earlier:
        return
    feature = next(stored for stored in plan.existing.items.values() if stored.state.kind == "feature")
    if (owner := member_named(space.members(), name)) is None:
        plan.warnings.append(
            f"The document’s owner, {name}, is not a member here, or several have that name."
        )
    elif "owner" not in feature.edited:
        yield Update(feature.id, values={"owner": owner})


def question_owners(space: Space, new: Mapping[Found, int]) -> Iterator[Update]:
    """Gives each new question the member and the whole date that stand after it."""
    member = cache(partial(member_named, space.members()))
    for found, item in new.items():
        if found.kind == "question" and (said := ASSIGNED.search(found.quote[-200:])):
            values = {"owner": member(said["name"].strip()), "due": date_in(said[0])}
            if given := {
                name: value for name, value in values.items() if value and not found.values.get(name)
            }:
                yield Update(item, values=given)
