"""`disco verify`: checks an exported log, with no database and no Django."""

import json
from pathlib import Path
from typing import Any

import click

from disco.cli.terminal import say
from disco.common.errors import Invalid
from disco.signoff.chain import Json, Keyring, fingerprint, is_tip
from disco.signoff.verify_export import Report, verify


@click.command("verify")
@click.argument("file", type=Path, help="A log from `disco export FEATURE log`.")
@click.option(
    "--key", "key_files", type=Path, multiple=True, metavar="PUBLIC_KEY_FILE", help="Trust only this key."
)
@click.option("--tip", type=Path, metavar="RECEIPT", help="A receipt, or an earlier export.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def verify_log(file: Path, key_files: tuple[Path, ...], tip: Path | None, as_json: bool) -> int:
    """Check an exported log offline."""
    document, keys = _read_json(file), _read_keys(key_files)
    receipt = _read_receipt(tip) if tip else None
    try:
        report = verify(document, known_keys=keys, receipt=receipt)
    except Invalid as error:
        raise Invalid(f"{file}: {error}.") from error
    if as_json:
        print(_as_json(report))
    else:
        say(*_as_lines(report))
    return 1 if report.problems else 0


def _read_text(path: Path) -> str:
    try:
        content = path.read_bytes()
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise Invalid(f"{path}: cannot be read ({error.strerror}).") from error
    except UnicodeDecodeError as error:
        raise Invalid(f"{path}: is not text.") from error


def _read_json(path: Path) -> Any:
    try:
        return json.loads(_read_text(path), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise Invalid(f"{path}: line {error.lineno}: is not JSON ({error.msg}).") from error
    except RecursionError as error:
        raise Invalid(f"{path}: is nested too deeply to be a log.") from error
    except ValueError as error:
        raise Invalid(f"{path}: is not JSON that Disco writes ({error}).") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    """Refuses a repeated name: a reader could see the first value, while the second is the one checked."""
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("a name stands twice in one object")
    return found


def _read_keys(paths: tuple[Path, ...]) -> Keyring:
    keys = {}
    for path in paths:
        pem = _read_text(path)
        try:
            keys[fingerprint(pem)] = pem
        except ValueError as error:
            raise Invalid(f"{path}: is {error}.") from error
    return keys


def _read_receipt(path: Path) -> Json:
    found = _read_json(path)
    tip = found.get("tip", found) if isinstance(found, dict) else None
    if not isinstance(tip, dict) or not is_tip(tip):
        raise Invalid(f"{path}: is not a receipt from Disco.")
    return tip


def _as_json(report: Report) -> str:
    fields = {name: value for name, value in vars(report).items() if name != "rounds"}
    return json.dumps({"valid": not report.problems, **fields}, indent=2)


def _as_lines(report: Report) -> list[str]:
    lines = [f"Log of {report.name}: {report.entries} entries."]
    lines += [f"Key {name}" for name in report.fingerprints]
    if report.problems:
        lines += ["FAILED.", *(f"  {problem}" for problem in report.problems)]
    else:
        for asked in report.rounds:
            fate = ", later voided" * asked.voided + ", in force" * (asked.uid in report.in_force)
            lines.append(f"{asked.kind}: {asked.outcome or 'open'}{fate}")
            lines += [
                f"  {signed.at:%Y-%m-%d %H:%M} UTC  {signed.name} ({signed.seat}): {signed.verdict}"
                for signed in asked.signatures
            ]
        lines += ["The build is paused."] * report.is_paused
        lines.append("Verified: the chain, the signatures and the signed content all match.")
        if report.withheld:
            lines.append(f"{report.withheld} texts are withheld; their digests are still covered.")
        lines += [f"Not proven: {claim}" for claim in report.unproven]
    return lines
