"""Times a long document in Chromium: until it can be read, until it can be edited, a keystroke and a save."""

import argparse
import json
import random
import sys
from statistics import median, quantiles
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from tests import needs
from tests.browser.steps import DEMO, post_feature
from tests.installation import Installation, scratch_folder

TARGETS = {"Readable": 1000, "Editable": 2000, "A keystroke, 95th percentile": 16}
WORDS = "the a member class seat offer line desk roster studio holds sends shows frees joins after when each"
KEYSTROKES = "Typed into the middle of a long document, at the pace of a quick typist. " * 3

# A keystroke counts from the key to the end of the layout that follows it.
PROBES = """
const note = (name) => () =>
  requestAnimationFrame(() => setTimeout(() => (window[name] = performance.now())));
addEventListener("DOMContentLoaded", note("readable"));
document.addEventListener("editor-ready", note("editable"));
window.keystrokes = [];
addEventListener("keydown", ({ timeStamp }) => (window.pressed = timeStamp), true);
addEventListener("input", () => document.body.offsetHeight && keystrokes.push(performance.now() - pressed));
"""


def edits(count: int) -> list[dict[str, Any]]:
    """Sections of 25 blocks: a heading, prose, tracked requirements and a table."""
    chance = random.Random(count)

    def sentence() -> str:
        return " ".join(chance.choices(WORDS.split(), k=chance.randint(8, 18))).capitalize() + "."

    section = [
        lambda: {"style": "heading", "depth": 2, "text": sentence()[:30]},
        *[lambda: {"text": f"{sentence()} **{sentence()}** {sentence()}"}] * 8,
        *[lambda: {"style": "bullet", "text": sentence(), "track": "requirement"}] * 8,
        *[lambda: {"style": "bullet", "depth": 1, "text": sentence()}] * 3,
        lambda: {"style": "table", "text": "| Step | Who | When |"},
        *[lambda: {"style": "row", "text": f"| {sentence()} | The desk | June |"}] * 4,
    ]
    return [{"id": f"b{at}", **section[at % len(section)]()} for at in range(count)]


def logged_in(browser: Browser, disco: Installation, role: str) -> Page:
    page = browser.new_context(base_url=disco.url, viewport={"width": 1360, "height": 860}).new_page()
    page.add_init_script(PROBES)
    page.goto("/")
    page.fill("[name=login]", disco.logins[role][0])
    page.fill("[name=password]", disco.logins[role][1])
    page.keyboard.press("Enter")
    page.wait_for_url(f"**{DEMO}")
    return page


def load(page: Page, address: str, moment: str) -> float:
    page.goto("about:blank")
    page.goto(address)
    # Not wait_for_function, which the page's security policy refuses.
    while (reached := page.evaluate(f"window.{moment}")) is None:
        page.wait_for_timeout(100)
    return reached


def measure(browser: Browser, disco: Installation, blocks: int, runs: int) -> dict[str, float]:
    author, reader = (logged_in(browser, disco, role) for role in ("product", "viewer"))
    address = f"{post_feature(author, 'Long')}document/"
    load(author, address, "editable")
    token = next(cookie["value"] for cookie in author.context.cookies() if cookie["name"] == "csrftoken")
    form = {"batch": json.dumps({"id": "all", "edits": edits(blocks)}), "csrfmiddlewaretoken": token}
    save = f"{author.locator('#document').get_attribute('data-address')}save/"
    author.goto("about:blank")
    assert author.request.post(save, form=dict(form), timeout=120_000).ok
    readable = [load(reader, address, "readable") for _ in range(runs)]
    reader.close()
    editable = [load(author, address, "editable") for _ in range(runs)]
    saves: list[float] = []
    author.on(
        "requestfinished",
        lambda sent: saves.append(sent.timing["responseEnd"]) if "/save/" in sent.url else None,
    )
    author.locator(f"[data-block-id=b{blocks // 50 * 25 + 1}]").click()
    author.keyboard.type(KEYSTROKES, delay=90)
    typed = author.evaluate("keystrokes")
    assert len(typed) == len(KEYSTROKES)
    return {
        "Readable, first load": readable[0],
        "Readable": median(readable),
        "Editable": median(editable),
        "A keystroke, median": median(typed),
        "A keystroke, 95th percentile": quantiles(typed, n=20)[-1],
        "A save, median": median(saves),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--blocks", type=int, default=3000)
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with (
        scratch_folder() as folder,
        Installation(folder / "home").start("--demo") as disco,
        sync_playwright() as playwright,
    ):
        figures = measure(
            playwright.chromium.launch(executable_path=needs.headless_chromium()),
            disco,
            options.blocks,
            options.runs,
        )
    for name, milliseconds in figures.items():
        print(f"{name:30} {milliseconds:7.1f} ms" + (f"   target {TARGETS[name]}" if name in TARGETS else ""))
    return int(any(figures[name] > target for name, target in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())
