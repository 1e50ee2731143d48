import pytest

from disco.common.errors import NotAllowed
from disco.items.changes import Archive, Confirm, Update
from disco.items.models import Item, Revision, Suggestion
from disco.items.services import apply_changes
from disco.signoff.services.verdicts import sign
from tests.api.client import Api, caller_of
from tests.team import APPROVE

PROPOSALS = "/features/class-waitlist/proposals"


def new(kind, parent="", links=None, alias="", **values):
    return {"kind": kind, "values": values, "parent": parent, "links": links or {}, "alias": alias}


def change(node, revision=None, **values):
    return {"key": node.ref, "revision": revision or node.revision, "values": values}


def test_new_items_are_proposed_assumed_and_put_down_to_the_token(feature, api):
    add = [
        new("spec", alias="spec", title="Join"),
        new("requirement", "spec", alias="line", text="It must keep a line."),
        new("criterion", "spec", {"covers": ["line"]}, text="The first in line is offered the seat."),
    ]
    tried = api.post(PROPOSALS, add=add, dry_run=True).json()
    assert (tried["stored"], feature["SPEC-001"]) == (False, None)
    keys = ["SPEC-001", "SPEC-001/FR-1", "SPEC-001/AC-1"]
    assert api.post(PROPOSALS, add=add).json()["added"] == tried["added"] == keys

    item = api.get("/features/class-waitlist/items/SPEC-001/AC-01").json()
    assert (item["standing"], item["provenance"]["origin"]) == ("proposed", "assumed")
    assert item["links"]["covers"] == ["SPEC-001/FR-1"]
    assert item["provenance"]["basis"] == "Fay Founder’s token “Tool 1”: proposed"
    assert [(each["by"], each["channel"]) for each in item["history"]] == [
        ("Fay Founder’s token “Tool 1”", "token")
    ]
    again = api.post(PROPOSALS, add=add).json()
    assert (again["added"], len(again["notes"])) == ([], 3)
    principle = new("principle", title="No surprises", text="Say it first.")
    assert api.post("/features/_context/proposals", add=[principle]).json()["added"] == ["PRIN-1"]


def test_it_rewrites_a_models_draft_and_only_suggests_a_change_to_a_persons_words(team, feature, api):
    written = feature.add("persona", title="The Regular")
    draft = feature[api.post(PROPOSALS, add=[new("persona", title="A Guest")]).json()["added"][0]]
    changes = [change(written, title="The Member"), change(draft, title="The Guest")]
    outcome = api.post(PROPOSALS, change=changes).json()
    assert (outcome["suggested"], outcome["changed"]) == ([written.ref], [draft.ref])
    assert [node.title for node in feature.graph.of("persona")] == ["The Regular", "The Guest"]
    suggested = api.get(f"/features/class-waitlist/items/{written.ref}").json()["suggestions"]
    assert [(s["values"], s["status"]) for s in suggested] == [({"title": "The Member"}, "open")]

    behind = api.post(PROPOSALS, change=[change(draft, title="A Visitor")])
    assert (behind.status_code, behind.json()["code"]) == (412, "stale_revision")
    apply_changes(team.product, [Confirm(draft.id)])
    confirmed = api.post(PROPOSALS, change=[change(feature[draft.ref], title="A Visitor")]).json()
    assert (confirmed["suggested"], confirmed["changed"]) == ([draft.ref], [])

    viewer = Api.of(team, team.viewer)
    raised = viewer.post(PROPOSALS, add=[new("question", title="Why?")], change=[change(written, title="X")])
    assert (raised.json()["added"], raised.json()["suggested"]) == (["OQ-01"], [written.ref])


def test_one_mistake_refuses_the_whole_proposal_and_names_its_place(feature, api):
    persona, secret = (
        feature.add("persona", title="A"),
        feature.add("fact", text="B", classification="regulated"),
    )
    good, revisions = new("term", title="Seat"), Revision.objects.count()
    for status, said, wrong in [
        (400, "no kind of item", new("saga", title="A")),
        (400, "no field “colour”", new("persona", title="B", colour="red")),
        (400, "no field “standing”", new("persona", title="B", standing="ratified")),
        (400, "cannot be empty", new("persona")),
        (400, "not text", new("persona", title="B\0")),
        (400, "no item “SPEC-9”", new("requirement", "SPEC-9", text="A")),
        (400, "no “loves” link", new("fact", links={"loves": [persona.ref]}, text="A")),
        (400, "cannot point to", new("decision", links={"supersedes": [persona.ref]}, title="A", text="B")),
        (400, "cannot be added here", new("principle", title="A", text="B")),
        (400, "Extra inputs", {**good, "classification": "public"}),
        (403, "Only a person", new("decision", title="A", text="B", status="accepted")),
        (400, "cannot be added here", new("source", title="A PRD with no file")),
        (403, "records that Disco keeps", new("attestation")),
        (403, "records that Disco keeps", new("waiver")),
        (403, "no token may read", new("fact", links={"cites": [secret.ref]}, text="A")),
    ]:
        response = api.post(PROPOSALS, add=[good, wrong])
        assert (response.status_code, said in response.json()["message"]) == (status, True), response.json()
        assert status != 400 or response.json()["field"].startswith("add.1")
    assert api.post(PROPOSALS, add=[good], change=[change(secret, text="C")]).status_code == 403
    assert api.post(PROPOSALS, change=[change(persona, title="")]).status_code == 400
    assert api.post(PROPOSALS).status_code == 400
    assert (Revision.objects.count(), Suggestion.objects.count()) == (revisions, 0)


def test_a_token_with_every_role_cannot_sign_confirm_or_get_past_the_door(team, feature, api):
    persona, token = feature.add("persona", title="The Regular"), caller_of(team, team.founder).actor
    request = feature.sign_through("G0").fill("G1.5").ask("G1.5")
    entries = feature.space.log.count()
    for act in (
        lambda: sign(token, request, APPROVE),
        lambda: apply_changes(token, [Confirm(persona.id)]),
        lambda: apply_changes(token, [Update(persona.id, values={"title": "Mine"})]),
        lambda: apply_changes(token, [Archive(persona.id)]),
    ):
        with pytest.raises(NotAllowed):
            act()
    assert api.client.post(request.get_absolute_url(), {"verdict": "approve"}).status_code == 403
    assert api.client.get(request.get_absolute_url()).status_code == 302

    outcome = api.post(PROPOSALS, change=[change(feature.root, text="Fill half of the seats.")]).json()
    assert (outcome["lapsed"], feature.status("G0")) == ([], "passed")
    outcome = api.post(PROPOSALS, add=[new("scope", text="Gift cards.", side="in")]).json()
    assert (outcome["lapsed"], feature.status("G1.5")) == ([], "open")
    assert feature.space.log.count() == entries
    assert not Item.objects.filter(kind="scope", standing="ratified").exists()
    feature.pass_review(request)
    assert "Gift cards." not in [node.text for node in feature.signoffs.version.graph.of("scope")]
    assert feature.graph.first("scope", text="Gift cards.").standing == "proposed"


def test_it_settles_nothing_that_a_gate_or_a_check_goes_by(team, feature, api):
    review = feature.graph.of("review")[0].ref
    for settled in (
        new("question", title="How long?", status="resolved", answer="30 minutes."),
        new("question", title="How long?", status="deferred", reason="Later."),
        new("finding", review, text="Links can be forwarded.", status="deferred", resolution="Later."),
        new("candidate", title="By text", status="chosen"),
    ):
        assert api.post(PROPOSALS, add=[settled]).status_code == 403, settled
    add = [
        new("question", title="How long?"),
        new("finding", review, text="Links can be forwarded.", severity="high"),
        new("assumption", text="Members read texts.", load_bearing=True),
        new("risk", text="A text is lost."),
    ]
    question, finding, assumption, risk = (
        feature[key] for key in api.post(PROPOSALS, add=add).json()["added"]
    )
    changes = [
        change(question, status="resolved", answer="30 minutes."),
        change(finding, severity="low"),
        change(assumption, load_bearing=False),
        change(risk, impact="high"),
    ]
    outcome = api.post(PROPOSALS, change=changes).json()
    assert (outcome["suggested"], outcome["changed"]) == (
        [question.ref, finding.ref, assumption.ref],
        [risk.ref],
    )
    assert feature[question.ref].get("status") == "open"


def test_the_log_withholds_signed_words_that_were_redacted_before_their_item_was_lowered(team, feature, api):
    feature.fill("G0").edit(feature.root, text="Buy Falcon.")
    feature.approve("G0")
    assert "Falcon" in api.get("/features/class-waitlist/exports/log.json").text
    root = feature.root.id
    for step in (
        {"classification": "sensitive"},
        {"values": {"text": "Grow."}},
        {"classification": "internal"},
    ):
        apply_changes(team.product, [Update(root, **step)])
    for name in ("log.json", "brd.html"):
        response = api.get(f"/features/class-waitlist/exports/{name}", signed=name != "log.json")
        assert (response.status_code, "Falcon" in response.text) == (200, False), name
