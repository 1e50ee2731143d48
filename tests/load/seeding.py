"""`python -m tests.load.seeding PEOPLE FEATURES ITEMS SIGNATURES` fills a database and prints the plan."""

import json
import random
import sys
from itertools import cycle

from django.test import override_settings

from disco.ops.bootstrap import installation

WORDS = [
    "member",
    "class",
    "seat",
    "offer",
    "waitlist",
    "studio",
    "evening",
    "text",
    "claim",
    "desk",
    "instructor",
    "booking",
    "credit",
    "cancel",
    "reminder",
    "schedule",
    "minutes",
    "regular",
    "queue",
    "notice",
    "refund",
    "capacity",
    "phone",
    "rule",
    "must",
    "when",
    "after",
    "before",
]
# Of each 200 items. What is left, beside what a signed feature starts with, goes to its spec.
SHARES = {"question": 30, "assumption": 15, "decision": 12, "persona": 6, "risk": 10, "scope": 10, "term": 7}
PAGES = ("", "questions", "document", "personas", "options", "specs/SPEC-001", "rtm", "documents")


def sentence(chance, length):
    return " ".join(chance.choices(WORDS, k=length)).capitalize() + "."


def fill(feature, size, chance):
    from disco.hooks import item_kinds
    from disco.items.changes import Create
    from disco.items.services import apply_changes

    def add(kind, count, parent=None, links=()):
        titled = item_kinds[kind].title
        creates = [
            Create(
                feature.space,
                kind,
                {"text": f"{sentence(chance, 14)} {sentence(chance, 18)}"}
                | ({"title": sentence(chance, 6)} if titled else {}),
                parent,
                {"covers": [links[number]]} if links else {},
            )
            for number in range(count)
        ]
        ids = apply_changes(feature.team.founder, creates).ids
        return [ids[create] for create in creates]

    editable = [item for kind, share in SHARES.items() for item in add(kind, share * size // 200)]
    (spec,) = add("spec", 1)
    left = size - feature.space.items.count()
    requirements = add("requirement", left - left // 3 * 2, spec)
    criteria = add("criterion", left // 3, spec, requirements)
    add("test_row", left // 3, spec, criteria)
    assert feature.space.items.count() == size
    return editable + requirements + criteria


def login(team, actor):
    from disco.accounts.confirmation import SESSION_KEY

    session = team.client(actor).session
    session[SESSION_KEY] = actor.confirmed_at.timestamp()
    session.save()
    return session.session_key


def seed(people, features, size, signatures):
    from tests.team import Team

    team, chance = Team("Load"), random.Random(1)
    spaces = []
    for number in range(features):
        feature = team.start(f"Invented feature {number + 1}").sign_through("G2")
        items = fill(feature, size, chance)
        chance.shuffle(items)
        url = feature.space.get_absolute_url()
        pages = [f"{url}{page}/" if page else url for page in PAGES]
        spaces.append({"id": feature.space.pk, "url": url, "items": items, "pages": pages})
    crowd = []
    for number, space in zip(range(people), cycle(spaces), strict=False):
        person = team.join(f"Person {number + 1}", "product", "engineer", "qa")
        # Each item has one editor, so that its last text is known.
        own = space["items"][number // features :: -(-people // features)]
        pages = [team.workspace.get_absolute_url(), *space["pages"]]
        crowd.append({**space, "session": login(team, person), "own": own, "pages": pages})
    requests = [team.start(f"Awaits G0 {number + 1}").fill("G0").ask("G0") for number in range(signatures)]
    return {
        "people": crowd,
        "features": spaces,
        "founder": login(team, team.founder),
        "requests": [request.get_absolute_url() for request in requests],
    }


if __name__ == "__main__":
    # Nobody types a password here, and the real hash is slow by design.
    with (
        installation(),
        override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"]),
    ):
        print(json.dumps(seed(*map(int, sys.argv[1:]))))
