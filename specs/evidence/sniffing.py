"""Tells a JUnit report from other files by its first element. It needs no Django."""

import json
import re

HEAD = 65_536
SUITES = ("testsuites", "testsuite")
# After any comments, declarations and instructions.
FIRST_ELEMENT = re.compile(r"\s*(?:<!--.*?-->\s*|<[?!][^<]*)*+<(?:\w+:)?([\w-]+)", re.DOTALL)


def first_element(content: bytes) -> str | None:
    first = FIRST_ELEMENT.match(content[:HEAD].decode(json.detect_encoding(content), "ignore"))
    return first[1] if first else None


def is_junit(content: bytes) -> bool:
    return first_element(content) in SUITES
