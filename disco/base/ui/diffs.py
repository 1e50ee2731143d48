import re
from difflib import SequenceMatcher

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

WORDS = re.compile(r"\s+|\w+|[^\w\s]")
# Matching is quadratic, so long texts are compared line by line.
MOST_WORDS = 3000
LEAST_SIMILARITY = 0.4


def word_diff(old: str, new: str) -> SafeString:
    before, after = WORDS.findall(old), WORDS.findall(new)
    is_long = max(len(before), len(after)) > MOST_WORDS
    if is_long:
        before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    matcher = SequenceMatcher(None, before, after, autojunk=is_long)
    steps = matcher.get_opcodes()
    if SequenceMatcher(None, old.split()[:MOST_WORDS], new.split()[:MOST_WORDS]).ratio() < LEAST_SIMILARITY:
        # A rewrite reads better whole than as confetti.
        steps = [("replace", 0, len(before), 0, len(after))]
    parts: list[str] = []
    for step, start, end, new_start, new_end in steps:
        removed, added = "".join(before[start:end]), "".join(after[new_start:new_end])
        if step == "equal":
            parts.append(removed)
            continue
        if removed:
            parts.append(format_html("<del>{}</del>", removed))
        if added:
            parts.append(format_html("<ins>{}</ins>", added))
    return format_html_join("", "{}", ((part,) for part in parts))
