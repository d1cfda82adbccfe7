"""The stored chapters have the book's shape, and the course kit follows from them."""

import csv
import os
import subprocess
import sys
import sysconfig

import nbformat
import pytest
from PIL import Image

from tools import CHAPTERS
from tools.course import write_kit
from tools.notebook import exercises, figures, from_text, read, tags, to_text
from tools.shape import problems
from tools.site import pages

NOTEBOOKS = sorted(CHAPTERS.glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    write_kit(CHAPTERS, folder)
    return folder


def test_the_contents_list_every_page_and_no_other():
    assert sorted(pages()) == sorted(path.stem for path in [*NOTEBOOKS, *CHAPTERS.glob("*.md")])


@each_notebook
def test_shape(path):
    assert problems(path) == []


def test_at_least_three_figures_have_a_slider():
    assert sum("fl-slider" in figure for path in NOTEBOOKS for figure in figures(read(path))) >= 3


@each_notebook
def test_the_text_form_loses_nothing(path):
    def content(notebook):
        return [(cell.cell_type, cell.source, tags(cell)) for cell in notebook.cells]

    assert content(from_text(to_text(read(path)))) == content(read(path))


@each_notebook
def test_no_solution_reaches_the_students(kit, path):
    student = read(kit / "students" / path.name)
    nbformat.validate(student)
    text = "\n".join(cell.source for cell in student.cells)
    assert "# Solution" not in text
    for exercise in exercises(read(path)):
        for cell in exercise.answer:
            if cell not in exercise.checks:
                assert cell.id not in [kept.id for kept in student.cells]
                assert len(cell.source) < 60 or cell.source not in text  # nor a copy of it


@each_notebook
def test_students_get_each_question_with_its_check_under_the_blank(kit, path):
    student = exercises(read(kit / "students" / path.name))
    for given, full in zip(student, exercises(read(path)), strict=True):
        expected = []
        for cell in full.question:
            expected += [cell, *full.checks] if [cell] == full.blanks[-1:] else [cell]
        assert [cell.source for cell in given.question] == [cell.source for cell in expected]
        assert not any(cell.outputs for cell in given.question if "check" in tags(cell))


@each_notebook
def test_the_instructor_gets_everything(kit, path):
    assert read(kit / "instructor" / path.name) == read(path)


def test_every_figure_is_a_file(kit):
    with open(kit / "figures" / "index.csv", encoding="utf-8-sig") as file:
        index = list(csv.DictReader(file))
    stored = sum(figure.count("<img ") for path in NOTEBOOKS for figure in figures(read(path)))
    assert len(index) == len(list((kit / "figures").glob("*.??g"))) == stored > 0
    for row in index:
        if row["file"].endswith(".png"):
            with Image.open(kit / "figures" / row["file"]) as picture:
                assert picture.width > 300
        assert row["description"]


def test_nbgrader_gives_a_blank_submission_nothing_and_a_solved_one_everything(kit, monkeypatch):
    name, course = "h_lab", kit / "grader"
    blank, solved = (read(kit / "students" / f"{name}.ipynb") for _ in range(2))
    coded = [e for e in exercises(read(CHAPTERS / f"{name}.ipynb")) if e.blanks]
    for exercise in coded:
        answer = [c for c in exercise.answer if c.cell_type == "code" and c not in exercise.checks]
        (cell,) = (cell for cell in solved.cells if cell.id == exercise.blanks[-1].id)
        cell.source += "".join(f"\n{part.source}" for part in answer)
    for cell in blank.cells:  # and to rewrite a check gains nothing
        cell.source = "pass" if "check" in tags(cell) else cell.source
    for student, notebook in ("blank", blank), ("solved", solved):
        (course / "submitted" / student / name).mkdir(parents=True)
        nbformat.write(notebook, course / "submitted" / student / name / f"{name}.ipynb")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)  # for alembic
    for command in ["generate_assignment", name], ["autograde", name], ["export"]:
        subprocess.run([sys.executable, "-m", "nbgrader", *command], cwd=course, check=True)
    with open(course / "grades.csv", encoding="utf-8") as file:
        scores = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert scores == {"blank": 0, "solved": len(coded)} and coded
