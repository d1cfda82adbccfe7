"""Keep together what a narrow column would part, and keep straight the quotes that get pasted."""

import re

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform

INSIDE_A_VALUE = re.compile(r"(?<=[±≈]) | (?=±)|(?<=[\d%],) (?=[-\d.]+%?[\])])|(?<=\d) (?=runs|µs)")


def bind(app: Sphinx, doctree: nodes.document, page: str) -> None:
    for math in list(doctree.findall(nodes.math)):
        parent, at = math.parent, math.parent.index(math)
        after = parent[at + 1] if at + 1 < len(parent) else None
        if isinstance(after, nodes.Text) and (marks := re.match(r"[.,;:?)]+", after)):
            bound = nodes.inline("", "", math, nodes.Text(marks[0]), classes=["fl-bound"])
            parent[at : at + 2] = [bound, nodes.Text(after[marks.end() :])]
    for cell in doctree.findall(nodes.entry):
        for text in list(cell.findall(nodes.Text)):
            if isinstance(text.parent, nodes.paragraph) and INSIDE_A_VALUE.search(text):
                text.parent.replace(text, nodes.Text(INSIDE_A_VALUE.sub("\u00a0", text)))


class StraightQuotes(SphinxTransform):
    """What code printed, as the reference page is, keeps its quotes and its double hyphens."""

    default_priority = 700  # before Sphinx's smart quotes

    def apply(self) -> None:
        for node in self.document.findall(nodes.container):
            if "cell_output" in node["classes"]:
                node["support_smartquotes"] = False


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_transform(StraightQuotes)
    app.connect("doctree-resolved", bind)
    return {"parallel_read_safe": True}
