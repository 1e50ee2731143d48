"""`disco verify`, on a log of invented content in format version 1.

Every release must verify the files in `format_1`, so they are never made anew.
"""

import json
import subprocess
import sys
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from disco.cli.main import main
from disco.common.digests import digest
from disco.signoff.chain import GENESIS, entry_message, fingerprint, make_tip, public_pem, sign

KEPT = Path(__file__).with_name("format_1")
LOG, KEY, RECEIPT = (str(KEPT / name) for name in ("log.json", "key.pem", "receipt.json"))


def kept_log():
    return json.loads(Path(LOG).read_bytes())


@pytest.fixture
def verify(tmp_path, capsys):
    """Gives the exit code and all that was printed."""

    def run(content, *options):
        path = tmp_path / "log.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return main(["verify", str(path), *map(str, options)]), "".join(capsys.readouterr())

    return run


def signed_anew(entries, key):
    """A log that is flawless in itself, as the holder of `key` could make it."""
    name, previous, tip = fingerprint(public_pem(key)), GENESIS, kept_log()["tip"]
    for number, entry in enumerate(entries, 1):
        entry["body"] |= {"number": number, "previous": previous, "key": name}
        previous = digest(entry["body"])
        entry |= {"hash": previous, "key": name, "signature": sign(key, entry_message(previous))}
    tip = make_tip(key, log=tip["log"], name=tip["name"], number=len(entries), entry_hash=previous)
    return kept_log() | {"entries": entries, "tip": tip, "keys": [public_pem(key)]}


def test_the_kept_log_verifies_without_a_database(tmp_path):
    command = [sys.executable, "-m", "disco.cli", "verify", LOG, "--key", KEY, "--tip", RECEIPT]
    done = subprocess.run(command, env={"DISCO_HOME": str(tmp_path / "home")}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "Sponsor Person (sponsor): approve" in done.stdout
    assert fingerprint(Path(KEY).read_text()) in done.stdout
    assert "texts are withheld" in done.stdout
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize(
    ("options", "advice"),
    [([], ["--key", "--tip"]), (["--key", KEY], ["--tip"]), (["--tip", LOG], ["--key"])],
)
def test_it_says_what_stays_unproven(verify, options, advice):
    code, said = verify(kept_log(), *options)
    assert (code, said.count("Not proven")) == (0, len(advice))
    assert [option for option in ("--key", "--tip") if option in said] == advice


def test_json_is_all_that_it_prints(verify):
    code, said = verify(kept_log() | {"entries": []}, "--json")
    assert (code, json.loads(said)["valid"]) == (1, False)


@pytest.mark.parametrize(
    ("tamper", "problem"),
    [
        (lambda entries: entries[1]["body"]["actor"].update(name="Another"), "Entry 2 was edited"),
        (lambda entries: entries[1]["texts"]["rationale"].update(text="No."), "rationale does not match"),
        (lambda entries: entries[1].update(signature=entries[0]["signature"]), "signature was removed"),
        (lambda entries: entries[0]["frozen"]["content"]["INT-1"]["fields"].clear(), "INT-1 is not what"),
        (lambda entries: entries[0]["frozen"]["content"].pop("ASK-1"), "not those that were frozen"),
        (lambda entries: entries.pop(1), "Entry 2 is missing"),
        (lambda entries: entries.insert(0, entries.pop(1)), "out of order"),
        (lambda entries: entries.pop(), "cut short"),
    ],
)
def test_a_changed_log_fails(verify, tamper, problem):
    document = kept_log()
    tamper(document["entries"])
    code, said = verify(document)
    assert (code, problem in said, "Verified" in said) == (1, True, False)


def test_a_log_cut_back_to_an_earlier_tip_fails_only_against_a_later_receipt(verify):
    earlier = json.loads((KEPT / "earlier-receipt.json").read_bytes())
    cut = kept_log() | {"entries": kept_log()["entries"][: earlier["number"]], "tip": earlier}
    assert verify(kept_log(), "--tip", KEPT / "earlier-receipt.json")[0] == 0
    assert verify(cut, "--key", KEY)[0] == 0
    code, said = verify(cut, "--tip", RECEIPT)
    assert (code, "cut short" in said) == (1, True)


def test_a_log_rebuilt_with_another_key_fails_against_the_known_key_or_a_receipt(verify):
    rebuilt = signed_anew(kept_log()["entries"][:2], Ed25519PrivateKey.generate())
    assert [verify(rebuilt, *options)[0] for options in ([], ["--key", KEY], ["--tip", RECEIPT])] == [0, 1, 1]


def test_a_log_rebuilt_by_the_holder_of_the_key_fails_against_a_receipt(verify, tmp_path):
    key, receipt = Ed25519PrivateKey.generate(), tmp_path / "receipt.json"
    receipt.write_text(json.dumps(signed_anew(kept_log()["entries"], key)["tip"]))
    entries = kept_log()["entries"]
    entries[1]["body"]["actor"]["name"] = "Another"
    code, said = verify(signed_anew(entries, key), "--tip", receipt)
    assert (code, "was rebuilt" in said) == (1, True)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(b"", id="empty"),
        pytest.param(b"\x89PNG\xff\xfe", id="binary"),
        pytest.param(b"[]", id="other JSON"),
        pytest.param(b"[" * 200_000, id="deep"),
        pytest.param(b"9" * 5000, id="long number"),
        pytest.param(b'{"format": "disco-log", "version": 3}', id="later version"),
        pytest.param(b'{"format": "disco-log", "version": 0, "version": 1}', id="repeated name"),
    ],
)
def test_what_is_no_log_gets_one_line_and_exit_2(verify, content):
    code, said = verify(content)
    assert (code, said.count("\n"), "log.json: " in said) == (2, 1, True)


@pytest.mark.parametrize("options", [["--key", LOG], ["--tip", KEY], ["--key", KEPT], ["--tip", "absent"]])
def test_an_unusable_key_or_receipt_is_exit_2(verify, options):
    assert verify(kept_log(), *options)[0] == 2


def places(value, path=()):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for name, child in children:
        yield (*path, name)
        yield from places(child, (*path, name))


@pytest.mark.parametrize(
    "junk", ["\ud800", -1, [["x"]], {"x": float("nan")}], ids=lambda junk: type(junk).__name__
)
def test_junk_in_any_place_is_noticed_and_gives_no_traceback(verify, junk):
    earlier = json.loads((KEPT / "earlier-receipt.json").read_bytes())
    short = kept_log() | {"entries": kept_log()["entries"][:2], "tip": earlier}
    for *path, last in places(short):
        document = json.loads(json.dumps(short))
        reduce(getitem, path, document)[last] = junk
        assert verify(document)[0] in (1, 2), (*path, last)


@pytest.mark.parametrize(
    "place",
    [
        [],
        ["tip"],
        ["entries", 1],
        ["entries", 1, "texts", "rationale"],
        ["entries", 0, "frozen"],
        ["entries", 0, "frozen", "content", "INT-1"],
    ],
    ids=str,
)
def test_a_field_that_no_signature_covers_fails(verify, place):
    document = kept_log()
    reduce(getitem, place, document)["rationale"] = "Approved for every country."
    code, said = verify(document)
    assert (code, "“rationale”, which no signature covers" in said) == (1, True)


def test_frozen_content_on_a_verdict_fails(verify):
    document = kept_log()
    document["entries"][1]["frozen"] = document["entries"][0]["frozen"]
    assert verify(document)[0] == 1
