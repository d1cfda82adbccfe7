"""Find where each term of the notation page is defined, and fill the index.

There, a link to `07_stopping.ipynb#term-test-martingale` lands on the paragraph of that page which
first sets "test martingale" in bold or italics, or else on the first that holds it. The index lists
the table of words, the named results, and the library's names.
"""

import re
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform


class Terms(SphinxTransform):
    default_priority = 520  # after the boxes and the names

    def apply(self) -> None:
        found = self._terms()
        for node in self.document.findall(nodes.Element):
            title = node.get("place", "")
            if "fl-name" in node["classes"]:
                found[title] = node["ids"][0]
            elif named := re.fullmatch(r"(\w+ \w+\.\d+) \((?:The |An? )?(.+)\)", title):
                name = re.sub(r"[\\{}^;]", "", named[2])
                found[f"{name} ({named[1]})"] = node["ids"][0]
        entries = [("single", term, target, "", None) for term, target in found.items()]
        self.document += addnodes.index(entries=entries)

    def _terms(self) -> dict[str, str]:
        """Anchor this page's terms. Return the anchor of each that the table of words lists."""
        notation = Path(self.env.srcdir, "chapters", "notation.md").read_text("utf-8")
        link = rf"\({Path(self.env.docname).name}\.ipynb#(term-[\w-]+)\)"
        for anchor in dict.fromkeys(re.findall(link, notation)):
            if paragraph := self._definition(anchor.removeprefix("term-")):
                paragraph["ids"].append(anchor)
                self.env.metadata[self.env.docname]["myst_slugs"][anchor] = (0, anchor, anchor)
        words = dict(re.findall(rf"(?m)^\| (.+?) \|.*{link}", notation.partition("\n## Words")[2]))
        words = {re.sub("[`$\\\\]", "", word): anchor for word, anchor in words.items()}
        for paragraph in self.document.findall(nodes.paragraph):
            paragraph["terms"] = [word for word in words if words[word] in paragraph["ids"]]
        return words

    def _definition(self, term: str) -> nodes.Element | None:
        stressed = self.document.findall(lambda n: isinstance(n, nodes.strong | nodes.emphasis))
        for node in [*stressed, *self.document.findall(nodes.paragraph)]:
            paragraph = node if isinstance(node, nodes.paragraph) else node.parent
            opening = paragraph.astext().startswith(("You need", "You will"))
            if f"-{term}" in f"-{nodes.make_id(node.astext())}" and not opening:
                return paragraph
        return None


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_transform(Terms)
    return {"parallel_read_safe": True}
