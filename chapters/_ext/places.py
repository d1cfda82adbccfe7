"""List what the search page can find: each section, box, numbered formula and library name.

Sphinx's own search knows only which page holds a word. This list, which search.js reads, has an
anchor for every paragraph, so that a result lands on the place. A passage is its anchor, its text
and the terms that it defines.
"""

import itertools
import json
import re
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

PASSAGES = nodes.paragraph, nodes.row, nodes.literal_block
PLACES: dict[str, list[dict]] = {}  # by page


def words(node: nodes.Node) -> str:
    """A node's text, with its maths still marked for MathJax."""
    if isinstance(node, nodes.math):
        return rf"\({node.astext()}\)"
    if isinstance(node, nodes.Text | nodes.literal_block):
        return node.astext()
    if isinstance(node, nodes.raw):
        return ""
    return (" · " if isinstance(node, nodes.row) else "").join(map(words, node.children))


def collect(app: Sphinx, doctree: nodes.document, page: str) -> None:
    places = PLACES[page] = []
    serial = itertools.count(1)
    heading, address = app.env.titles[page].astext(), app.builder.get_target_uri(page)

    def place(title: str, node: nodes.Element) -> list:
        url = f"{address}#{node['ids'][0]}"
        places.append({"title": title, "page": heading, "url": url, "passages": []})
        return places[-1]["passages"]

    def walk(parent: nodes.Element, passages: list) -> None:
        for node in parent.children:
            if not isinstance(node, nodes.Element) or _left_out(node):
                continue
            if isinstance(node, nodes.section):
                walk(node, place(_in_full(words(node[0])), node))
            elif isinstance(node, nodes.math_block) and node.get("number") and node["ids"]:
                formula = node.astext()
                place(f"Equation ({node['number']})", node).append(["", rf"\({formula}\)", []])
            elif "fl-name" in node["classes"]:
                passages = place(node["place"], node)  # the paragraphs that follow describe it
            elif node.get("place") and node["ids"]:
                lead = next((s for s in node.findall(nodes.strong) if "fl-lead" in s["classes"]), 0)
                walk(node, place(words(lead).rstrip(".") if lead else node["place"], node))
            elif isinstance(node, PASSAGES):
                node["ids"] = node["ids"] or [f"p{next(serial)}"]
                text = " ".join(words(node).split())
                passages.append([node["ids"][0], text, node.get("terms", [])])
            else:
                walk(node, passages)

    walk(doctree, [])


def _in_full(title: str) -> str:
    """A reader asks for "Chapter 5", whose title starts with a bare "5."."""
    return re.sub(r"^(?=[A-H]\. )", "Appendix ", re.sub(r"^(?=\d+\. )", "Chapter ", title))


def _left_out(node: nodes.Element) -> bool:
    """Plotting code, and the links between an exercise and its solution."""
    folded = "tag_hide-input" in node.parent["classes"] and "cell_output" not in node["classes"]
    return folded or "fl-partner" in node["classes"]


def write(app: Sphinx, error: Exception | None) -> None:
    if error is None:
        places = [place for page in sorted(PLACES) for place in PLACES[page]]
        Path(app.outdir, "places.js").write_text(f"const PLACES = {json.dumps(places)};", "utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("env-updated", lambda app, env: env.found_docs)  # the list needs every page
    app.connect("doctree-resolved", collect, priority=900)
    app.connect("build-finished", write)
    return {"parallel_read_safe": True}
