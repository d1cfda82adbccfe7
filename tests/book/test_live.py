"""The one-hour page's live cells, in the Pyodide that the site ships."""

import dataclasses

import pytest
from playwright.sync_api import expect

from tools import CHAPTERS, vendor
from tools.browser import PHONE, chromium, faults, serve, visit
from tools.site import build

expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def site(tmp_path_factory, needs_downloads):
    folder = build(tmp_path_factory.mktemp("live"), only=[CHAPTERS / "hour.ipynb"])[0]
    return folder


@pytest.fixture(scope="module")
def page(needs_chromium, site):
    with chromium() as browser, serve(site) as address:
        page = browser.new_page(viewport=PHONE, has_touch=True)
        page.requested = []
        page.context.on("request", lambda request: page.requested.append(request.url))
        visit(page, f"{address}chapters/hour.html")
        yield page
        assert all(url.startswith((address, "data:")) for url in page.requested)


def cell(page, words):
    return page.locator("div.cell").filter(has=page.locator("pre", has_text=words)).first


def run(page, words, source):
    """Replace a cell's code and run it, by keyboard."""
    cell(page, words).get_by_role("button", name="Edit").press("Enter")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(source)
    page.keyboard.press("Shift+Enter")
    return cell(page, words)


def test_nothing_loads_until_a_run_which_gives_the_stored_output(page):
    assert not [url for url in page.requested if "/python/" in url or "worker" in url]
    loop = cell(page, "def trial")
    stored = loop.locator(".cell_output").inner_text()
    loop.get_by_role("button", name="Run").tap()
    expect(loop.get_by_role("status")).to_have_text("Done.")
    assert loop.locator(".cell_output > pre").inner_text().strip() == stored.strip()
    assert any("/python/" in url for url in page.requested)


def test_the_last_cell_runs_and_the_page_still_fits(page):
    page.locator("div.cell").last.locator("summary").click()
    page.locator("div.cell").last.get_by_role("button", name="Run").tap()
    expect(page.locator("div.cell").last.get_by_role("status")).to_have_text("Done.")
    assert faults(page) == []


def test_an_edit_above_is_run_first_and_gives_a_new_picture_until_a_reset(page):
    first, second = cell(page, "TRUTH = "), cell(page, "def pull")
    before = first.locator("img").get_attribute("src")
    first.get_by_role("button", name="Edit").tap()
    editor = first.locator("textarea")
    editor.fill(editor.input_value().replace("[0.1, 1.4]", "[0.9, 1.4]"))
    second.get_by_role("button", name="Run").tap()
    expect(second.get_by_role("status")).to_have_text("Done.")
    assert first.locator("img").get_attribute("src") != before
    second.get_by_role("button", name="Reset all").tap()
    assert first.locator("img").get_attribute("src") == before
    assert "[0.1, 1.4]" in editor.input_value()


def test_an_endless_loop_can_be_stopped_and_an_error_is_shown_as_text(page):
    endless = run(page, "TRUTH = ", "while True:\n    print('again')")
    expect(endless.get_by_role("status")).to_have_text("Running…")
    endless.get_by_role("button", name="Stop").tap()
    expect(endless.get_by_role("status")).to_have_text("Stopped.")
    failed = run(page, "TRUTH = ", "print('<b>before</b>')\n1 / 0")
    expect(failed.locator(".fl-error")).to_contain_text("1 / 0")
    expect(failed.locator(".fl-error")).to_contain_text("ZeroDivisionError")
    assert "<b>before</b>" in failed.locator(".cell_output").inner_text()


def test_without_the_downloads_the_site_builds_and_says_so(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(vendor, "CACHE", tmp_path / "empty")
    absent = dataclasses.replace(vendor.PYODIDE, command=["no-such-program"])
    folders = {name: ([absent], without) for name, (_, without) in vendor.FOLDERS.items()}
    monkeypatch.setattr(vendor, "FOLDERS", folders)
    site = build(tmp_path, only=[CHAPTERS / "hour.ipynb"])[0]
    assert "no live cells" in capsys.readouterr().out
    text = (site / "chapters" / "hour.html").read_text("utf-8")
    assert "live.js" not in text and "Keep A B C" in text and "upload it to Colab" in text
    assert "searchtools.js" in (site / "search.html").read_text("utf-8")


def test_a_download_that_was_altered_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(vendor, "CACHE", tmp_path)
    (tmp_path / vendor.NUMPY.file).write_bytes(b"something else")
    with pytest.raises(OSError, match="checksum"):
        vendor.NUMPY.fetch()
