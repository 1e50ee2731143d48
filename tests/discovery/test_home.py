from django.urls import reverse

from disco.items.changes import Create, Update
from disco.items.models import Item
from disco.items.services import apply_changes
from disco.items.services.comments import suggest
from disco.items.spaces import context_of
from disco.signoff.services.requests import nudge, withdraw
from discovery.advice import reason_to_split
from discovery.diagrams import trace_picture
from discovery.features import set_parked


def waiting(team, actor):
    return [(entry.act, entry.where) for entry in team.client(actor).get("/w/studio/").context["waiting"]]


def test_each_person_sees_what_waits_for_them(team, feature):
    nudge(team.product, feature.fill("G0").ask("G0"))
    feature.add("question", title="Who first?", owner=team.engineer.user_id)
    persona = feature.add("persona", title="The Regular")
    suggest(team.viewer, Item.objects.get(pk=persona.id), base=1, values={"text": "Comes weekly."})

    assert waiting(team, team.sponsor) == [
        ("Sign", "Class waitlist · asked by Product Person · nudged by Product Person")
    ]
    assert waiting(team, team.engineer) == [("Answer", "Class waitlist · OQ-01 is yours")]
    assert waiting(team, team.product) == [("Review", "Class waitlist")]
    assert waiting(team, team.viewer) == []


def test_a_request_outlasts_an_edit_and_waits_for_nobody_once_withdrawn(team, feature):
    request = feature.fill("G0").ask("G0")
    feature.edit(feature.root, text="Another vision.")
    assert waiting(team, team.sponsor) == [("Sign", "Class waitlist · asked by Product Person")]
    withdraw(team.product, request)
    assert waiting(team, team.sponsor) == []


def test_a_new_feature_is_compared_with_parked_ones_and_the_inventory(team, feature):
    set_parked(team.product, feature.space, feature.root.id, parked=True)
    context = context_of(team.workspace.pk)
    apply_changes(team.product, [Create(context, "inventory", {"title": "Booking reminders"})])
    client, url = team.client(team.product), reverse("similar-features", args=["studio"])
    found = client.get(url, {"name": "A reminder for the waitlists"}).text
    assert "Class waitlist</a> is parked" in found
    assert "Booking reminders</a> is in the product today" in found
    assert client.get(url, {"name": "Gift cards"}).text.strip() == ""


def test_a_thin_product_context_is_pointed_out_until_it_is_filled(team):
    client, url = team.client(team.product), reverse("new-feature", args=["studio"])
    assert "is thin" in client.get(url).text
    apply_changes(
        team.product,
        [Create(context_of(team.workspace.pk), "context", {"title": "What", "text": "Booking. " * 20})],
    )
    assert "is thin" not in client.get(url).text


def test_an_area_that_mixes_concerns_should_be_split(feature):
    area = feature.add("area", title="Flow")
    feature.add("question", parent=area, title="Who first?", discipline="product")
    assert reason_to_split(feature.graph, area) == ""
    feature.add("question", parent=area, title="Do we charge?", discipline="business")
    assert reason_to_split(feature.graph, area) == "It mixes what to build with how the business works."


def test_an_area_with_two_groups_of_coupled_questions_should_be_split(feature):
    area = feature.add("area", title="Flow")
    first, second = (feature.add("question", parent=area, title=title) for title in ("Who?", "When?"))
    for title, other in [("Why?", first), ("How?", second)]:
        feature.add("question", parent=area, title=title, links={"coupled": [other]})
    assert reason_to_split(feature.graph, area).startswith(
        "OQ-01, OQ-03 hang together, and so do OQ-02, OQ-04"
    )
    feature.add("question", parent=area, title="Both?", links={"coupled": [first, second]})
    assert reason_to_split(feature.graph, area) == ""


def test_a_backlog_entry_above_one_that_it_waits_for_is_pointed_out(team, feature):
    first, second = (feature.add("backlog", title=title) for title in ("Offer", "Join"))
    feature.add("backlog", title="Leave", links={"after": [second]})
    apply_changes(team.product, [Update(first.id, link={"after": [second.id]})])
    text = team.client(team.viewer).get(feature.space.page_url("backlog")).text
    assert (text.count("further down the list"), "It waits for BL-2," in text) == (1, True)


def test_the_trace_picture_marks_orphans_and_stale_paths(feature):
    step = feature.add("journey_step", title="Joins", links={"serves": [feature.root]})
    feature.add("screen", title="Class card", links={"serves": [step]})
    feature.add("service", title="Gateway")
    feature.edit(step, title="Joins the line")
    picture = trace_picture(feature.graph)
    assert [box.node.ref for box in picture.boxes if box.is_orphan] == ["SVC-1"]
    assert sorted(is_stale for _, is_stale in picture.paths) == [False, True]
