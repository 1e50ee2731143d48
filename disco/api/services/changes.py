"""What differs between the hand-off that a coding agent was given and the one in force."""

from typing import Any

from pydantic import BaseModel, Field

from disco.api.services.caller import Caller
from disco.api.services.downloads import hand_off_request
from disco.api.services.schemas import Key, Pending
from disco.common.errors import Invalid
from disco.documents.outline import Entry, outline_of
from disco.documents.signing import has_words
from disco.exporters.hand_off import load_hand_off
from disco.hooks import item_kinds
from disco.items.graph import Node
from disco.items.kinds import is_passage
from disco.items.state import LINK_TYPES
from disco.signoff.loading import load_version
from specs.contents import ENDORSEMENT_KINDS
from specs.hand_off import HandOff
from specs.progress import SpecState


class Content(BaseModel):
    text: str = Field(description="Its block in the document, or else its text. Empty if it is withheld.")
    values: dict[str, Any] = Field(description="Its fields that a signature covers.")
    links: dict[str, list[str]] = Field(description="By link type, the keys that it links to.")
    signed: bool


class Difference(BaseModel):
    key: Key
    kind: str
    withheld: bool
    before: Content | None
    after: Content | None


class Changes(BaseModel):
    spec: str
    since: int
    version: int = Field(description="The version in force. Give it as `since` next time.")
    pending_change: Pending
    added: list[Difference]
    changed: list[Difference]
    removed: list[Difference]
    later: list[Difference] = Field(description="Moved to a later release. Do not build them now.")


def get_changes(caller: Caller, feature: str, spec: str, since: int) -> Changes:
    export = hand_off_request(caller, feature, spec)
    new = load_hand_off(export)
    assert new.version is not None
    try:
        then = load_version(export.space, since)
    except Invalid as error:
        raise Invalid(
            f"{error} Give the `version` of a hand-off. Today’s is {new.version}.", field="since"
        ) from error
    if new.spec.id not in then.graph:
        raise Invalid(
            f"{new.spec.key} is not in version {since}. Give the `version` of its hand-off.", field="since"
        )
    old = HandOff(SpecState(then, then.graph[new.spec.id]), new.today)
    before, after, later = _contents(old), _contents(new), {node.id for node in new.later}

    def difference(pk: int) -> Difference:
        nodes = [each.graph[pk] for each, has in ((old, before), (new, after)) if pk in has]
        node, withheld = nodes[-1], any(each.withheld for each in nodes)
        return Difference(
            key=node.ref, kind=node.kind, withheld=withheld, before=before.get(pk), after=after.get(pk)
        )

    def differs(pk: int) -> bool:
        if old.graph[pk].withheld or new.graph[pk].withheld:
            return old.graph[pk].digest != new.graph[pk].digest
        # Being signed since is no change to what it says.
        return before[pk].model_dump(exclude={"signed"}) != after[pk].model_dump(exclude={"signed"})

    return Changes(
        spec=new.spec.ref,
        since=since,
        version=new.version,
        added=[difference(pk) for pk in after if pk not in before],
        changed=[difference(pk) for pk in after if pk in before and differs(pk)],
        removed=[difference(pk) for pk in before if pk not in after and pk not in later],
        later=[difference(pk) for pk in before if pk in later],
        pending_change=new.pending_keys,
    )


def _contents(hand_off: HandOff) -> dict[int, Content]:
    """By id, the blocks of the two documents in order, and then the spec's other items."""
    graph, spec = hand_off.graph, hand_off.spec
    entries = (entry for each in (None, spec.id) for entry in outline_of(graph, each) if has_words(entry))
    blocks: dict[Node, Entry | None] = {entry.nodes[0]: entry for entry in entries if entry.nodes}
    for node in graph.subtree(spec):
        if not (is_passage(node) or node.kind in ENDORSEMENT_KINDS):
            blocks.setdefault(node, None)
    return {node.id: _content(hand_off, node, entry) for node, entry in blocks.items()}


def _content(hand_off: HandOff, node: Node, entry: Entry | None) -> Content:
    graph, has_fields = hand_off.graph, not (node.withheld or is_passage(node))
    types = sorted({edge.type for edge in graph.outgoing(node) if not LINK_TYPES[edge.type].derived})
    return Content(
        text=entry.block.text if entry else node.text,
        values=dict(item_kinds[node.kind].signed_content(node.values)) if has_fields else {},
        links={name: sorted(each.ref for each in graph.targets(node, name)) for name in types},
        signed=not hand_off.is_unsigned(node),
    )
