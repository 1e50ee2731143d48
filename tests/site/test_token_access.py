"""Every route of the API, with each token that should not get through. A new route is covered by itself."""

import re
import zipfile
from io import BytesIO
from pathlib import Path

from django.core.files.uploadedfile import SimpleUploadedFile

from disco.base.accounts.models import Membership
from disco.base.jobs.models import Job
from disco.base.jobs.queueing import enqueue
from disco.base.tokens.issuing import revoke_token
from disco.base.tokens.recognising import recognise
from disco.exchange.api.application import ROOT, schema
from disco.exchange.service.files import list_exports
from disco.exchange.service.shapes import Paging
from tests.site.world import World, stored_state
from tests.specs.evidence.making import case, xml
from tests.specs.grounding.code import FILES, zipped
from tests.team import Team
from tests.tokens import Api, secret_of

ROUTES = {
    operation["operationId"]: (method, "/" + path.removeprefix(ROOT))
    for path, methods in schema()["paths"].items()
    for method, operation in methods.items()
}
WRITING = {name for name, (method, _) in ROUTES.items() if method != "get"}
# The world's spec is not signed. tests/exchange/api calls these on one that is.
NEED_A_SIGNATURE = {"get_hand_off", "get_hand_off_zip", "upload_results"}


class Caller:
    def __init__(self, world):
        team = world.team
        job = enqueue("snapshot-zip", workspace_id=team.workspace.pk, requested_by=team.founder.user)
        # A new parameter has to be given a value here.
        self.values = {"feature": world.space.slug, "spec": "SPEC-001", "key": world.persona.ref}
        self.values |= {"name": "brd.html", "job": job.pk}

    def call(self, api, name, /, **values):
        method, path = ROUTES[name]
        fields = {
            "search": {"query": "words"},
            "propose": {"add": [{"kind": "persona", "values": {"title": "The Newcomer"}}]},
            "upload_results": {"file": SimpleUploadedFile("r.xml", xml(case("test_a"))), "commit": "abcd"},
            "upload_snapshot": {"file": SimpleUploadedFile("c.zip", zipped(FILES)), "repository": "shop"},
        }
        return getattr(api, method)(path.format(**self.values | values), **fields.get(name, {}))

    def statuses(self, api, names=ROUTES):
        return {name: self.call(api, name).status_code for name in names}


def state():
    return {**stored_state(), "tokens.Token": None, "jobs": Job.objects.count()}


def test_each_token_gets_as_far_as_its_scope_member_and_workspace_allow(team):
    world, others = World(team), Team("Rival")
    revoked = secret_of(team, team.founder)
    revoke_token(team.admin, recognise(f"Bearer {revoked}"))
    logged_in = Api("")
    logged_in.client.force_login(team.founder.user)
    # The same person, with every role in both.
    roles = list(team.founder.roles_in(team.workspace.pk))
    Membership.objects.create(workspace=others.workspace, user=team.founder.user, roles=roles)
    elsewhere = Api.of(others, team.founder.refreshed())
    full, upload, read = (Api.of(team, team.founder, scope) for scope in ("write", "upload", "read"))
    viewer, caller = Api.of(team, team.viewer), Caller(world)
    before = state()

    for api in (Api(""), Api("disco_unknown"), Api(revoked), logged_in):
        assert set(caller.statuses(api).values()) == {401}
    usual = {name: 409 if name in NEED_A_SIGNATURE else 200 for name in ROUTES} | {"upload_snapshot": 202}
    assert caller.statuses(read) == usual | dict.fromkeys(WRITING, 403)
    assert caller.statuses(viewer) == usual | dict.fromkeys(WRITING, 403) | {"get_job": 404}
    assert caller.call(upload, "propose").status_code == 403
    for name, (method, path) in ROUTES.items():
        if "{" in path:
            assert caller.call(elsewhere, name).status_code == 404, name
        elif method == "get" and name not in ("get_me", "list_kinds", "list_exports"):
            assert caller.call(elsewhere, name).json()["total"] == 0, name
            assert caller.call(read, name).json()["total"] > 0, name
    assert state() == before

    # Otherwise those requests could be failing merely because they are malformed.
    assert caller.statuses(full, WRITING) == {name: usual[name] for name in WRITING}
    assert caller.call(upload, "upload_snapshot").status_code == 202


def everything_shown(world):
    api, caller = Api.of(world.team, world.team.founder), Caller(world)
    exports = [each.name for each in list_exports(Paging()).entries if not each.name.endswith(".pdf")]
    answers = {name: caller.call(api, name) for name in ROUTES if name not in WRITING}
    answers |= {name: caller.call(api, "get_export", name=name) for name in exports}
    answers["context"] = caller.call(api, "list_items", feature="_context")
    answers["all items"] = api.get(f"/features/{world.space.slug}/items", limit=500)
    for name, response in answers.items():
        assert response.status_code < 500, name
        content = response.content
        if zipfile.is_zipfile(BytesIO(content)):
            with zipfile.ZipFile(BytesIO(content)) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
        yield name, content.decode(errors="replace")


def test_no_route_shows_a_token_what_is_classified_whatever_its_members_roles(team):
    shown = dict(everything_shown(World(team, "Confidential words", classification="sensitive")))
    assert [name for name, text in shown.items() if "Confidential" in text] == []
    assert len(re.findall(r'"withheld": true', shown["all items"])) > 50


def test_no_route_can_sign():
    assert {"propose", "upload_results", "upload_snapshot"} == WRITING


def test_the_routes_are_those_that_the_manual_promises():
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text().replace("…", "/features/{feature}")
    promised = re.findall(r"^\| `(GET|POST) (\S+)` \| `(\w+)` ", manual, re.MULTILINE)
    assert {name: (method.lower(), path) for method, path, name in promised} == ROUTES
