"""A word in every field of every kind, every action that copies, and then the original is classified."""

import re

import pytest
from django.db import transaction
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from audit.entries import draft_entry, log_entry
from audit.patterns import propose_lesson
from disco.exporters.registry import EXPORTERS
from disco.hooks import item_kinds
from disco.items.changes import Archive, Create, Quote, Unarchive, Update
from disco.items.models import Copy, Item, StaleMark
from disco.items.services import apply_changes
from disco.items.services.comments import add_comment
from disco.sharing.links import SHAREABLE
from discovery.comments import raise_from_thread
from specs.authoring.services import FILLERS, fill_in, start_spec
from specs.readiness import attestations
from tests.exporters.reading import export_pdf, needs_pdf
from tests.site.probing import text_of
from tests.site.test_classified import everything_shown
from tests.site.world import World, free_text
from tests.specs.drafting import Draft
from tests.team import Team, through

pytestmark = pytest.mark.django_db
PLANTED = re.compile(r"zq[a-z]+zq")


def word(kind):
    return f"zq{kind.replace('_', '')}zq"


class Planted(World):
    """One item of each kind has a word of its own. Nothing else holds that word until Disco copies it."""

    def __init__(self, team):
        super().__init__(team)
        self.product = team.product
        # The world says the same everywhere, which would join every item to the next.
        Copy.objects.all().delete()
        self._plant()
        self._add_from_every_origin()
        self._fill_a_spec_in()
        self._carry_over()
        self._give_verdicts()

    def _plant(self):
        frame = {node.kind: node.id for node in self.feature.graph.own if node.kind not in self.items}
        self.originals = {
            kind: pk
            for kind, pk in (frame | self.items).items()
            # Classifying the spec would cover all the others' copies in it.
            if kind not in ("feature", "source", "spec")
        }
        self.originals["candidate"] = self.feature.graph.first("candidate", status="chosen").id
        special = {
            "state_row": {"conditions": f"{word('state_row')} = true"},
            "question": {"status": "resolved"},
            "intake": {"text": f"I don't know {word('intake')}."},
            "requirement": {"text": f"It must wait 3 days for {word('requirement')}.", "non_default": True},
            "rule": {"text": f"Wait a few days for {word('rule')}."},
            "test_row": {"path": f"tests/{word('test_row')}.py"},
            "code_ref": {"path": f"src/{word('code_ref')}.py"},
            "audit_entry": {"category": "wrong", "spec_section": "requirement"},
        }
        text = "".join(f"{word(kind)}\nagain: {word(kind)}\n" for kind in self.originals)
        source = self.feature.add_source(text)
        updates = [
            Update(
                pk,
                values=free_text(item_kinds[kind], word(kind)) | special.get(kind, {}),
                unlink={name: list(self.items.values()) for name in ("covers", "cites")},
                quote=Quote(source.id, word(kind)) if item_kinds[kind].space == self.space.kind else None,
            )
            for kind, pk in self.originals.items()
        ]
        apply_changes(self.product.as_system(), updates)
        apply_changes(
            self.product, [Create(self.space, "term", {"title": "All of it"}, quote=Quote(source.id, text))]
        )

    def _add_from_every_origin(self):
        """Each editor that starts with another item's words, saved as it opens."""
        client, graph = self.team.client(self.product), self.feature.graph
        for kind in (kind for kind in item_kinds if kind.space == self.space.kind):
            origins = {"decision": ["question"], "lesson": ["audit_entry"]}.get(kind.name)
            for origin in origins or kind.link_targets.get("covers", ()):
                start = kind.editor.prefill(graph, graph[self.items[origin]])
                if PLANTED.search(str(start.values)):
                    parent = f"&parent={self.items['spec']}" * kind.tree.scoped
                    address = (
                        f"{reverse('item-add', args=[self.space.pk, kind.name])}?from={self.items[origin]}"
                    )
                    typed = {
                        name: value for name, value in {**kind.defaults, **start.values}.items() if value
                    }
                    assert client.post(address + parent, typed | start.links).has_header(
                        "HX-Trigger-After-Swap"
                    )

    def _fill_a_spec_in(self):
        draft = Draft(self.feature, self.feature.graph[self.items["spec"]])
        address = f"{reverse('item-add', args=[self.space.pk, 'criterion'])}?parent={draft.node.id}"
        self.team.client(self.product).post(address, {"text": "It takes the last test's file."})
        # Tasks for test files are drafted only into an empty plan.
        apply_changes(self.product, [Archive(self.items["task"])])
        for what in FILLERS:
            fill_in(self.product, draft.item, what)
        apply_changes(self.product, [Unarchive(self.items["task"])])
        findings = [each for check in draft.report.checks for each in check.findings]
        waiver = next(each.waiver for each in findings if each.waiver and each.item.kind == "rule")
        attestations.waive(self.product, draft.item, attestations.token_of(waiver), "As agreed.")
        attestations.record_decision(self.product, draft.item, self.items["requirement"], "As agreed.")

    def _carry_over(self):
        apply_changes(
            self.product, [Update(self.items["spec"], unlink={"serves": list(self.items.values())})]
        )
        for origin in ("backlog", "area"):
            start_spec(self.product, self.space, self.items[origin])
        comment = add_comment(self.team.qa, self.persona, f"Is {word('persona')} right?")
        raise_from_thread(self.product, comment, {"title": "Is it right?"})
        entry = draft_entry(self.team.engineer, Item.objects.get(pk=self.items["criterion"]))
        for _ in range(2):
            typed = {"title": "Missed", "category": "wrong", "spec_section": "requirement"}
            log_entry(self.team.engineer, entry, typed)
        propose_lesson(self.product, self.context, "wrong", "requirement")
        agent, metric = through("agent", self.product), self.feature.graph[self.items["metric"]]
        self.feature.add(
            "fact", by=agent, text=f"In other words, {word('metric')}.", links={"cites": [metric]}
        )

    def _give_verdicts(self):
        """A signer repeats what they were asked to sign."""
        for gate, verdict in (("G0", "approve_with_constraint"), ("G0", "redirect")):
            StaleMark.objects.update(settled_at=timezone.now())
            self.feature.decide(self.feature.ask(gate), verdict, statement=f"Without {word('intent')}.")
        StaleMark.objects.update(settled_at=timezone.now())
        for gate in ("G0", "G1.5"):
            self.feature.approve(gate)

    def classify(self, *ids):
        apply_changes(self.product.as_system(), [Update(pk, classification="sensitive") for pk in ids])


@pytest.fixture(scope="module")
def world(module_db):
    return Planted(Team())


def holders(kind):
    return Item.objects.filter(revisions__state__values__icontains=word(kind)).distinct()


def still_open(items):
    return sorted(item.ref for item in items if item.classification not in ("sensitive", "regulated"))


def test_every_kind_of_copy_is_made(world):
    """Or the tests below could pass for want of anything to find."""
    copies = {
        kind: {item.kind for item in holders(kind).exclude(pk=pk)} for kind, pk in world.originals.items()
    }
    assert {kind: " ".join(sorted(found)) for kind, found in copies.items() if found} == {
        "area": "spec",
        "audit_entry": "lesson workspace_lesson",
        "backlog": "spec",
        "code_ref": "task",
        "criterion": "audit_entry test_row",
        "edge_case": "failure_test",
        "failure_test": "failure_test task",
        "intake": "question",
        "intent": "direction scope",
        "metric": "fact",
        "option": "decision",
        "persona": "question role",
        "question": "clarification decision",
        "requirement": "decision test_row",
        "spec_risk": "failure_test",
        "state_row": "state_row",
        "test_row": "task test_row",
    }


def test_classifying_any_one_original_classifies_all_that_holds_its_word(world):
    for kind, pk in world.originals.items():
        with transaction.atomic():
            world.classify(pk)
            assert still_open(holders(kind)) == [], kind
            transaction.set_rollback(True)


def everything_outsiders_get(world):
    viewer = world.team.client(world.team.viewer)
    yield from ((url, text_of(response)) for url, response in world.pages(viewer))
    for item in Item.objects.filter(space__workspace=world.team.workspace):
        routes = ("source", "source-original") if item.kind == "source" else ()
        for url in (reverse(route, args=[item.pk]) for route in ("item-details", *routes)):
            yield url, text_of(viewer.get(url))
    yield from everything_shown(world)
    for name, exporter in SHAREABLE.items():
        for from_signed in {False, exporter.has_signed_edition}:
            address = world.share(name, from_signed=from_signed)
            yield f"link to {name}", Client().get(address).text
    for name in (name for name, each in EXPORTERS.items() if each.group and "pdf" in each.suffixes):
        pages = export_pdf(world.space, f"{name}.pdf").pages
        yield f"{name}.pdf", "".join("".join(page.extract_text() for page in pages).split())


def test_no_viewer_token_or_share_link_gets_a_word_even_after_its_item_is_reworded_and_lowered(world):
    needs_pdf()
    world.classify(*world.originals.values())

    def leaks():
        found = ((place, set(PLANTED.findall(text))) for place, text in everything_outsiders_get(world))
        return {place: words for place, words in found if words}

    assert leaks() == {}
    harmless = {"state_row": {"conditions": "Full = true"}}
    for kind, pk in sorted(world.originals.items(), key=lambda pair: pair[1]):
        values = free_text(item_kinds[kind], "Harmless") | harmless.get(kind, {})
        apply_changes(world.product.as_system(), [Update(pk, values=values, classification="internal")])
    assert leaks() == {}
