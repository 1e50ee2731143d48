"""Reads a BRD or an SRS in parts: its chapters, its appendices, and the author's words alone."""

import re

from lxml import html

from disco.exporters.registry import request_for

BLOCKS = (
    "p",
    "div",
    "li",
    "td",
    "th",
    "dt",
    "dd",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "br",
    "pre",
    "summary",
)


def said(element):
    return " ".join(element.text_content().split())


def letters(text):
    return "".join(filter(str.isalnum, text)).casefold()


def words(text):
    return re.findall(r"[^\W_]+", text.casefold())


class Paper:
    def __init__(self, space, name="brd", **options):
        self.source = request_for(space, f"{name}.html", **options).render().decode()
        self.root = html.fromstring(self.source, parser=html.HTMLParser(huge_tree=True)).body
        for element in self.root.iter(*BLOCKS):
            element.tail = " " + (element.tail or "")
        (self.cover,), (self.body,) = self.root.find_class("cover"), self.root.find_class("chapters")

    @property
    def text(self):
        return said(self.root)

    @property
    def chapters(self):
        return [_title(heading) for heading in self.body.findall("h2")]

    def under(self, title):
        """The text from a heading to the next one of its level."""
        (heading, *_) = (each for each in self.headings if _title(each) == title)
        return " ".join(filter(None, map(said, _below(heading))))

    @property
    def headings(self):
        return self.root.xpath("//main/div/*[self::h2 or self::h3 or self::h4 or self::h5 or self::h6]")

    @property
    def empty_sections(self):
        def has_content(element):
            return not _is_heading(element) and (said(element) or element.xpath(".//img"))

        return [said(each) for each in self.headings if not any(map(has_content, _below(each)))]


def _is_heading(element):
    return re.fullmatch(r"h\d", element.tag) is not None


def _title(heading):
    number = heading.find("span[@class='number']")
    return said(heading).removeprefix(said(number) if number is not None else "").strip()


def _below(heading):
    for element in heading.itersiblings():
        if _is_heading(element) and element.tag <= heading.tag:
            return
        yield element
