"""Steps in the document editor."""

import re
from itertools import count

from playwright.sync_api import expect

from disco.documents.blocks import Block, write_markdown
from tests.browser.steps import post_feature

numbers = count(1)

PASTE = """([html, text]) => {
    const clipboardData = new DataTransfer();
    if (html) clipboardData.setData("text/html", html);
    clipboardData.setData("text/plain", text);
    const event = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true });
    document.activeElement.dispatchEvent(event);
}"""
SELECT = """([words, edge]) => {
    const root = document.getElementById("document-text");
    root.querySelector(".ProseMirror")?.focus();
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const node = walker.currentNode, start = node.data.indexOf(words), end = start + words.length;
        if (start < 0) continue;
        const [from, to] = [edge === "after" ? end : start, edge === "before" ? start : end];
        getSelection().setBaseAndExtent(node, from, node, to);
        // The editor learns of it from this event.
        document.dispatchEvent(new Event("selectionchange"));
        return new Promise((resolve) => setTimeout(resolve, 30));
    }
    throw new Error(`No text has: ${words}`);
}"""


def open_editor(page, address):
    page.goto(address)
    page.wait_for_selector(".ProseMirror")
    return page


def new_document(page, markdown=""):
    """Starts a feature, and puts this in the place of its template. Returns the document's address."""
    feature = re.match(r".*/f/[^/]+/", post_feature(page, f"Draft {next(numbers)}"))[0]
    open_editor(page, f"{feature}document/")
    page.locator(".ProseMirror").focus()
    page.keyboard.press("Control+a")
    page.keyboard.press("Delete")
    saved(page)
    if markdown:
        paste(page, text=markdown)
        saved(page)
    return page.url


def paste(page, html="", text="words"):
    page.evaluate(PASTE, [html, text])


def select(page, words, edge=""):
    """Selects these words, or with `edge` puts the caret "before" or "after" them."""
    page.evaluate(SELECT, [words, edge])


def write(page, text):
    for part in re.split(r"([\n\t])", text):
        if part in ("\n", "\t"):
            page.keyboard.press("Enter" if part == "\n" else "Tab")
        else:
            page.keyboard.type(part)


def choose(page, label):
    page.get_by_role("option", name=label).first.click()


def saved(page):
    expect(page.locator("#save-state")).to_have_text("Saved")


def stored_blocks(page):
    return page.request.get(page.locator("#document").get_attribute("data-address") + "blocks/").json()[
        "blocks"
    ]


def stored(page):
    """The document as the server has it, once the page has saved."""
    saved(page)
    return write_markdown(Block(b["style"], b["text"], b["depth"], b["start"]) for b in stored_blocks(page))


def stored_keys(page):
    saved(page)
    return {block["facts"]["key"]: block["text"] for block in stored_blocks(page) if "key" in block["facts"]}


def block(page, words):
    return page.locator("#document-text [data-block-id]", has_text=words).last
