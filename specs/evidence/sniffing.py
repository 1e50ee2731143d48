"""Tells a JUnit report from other files by its first element. It needs no Django."""

import json
import re

HEAD = 65_536
SUITES = ("testsuites", "testsuite")
# After any comments, declarations and instructions.
FIRST_ELEMENT = re.compile(r"\s*(?:<!--.*?-->\s*|<[?!][^<]*)*+<(?:\w+:)?([\w-]+)", re.DOTALL)


def is_junit(content: bytes) -> bool:
    first = FIRST_ELEMENT.match(content[:HEAD].decode(json.detect_encoding(content), "ignore"))
    return first is not None and first[1] in SUITES
