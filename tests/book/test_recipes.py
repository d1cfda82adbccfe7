"""What a recipe shows can be done with the site's files alone."""

import re
import shlex

import pandas as pd
import pytest

from frappe_lit.book.recipes import FILES
from frappe_lit.cli import main
from tools import CHAPTERS
from tools.downloads import add_recipe_files
from tools.notebook import read

RECIPES = "spreadsheet", "ab_test", "leaderboard", "tuning"


def cells(recipe):
    return read(CHAPTERS / f"recipe_{recipe}.ipynb").cells


def prose(recipe):
    return "\n".join(cell.source for cell in cells(recipe) if cell.cell_type == "markdown")


def offered(recipe):
    return set(re.findall(r'href="\.\./downloads/([^"]+)"', prose(recipe)))


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    folder = tmp_path_factory.mktemp("downloads")
    add_recipe_files(folder)
    return folder


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_command_prints_its_report_from_the_files_that_the_page_offers(
    recipe, downloads, tmp_path, monkeypatch, capsys
):
    for name in offered(recipe) & FILES.keys():
        (tmp_path / name).write_bytes((downloads / name).read_bytes())
    monkeypatch.chdir(tmp_path)
    shown = [cell.outputs for cell in cells(recipe) if re.search(r"(?m)^run\(", cell.source)]
    assert shown
    for block, report in shown:
        command = re.fullmatch(r"```sh\n(.*)\n```", block.data["text/markdown"], re.DOTALL)[1]
        program, *words = shlex.split(command.replace("\\\n", ""))
        assert (program, main(words)) == ("frappe-lit", 0)
        assert capsys.readouterr() == (report.data["text/plain"], "")


@pytest.mark.parametrize("recipe", RECIPES)
def test_the_install_line_names_the_wheel_that_the_page_links(recipe):
    (wheel,) = offered(recipe) - FILES.keys()
    assert f'pip install "{wheel}"' in prose(recipe)
    assert f"../downloads/{wheel}" in (CHAPTERS / "downloads.md").read_text("utf-8")


def test_the_code_for_optuna_writes_the_files_that_the_page_offers(
    downloads, tmp_path, monkeypatch
):
    """To make frappe_lit/data/trials.csv and finished.csv again, run that code in their folder."""
    pytest.importorskip("optuna", reason="the book does not need Optuna")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", prose("tuning"), re.DOTALL)), {})
    for name in "trials.csv", "finished.csv":
        made, stored = (pd.read_csv(folder / name) for folder in (tmp_path, downloads))
        clocks = ["datetime_start", "datetime_complete", "duration"]
        pd.testing.assert_frame_equal(made.drop(columns=clocks), stored.drop(columns=clocks))
