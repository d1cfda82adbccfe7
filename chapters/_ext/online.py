"""Let a reader run a page online: the one-hour page in place, and any other notebook in Colab."""

from html import escape
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

LIVE = "chapters/hour"


def _shipped(app: Sphinx, folder: str) -> bool:
    """Whether tools/vendor.py could fetch it."""
    return Path(app.srcdir, "chapters", "_static", folder).is_dir()


def say_how(app: Sphinx, doctree: nodes.document, page: str) -> None:
    has_code = any("cell" in node["classes"] for node in doctree.findall(nodes.container))
    if not has_code or (page == LIVE and _shipped(app, "python")):
        return
    words = 'To run this page online, <a href="downloads.html#in-colab">upload it to Colab</a>.'
    if address := app.config.html_theme_options.get("repository_url"):
        repository = address.replace("github.com", "colab.research.google.com/github")
        link = escape(f"{repository}/blob/main/{page}.ipynb")
        words = f'To run this page online, <a href="{link}">open it in Colab</a>.'
    line = nodes.raw("", f'<p class="fl-online">{words}</p>', format="html")
    doctree.next_node(nodes.section).insert(1, line)


def add_scripts(
    app: Sphinx, page: str, template: str, context: dict, doctree: object
) -> str | None:
    if page == LIVE and _shipped(app, "python"):
        app.add_js_file("live.js", defer="defer")
    return "places.html" if page == "search" and _shipped(app, "minisearch") else None


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", say_how)
    app.connect("html-page-context", add_scripts)
    return {"parallel_read_safe": True}
