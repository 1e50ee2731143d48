"""Whether a document counts as signed, and its record of who signed what."""

from collections.abc import Iterator, Sequence

from disco.accounts.roles import Role
from disco.common.tags import stamp
from disco.exporters.documents.edition import Edition
from disco.exporters.documents.model import (
    Badge,
    Block,
    Cell,
    Code,
    Details,
    Facts,
    Notice,
    Prose,
    Section,
    Strong,
    Table,
    Tone,
    aside,
    line,
)
from disco.items.graph import Node
from disco.items.withholding import PLACEHOLDER
from disco.signoff.ledger import APPROVE, PASSED, Round, Signature
from disco.signoff.status import Signoff, Status
from discovery.gates import names
from discovery.progress import awaited_at, progress_of
from specs.reviews.names import PM_REVIEW

GATES = (names.VISION, names.SCOPE, names.BRIEF)
TONES = {
    Status.PASSED: Tone.GOOD,
    Status.AUTOMATIC: Tone.GOOD,
    Status.OPEN: Tone.WAITING,
    Status.CHANGED: Tone.BAD,
    Status.LAPSED: Tone.BAD,
}
COLUMNS = ("Name and role", "Time", "Meaning", "Rationale")
SPEC_COLUMNS = ("Sign-off", "Name, role and time", "Meaning and rationale")


def needed_signoffs(edition: Edition, *, with_specs: bool) -> list[Signoff]:
    specs = edition.graph.of("spec") if with_specs else []
    return [*map(edition.signoffs.get, GATES), *(edition.signoffs.get(PM_REVIEW, spec.id) for spec in specs)]


def why_draft(edition: Edition, *, with_specs: bool) -> str:
    """Returns why the document is a draft, or "" once its content is signed."""
    if edition.signoffs.ledger.is_broken:
        return "The log of signatures cannot be trusted."
    if not edition.is_from_signed and not (progress := progress_of(edition.signoffs)).is_active:
        return progress.headline
    if not edition.is_from_signed and edition.signoffs.accepted is not edition.signoffs.graph:
        return "It holds proposals that nobody has accepted or signed."
    for signoff in needed_signoffs(edition, with_specs=with_specs):
        shown = edition.signoffs.version.get(*signoff.key) if edition.is_from_signed else signoff
        if not (shown.stands if edition.is_from_signed else shown.holds):
            return _lack(shown if edition.is_from_signed else shown.blocker or shown)
    return "It has no spec with a PM review yet." if with_specs and not edition.graph.of("spec") else ""


def _lack(signoff: Signoff) -> str:
    if signoff.passed:
        return f"Content has changed since {signoff.label}."
    return f"{signoff.label} has not passed."


def signed_items(edition: Edition) -> frozenset[int]:
    """The items that a signature covers just as this edition prints them."""
    return (edition.signoffs.version if edition.is_from_signed else edition.signoffs).covered


def alarms(edition: Edition) -> list[Notice]:
    return [
        Notice("Alarm in the log of signatures", alarm, Tone.BAD) for alarm in edition.signoffs.ledger.alarms
    ]


def status_badge(signoff: Signoff) -> Badge:
    return Badge(str(signoff.status.label), TONES.get(signoff.status, Tone.PLAIN))


def signoff_sections(edition: Edition, signoffs: Sequence[Signoff]) -> list[Section]:
    """A section for each gate, and one table for all the sign-offs of each spec."""
    by_spec: dict[Node, list[Signoff]] = {}
    for signoff in signoffs:
        if signoff.subject:
            by_spec.setdefault(signoff.subject, []).append(signoff)
    gates = [Section(gate.label, list(_record(edition, gate))) for gate in signoffs if not gate.subject]
    return [*gates, *(_spec_section(edition, spec, own) for spec, own in by_spec.items())]


def signature_table(edition: Edition, signoffs: Sequence[Signoff]) -> list[Block]:
    """All the signatures in one table. What each verdict means is said once, beneath it."""
    rows: list[list[Cell]] = []
    meanings: dict[str, None] = {}
    for signoff in signoffs:
        badge, words, rounds = _standing(edition, signoff)
        given: list[Block] = []
        for asked in rounds:
            for signature in asked.signatures:
                label, role = _verdict(signoff, signature), Role(signature.seat).label
                meanings[f"{label} means: “{signature.meaning}”"] = None
                who = f"{signature.name} ({role}), {stamp(signature.at)}:"
                given += [line(who, Strong(label), *_fate(signoff, asked))]
                given += [Details(reasons)] if (reasons := _rationale(edition, asked, signature)) else []
        rows.append([[line(Strong(signoff.label), badge), aside(words)], given])
    if not meanings:
        return [Table(["Sign-off"], [row[:1] for row in rows])]
    return [Table(["Sign-off", "Signatures"], rows), aside(*meanings)]


def digests(edition: Edition, signoffs: Sequence[Signoff]) -> list[Block]:
    """What it takes to check the signatures offline."""
    if not (entries := edition.signoffs.ledger.entries):
        return []
    rows = [(each.label, asked.digest) for each in signoffs for asked in _standing(edition, each)[2]]
    rows.append((f"The log of signatures, up to entry {len(entries)}", entries[-1].hash))
    return [
        aside("To check the signatures offline, export the log and run", Code("disco verify"), "on it."),
        *(aside(f"{label}:", Code(digest)) for label, digest in rows),
    ]


def shown_rounds(signoff: Signoff) -> list[Round]:
    """The request that passed, and the latest verdicts after it. The log has the rest."""
    answered = [asked for asked in signoff.history if asked.signatures]
    return [asked for asked in answered if asked is signoff.passed or asked is answered[-1]]


def log_facts(edition: Edition) -> list[Block]:
    entries = edition.signoffs.ledger.entries
    if not entries:
        return [line("The log has no entries yet.")]
    return [
        Facts([("Entries", line(str(len(entries)))), ("Digest of the latest", line(Code(entries[-1].hash)))]),
        aside("To check these signatures offline, export the log and run", Code("disco verify"), "on it."),
    ]


def _record(edition: Edition, signoff: Signoff) -> Iterator[Block]:
    badge, words, rounds = _standing(edition, signoff)
    yield line(badge, words)
    for asked in rounds:
        rows = [_signature_row(edition, signoff, asked, signature) for signature in asked.signatures]
        yield Table(COLUMNS, rows)
        yield _digest(signoff, asked)


def _spec_section(edition: Edition, spec: Node, signoffs: Sequence[Signoff]) -> Section:
    rows: list[list[Cell]] = []
    for signoff in signoffs:
        badge, words, rounds = _standing(edition, signoff)
        lead: Cell = [line(Strong(signoff.kind.label), badge), aside(words)]
        if not rounds:
            rows.append([lead, [], []])
        for asked in rounds:
            for signature in asked.signatures:
                who, when, meaning, rationale = _signature_row(edition, signoff, asked, signature)
                rows.append([lead, [*who, *when], [*meaning, *rationale, _digest(signoff, asked)]])
                lead = []
    return Section(f"Sign-offs of {spec.ref}", [Table(SPEC_COLUMNS, rows)])


def _standing(edition: Edition, signoff: Signoff) -> tuple[Badge, str, list[Round]]:
    covers = f"Covers {signoff.kind.covers}."
    if edition.is_from_signed and signoff.passed:
        since = "" if signoff.stands else " They have changed since; this edition has them as signed."
        return Badge("Signed", Tone.GOOD), covers + since, [signoff.passed]
    awaited = f" Waiting for {' and '.join(awaited_at(signoff))}." if signoff.open else ""
    # Whether it is ready to be asked for is the team's business, not the reader's.
    is_unasked = signoff.needs_signature and not (signoff.passed or signoff.unclosed)
    is_unsigned = is_unasked or signoff.status is Status.NOT_READY
    return (
        Badge("Not signed") if is_unsigned else status_badge(signoff),
        covers + awaited,
        shown_rounds(signoff),
    )


def _digest(signoff: Signoff, asked: Round) -> Block:
    return aside(*_fate(signoff, asked), "Content digest", Code(asked.digest))


def _fate(signoff: Signoff, asked: Round) -> list[Badge]:
    if asked.voided:
        return [Badge("Voided by a later verdict", Tone.BAD)]
    if asked is signoff.open and not signoff.matches(asked):
        return [Badge("Given for the text as it was sent, which has been edited since", Tone.BAD)]
    if asked is signoff.passed or asked is signoff.open:
        return []
    if asked.outcome == PASSED:
        return [Badge("Signed for a risk trigger that no longer fires")]
    return [Badge("This request did not pass")]


def _verdict(signoff: Signoff, signature: Signature) -> str:
    verdict = signoff.kind.verdict(signature.verdict)
    return verdict.label if verdict else signature.verdict


def _rationale(edition: Edition, asked: Round, signature: Signature) -> Cell:
    if edition.withholds(asked):
        return [line(PLACEHOLDER)]
    return [Prose(text) for text in (signature.rationale, signature.statement) if text]


def _signature_row(edition: Edition, signoff: Signoff, asked: Round, signature: Signature) -> list[Cell]:
    tone = Tone.GOOD if signature.verdict == APPROVE else Tone.WAITING
    return [
        [line(Strong(signature.name)), aside(str(Role(signature.seat).label))],
        [line(stamp(signature.at))],
        [line(Badge(_verdict(signoff, signature), tone)), line(signature.meaning)],
        _rationale(edition, asked, signature),
    ]
