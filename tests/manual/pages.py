"""The project's Markdown, taken apart."""

import re

from harness import ROOT

FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n", re.MULTILINE | re.DOTALL)
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def name(page):
    """What names the page's test and its script in given/. A folder's index is named after the folder."""
    return page.parent.name if page.stem == "README" and page.parent != ROOT else page.stem


def prose(page):
    return FENCE.sub("", page.read_text())


def spans(text):
    """The inline code, with a table's escapes undone."""
    return [span.replace("\\|", "|").replace("\n", " ") for span in re.findall(r"`([^`]+)`", text)]


def column(text, header):
    """The cells under that header, in all tables."""
    cells = []
    for table in re.findall(r"(?m)(?:^\|.*\n)+", text):
        headers, _, *rows = [[cell.strip() for cell in re.split(r"(?<!\\)\|", line)] for line in table.splitlines()]
        if header in headers:
            cells += [row[headers.index(header)] for row in rows]
    return cells
