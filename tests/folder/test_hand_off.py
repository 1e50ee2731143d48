import json

import pytest
from django.urls import reverse

from disco.common.archives import Archive
from disco.common.errors import Refused
from disco.exporters.hand_off import BRIEF, DOCUMENT, RECEIPT, SIGN_OFFS
from disco.signoff.export import export_log
from specs.generation_brief import FEATURE
from specs.reviews import names
from tests.documents.documents import Document
from tests.exporters.reading import export_files
from tests.folder.folders import HOME, SPEC, give_out, outcomes, take_in
from tests.memory import remembered
from tests.specs.drafting import Draft

PLAN = f"{HOME}specs/SPEC-001/PLAN.md"


@pytest.fixture
@remembered
def draft(feature):
    return Draft(feature.sign_through("G2")).as_copy_change()


def test_it_is_refused_until_signed_and_then_keeps_the_signed_words(team, draft):
    space = draft.feature.space
    with pytest.raises(Refused, match=r"SPEC-001 cannot be handed off yet\. .* comes first"):
        export_files(team.engineer, space, "hand-off.zip", spec="SPEC-001")
    draft.sign_through(names.READINESS)
    draft.feature.edit(draft["FR-1"], text="The button must read “Join”.")
    spec = export_files(team.engineer, space, "hand-off.zip", spec="SPEC-001")[SPEC]
    assert ("“Join the line”" in spec, "“Join”" in spec) == (True, False)


def test_it_holds_that_spec_what_it_needs_and_who_signed(team, draft):
    feature = draft.feature
    cited = feature.add("question", title="Which words?", answer="Plain ones.", status="resolved")
    feature.add("question", title="Something unrelated?")
    other = Draft(feature, title="Another spec")
    feature.link(draft["FR-1"], "cites", cited, other.node)
    draft.sign_through(names.READINESS)
    draft.add("task", text="An unapproved task")

    archive = Archive(
        "a.zip", team.client(team.viewer).get(reverse("hand-off-download", args=[draft.node.id])).content
    )
    files = {path: archive.read(path).decode() for path in archive.files}
    everything = "".join(files.values())
    assert files[BRIEF].startswith("# Test Generation Brief: SPEC-001")
    assert f"`{SPEC}`: the spec." in files[BRIEF]
    assert "**Status**: Approved" in files[SPEC]
    assert "Which words?" in everything
    assert not any(left_out in everything for left_out in ("Another spec", "unapproved task"))
    assert [path for path, text in files.items() if "unrelated" in text] == [FEATURE]
    assert "| Engineer Person | Engineer | " in files[SIGN_OFFS]
    assert feature.signoffs.get(names.READINESS, draft.node.id).passed.digest in files[SIGN_OFFS]
    assert json.loads(files[RECEIPT])["hash"] == export_log(feature.space)["entries"][-1]["hash"]
    assert outcomes(take_in(team, files)[1]) == {}


def test_it_carries_the_specs_document(team, draft):
    Document(draft.feature, "## Why\n\nMembers miss the button.", spec=draft.node)
    draft.sign_through(names.READINESS)
    files = export_files(team.engineer, draft.feature.space, "hand-off.zip", spec="SPEC-001")
    assert all(words in files[DOCUMENT] for words in ("## Why\n\nMembers miss the button.", "**FR-1**"))
    assert "Members miss the button." in files[f"{HOME}specs/SPEC-001/document.md"]
    assert outcomes(take_in(team, files)[1]) == {}


def test_the_plan_comes_along_once_approved_and_classified_words_do_not(team, draft):
    draft.sign_through(names.PLAN)
    draft.feature.edit(draft["AC-1"], classification="sensitive")
    files = export_files(team.engineer, draft.feature.space, "hand-off.zip", spec="SPEC-001")
    assert f"`{PLAN}`: the approved plan." in files[BRIEF]
    assert "regulated: SPEC-001/AC-1." in files[BRIEF]
    assert "A full class shows it" not in "".join(files.values())


def test_the_folder_can_be_made_from_the_signed_revisions(draft):
    draft.sign_through(names.PM_REVIEW)
    draft.feature.edit(draft["FR-1"], text="Edited afterwards.")
    signed = give_out(draft.feature.space, from_signed=True)[SPEC]
    assert "Join the line" in signed
    assert "Edited afterwards" not in signed
    assert "Test Boundary Map" not in signed


def test_the_brief_asks_for_a_plan_only_until_one_is_approved(team, draft):
    def told():
        download = export_files(team.engineer, draft.feature.space, "hand-off.zip", spec="SPEC-001")[BRIEF]
        page = team.client(team.engineer).get(draft.url("hand-off")).text
        return {("Write a plan" in text, "an engineer has approved" in text) for text in (download, page)}

    draft.sign_through(names.READINESS)
    assert told() == {(True, False)}
    draft.sign_through(names.PLAN)
    assert told() == {(False, True)}
