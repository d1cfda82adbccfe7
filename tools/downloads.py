"""What a reader can download: the wheel, the notebooks, the recipes' files and the PDF."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell

from frappe_lit.book import recipes
from tools import CHAPTERS, ROOT
from tools.course import write_grader, write_notebooks
from tools.notebook import read

NOTE = (
    "*This notebook needs the library `frappe_lit`, which is not on PyPI. Download its wheel from "
    'the page "Run it yourself" of the book\'s site, and run* `%pip install "{wheel}[notebooks]"`.'
)


def add_downloads(site: Path) -> None:
    """Put all but the PDF in `site`, and say in each notebook how to install."""
    folder = site / "downloads"
    folder.mkdir(exist_ok=True)
    add_recipe_files(folder)
    wheel = build_wheel(folder)
    with tempfile.TemporaryDirectory() as name:
        sets = {"students": Path(name, "students"), "notebooks": Path(name, "notebooks")}
        write_notebooks(CHAPTERS, sets["students"], sets["notebooks"])
        for title, notebooks in sets.items():
            shutil.copy(wheel, notebooks)
            _add_note(notebooks, wheel)
            shutil.make_archive(str(folder / title), "zip", name, title)
        write_grader(CHAPTERS, Path(name, "grader"))
        shutil.make_archive(str(folder / "grader"), "zip", name, "grader")
    _add_note(site / "_sources" / "chapters", wheel)


def add_recipe_files(folder: Path) -> None:
    for name in recipes.FILES:
        recipes.write(name, folder)


def build_wheel(folder: Path) -> Path:
    """Build from a copy, since setuptools would pack whatever an earlier build left behind."""
    with tempfile.TemporaryDirectory() as copy:
        junk = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / "frappe_lit", Path(copy, "frappe_lit"), ignore=junk)
        for name in "pyproject.toml", "README.md":
            shutil.copy(ROOT / name, copy)
        pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--no-deps", "--no-build-isolation", "-w", folder, copy], check=True)
    return next(folder.glob("*.whl"))


def unlink_pdf(site: Path) -> None:
    """Say that there is no PDF wherever a page would link to one."""
    for page in (site / "chapters").glob("*.html"):
        link, words = r'<a href="\.\./downloads/[\w-]+\.pdf">(.*?)</a>', r"\1 (not built)"
        page.write_text(re.sub(link, words, page.read_text("utf-8")), "utf-8")


def _add_note(folder: Path, wheel: Path) -> None:
    for path in folder.glob("*.ipynb"):
        notebook = read(path)
        notebook.cells.insert(0, new_markdown_cell(NOTE.format(wheel=wheel.name), id="install"))
        nbformat.write(notebook, path)
