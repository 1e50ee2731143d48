"""Where features and specs stand."""

from django.conf import settings

from disco.base.records.graph import Node
from disco.base.records.models import Space
from disco.base.records.withholding import placeholder
from disco.base.signoff.board import Board, Signoff
from disco.base.signoff.loading import load_board, load_boards
from disco.exchange.service import shapes
from disco.exchange.service.caller import Caller, url_of
from disco.exchange.service.shapes import Page, Paging
from discovery.progress import progress_of
from specs.lifecycle import SpecState


def list_features(caller: Caller, paging: Paging) -> Page[shapes.Feature]:
    boards = load_boards(paging.cut(caller.features, lambda space: space).entries)
    return paging.cut(caller.features, lambda space: _feature(space, boards[space.pk]))


def get_feature(caller: Caller, feature: str) -> shapes.Feature:
    space = caller.feature(feature)
    return _feature(space, load_board(space))


def list_specs(
    caller: Caller, paging: Paging, *, feature: str = "", ready: bool = False
) -> Page[shapes.Spec]:
    spaces = [caller.feature(feature)] if feature else caller.features
    boards = load_boards(spaces)
    states = [
        (space, SpecState(boards[space.pk], spec))
        for space in spaces
        for spec in boards[space.pk].graph.of("spec")
    ]
    wanted = [(space, state) for space, state in states if not ready or not _waiting_for(state)]
    return paging.cut(wanted, lambda pair: _spec(*pair))


def _feature(space: Space, board: Board) -> shapes.Feature:
    progress = progress_of(board)
    return shapes.Feature(
        slug=space.slug,
        name=space.name,
        stage=progress.stage,
        next=progress.headline,
        version=space.version,
        gates=[*map(_signoff, board.ladder)],
        url=settings.DISCO_URL + space.get_absolute_url(),
    )


def _spec(space: Space, state: SpecState) -> shapes.Spec:
    spec: Node = placeholder(state.spec) if state.spec.is_classified else state.spec
    waiting_for = _waiting_for(state)
    return shapes.Spec(
        feature=space.slug,
        key=spec.ref,
        title=spec.title,
        status=state.status.value,
        ready=not waiting_for,
        waiting_for=waiting_for,
        signoffs=[*map(_signoff, state.ladder)],
        url=url_of(spec),
    )


def _waiting_for(state: SpecState) -> list[str]:
    if state.spec.is_classified:
        return [f"It is {state.spec.classification}, so only a person can fetch it."]
    return [gap.message for gap in state.hand_off_gaps]


def _signoff(signoff: Signoff) -> shapes.Signoff:
    signatures = signoff.passed.signatures if signoff.passed else ()
    return shapes.Signoff(
        name=signoff.kind.name,
        label=signoff.kind.label,
        status=signoff.status.value,
        signed_by=list(dict.fromkeys(each.name for each in signatures)),
    )
