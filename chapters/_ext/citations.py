"""Link each "Theorem 3.5", "Exercises 8.1 and 8.2" and "(5.3)" to what it cites.

A citation of something that no page has is a warning, and so fails the build. Links, code and maths
are left alone, and so is "their Theorem 3.5", which is somebody else's.
"""

import re
from collections.abc import Iterator

from boxes import NUMBER, NUMBERED, label
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util import logging

_WHOLE = rf"{NUMBER}(?!\.?\d)"
_KIND = rf"{NUMBERED}|Exercise|Solution|Figure"
CITATION = re.compile(
    rf"(?<![Tt]heir\s)\b(?:(?P<one>{_KIND})\s{_WHOLE}"
    rf"|(?P<many>(?:{_KIND})s|Corollaries)\s{_WHOLE}(?:(?:,?\s(?:and|or|to)\s|,\s|–){_WHOLE})*)"
    rf"|(?<!\w)(?<!\d\s)\({NUMBER}\)"
)
UNTOUCHED = (
    nodes.reference,
    addnodes.pending_xref,
    nodes.literal,
    nodes.math,
    nodes.FixedTextElement,
    nodes.title,
)


def citations(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each citation starts and ends, and the label that it names."""
    for match in CITATION.finditer(text):
        numbers = list(re.compile(NUMBER).finditer(text, *match.span()))
        if match["many"]:
            kind = re.sub("ies$", "y", match["many"]).removesuffix("s")
            yield from ((*number.span(), label(kind, number[0])) for number in numbers)
        else:
            yield *match.span(), label(match["one"] or "equation", numbers[0][0])


class Citations(SphinxTransform):
    default_priority = 510  # after the boxes

    def apply(self) -> None:
        for element in self.document.findall(nodes.TextElement):
            _join_lines(element)
        for text in list(self.document.findall(nodes.Text)):
            if (found := list(citations(str(text)))) and _is_prose(text):
                parts, done = [], 0
                for start, end, target in found:
                    parts += [nodes.Text(text[done:start]), self._link(text[start:end], target)]
                    done = end
                at = next(i for i, child in enumerate(text.parent) if child is text)
                text.parent[at : at + 1] = [*parts, nodes.Text(text[done:])]

    def _link(self, words: str, target: str) -> addnodes.pending_xref:
        return addnodes.pending_xref(
            "",
            nodes.inline("", words),
            refdoc=self.env.docname,
            refdomain="std",
            reftype="ref",
            reftarget=target,
            refexplicit=True,
            citation=True,
        )


def _join_lines(element: nodes.Element) -> None:
    """Markdown makes a text of each line, and a citation may be broken over two."""
    for at in range(len(element) - 1, 0, -1):
        if all(isinstance(part, nodes.Text) for part in element[at - 1 : at + 1]):
            element[at - 1 : at + 1] = [nodes.Text(element[at - 1] + element[at])]


def _is_prose(node: nodes.Node) -> bool:
    while (node := node.parent) is not None:
        if isinstance(node, UNTOUCHED) or "fl-lead" in node["classes"]:
            return False
    return True


def warn_dangling(
    app: Sphinx, env: object, node: addnodes.pending_xref, words: nodes.Element
) -> nodes.Element | None:
    if not node.get("citation"):
        return None
    kind, chapter, count = node["reftarget"].split("-")
    message = f"dangling citation: the book has no {kind} {chapter}.{count}"
    logging.getLogger(__name__).warning(message, location=node["refdoc"])
    return words


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("boxes")
    app.add_transform(Citations)
    app.connect("missing-reference", warn_dangling)
    return {"parallel_read_safe": True}
