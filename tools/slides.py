"""Make a slide deck for each lecture of the teaching page, out of the built chapters.

A deck holds its pages' figures with their captions, their tables, boxes, numbered equations
and takeaways, in the book's order. Nothing is written for the slides alone, so none goes stale.
"""

import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from playwright.sync_api import Browser

from tools.pdf import open_as_book

SHOWN = ".fl-figure, .cell_output table, .fl-box, div.math:has(.eqno), #takeaways > ul"
FIT = """() => {
  for (const body of document.querySelectorAll(".fl-slide > div")) {
    const spills = () => body.parentElement.scrollHeight > body.parentElement.clientHeight;
    for (let zoom = 0.95; spills() && zoom > 0.3; zoom -= 0.05) body.style.zoom = zoom;
  }
}"""


def lectures(site: Path) -> dict[str, list[str]]:
    """Each deck's file, and the pages that are linked in its row of the teaching page."""
    found = {}
    for deck in _article(site, "teaching.html").select("tr a[href*='downloads/lecture']"):
        links = [link["href"] for link in deck.find_parent("tr").select("a.reference.internal")]
        found[Path(deck["href"]).name] = [link for link in links if "#" not in link]
    return found


def slides(site: Path, page: str) -> Iterator[str]:
    article = _article(site, page)
    for clutter in article.select(".headerlink, .fl-exercise, .fl-solution"):
        clutter.extract()
    for link in article.select("a[href]"):
        del link["href"]
    leading = [p for p in article.select("section > p") if p.contents[0].name == "strong"]
    aims = [p for p in leading if re.match("You (need|will)", p.text)]
    yield f'<div class="fl-slide">{article.h1}<div>{"".join(map(str, aims))}</div></div>'
    wanted = article.select(SHOWN)
    if not article.select(".fl-box"):  # an informal page has its statements in prose and code
        wanted += [p for p in leading if p not in aims and "fl-caption" not in p.get("class", [])]
        wanted += article.select("div.math, section table, .cell:has(> .cell_input):has(.stream)")
    for shown in article.find_all(lambda tag: any(tag is other for other in wanted)):
        if not shown.find_parent(class_="fl-box"):
            title = escape((shown.find_previous("h2") or article.h1).text)
            heading = f'<h2 class="math">{title}</h2>'
            yield f'<div class="fl-slide">{heading}<div>{_in_context(shown)}</div></div>'


def print_decks(browser: Browser, site: Path, folder: Path, only: str | None = None) -> None:
    for name, pages in lectures(site).items():
        if only in (None, name):
            body = "".join(slide for page in pages for slide in slides(site, page))
            with open_as_book(browser, site, body) as tab:
                tab.evaluate(FIT)
                tab.pdf(path=folder / name, width="960px", height="540px", print_background=True)


def _in_context(shown: Tag) -> str:
    """A figure needs the caption below it, and an equation the sentence that leads into it."""
    classes = shown.get("class", [])
    if "fl-figure" in classes:
        return f"{shown}{shown.find_parent(class_='cell').find_next_sibling('p')}"
    return f"{shown.find_previous_sibling('p')}{shown}" if "math" in classes else str(shown)


def _article(site: Path, page: str) -> Tag:
    text = (site / "chapters" / page).read_text("utf-8")
    return BeautifulSoup(text[text.index("<article") :], "html.parser").article
