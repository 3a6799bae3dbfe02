"""`labkit lab`, as a student meets it.

nbval runs every notebook. A browser takes as long again, so the later lessons open here only with LABKIT_BROWSE_ALL=1.
"""

import os

import pytest
from playwright.sync_api import expect

from labkit import paths
from tests import tools
from tools import browser

FIRST, PONG = "00-first-pixels.ipynb", "starter-pong.ipynb"
LESSONS = sorted(path.name for path in paths.NOTEBOOKS.glob("*.ipynb") if path.name not in (FIRST, PONG))
expect.set_options(timeout=browser.PATIENCE_MS)


@pytest.fixture(scope="module")
def lab():
    tools.program(*browser.CHROMIUM)
    with browser.jupyterlab() as started:
        yield started


def wait_for_change(canvas, before):
    canvas.page.wait_for_function(
        "([canvas, old]) => canvas.toDataURL() !== old", arg=[canvas.element_handle(), before]
    )


def assert_no_errors(page):
    assert page.locator(browser.ERRORS).all_inner_texts() == []


def test_the_server_is_on_loopback_and_wants_its_token(lab):
    with lab.browser.new_context() as stranger:
        assert lab.address.startswith("http://127.0.0.1:")
        assert stranger.request.get(f"{lab.address}api/contents").status == 403


def test_in_the_first_lesson_a_slider_changes_the_pixels_and_the_board_runs(lab):
    with lab.notebook(lab.folder / FIRST) as page:
        cell = browser.cell(page, "def steep_ramp")
        before = browser.pixels(canvas := cell.locator("canvas"))
        cell.get_by_role("slider").press("ArrowRight")
        wait_for_change(canvas, before)

        cell = browser.cell(page, "firmware = lk.export")
        expect(cell).to_contain_text("of 32,256 bytes")
        wait_for_change(cell.locator("canvas"), browser.pixels(cell.locator("canvas")))
        with page.expect_download() as download:
            cell.get_by_text("Download firmware.hex").click()
        assert download.value.path().read_bytes() == (lab.folder / "build/shader/firmware.hex").read_bytes()
        assert_no_errors(page)
        assert page.locator(".jp-OutputArea progress").count() == 0


def test_in_pong_the_keys_move_the_paddle_and_not_the_notebook(lab):
    with lab.notebook(lab.folder / PONG) as page:
        browser.pixels(canvas := browser.cell(page, "lk.Play(").locator("canvas"))
        cells = page.locator(".jp-Cell").count()
        canvas.click()
        page.keyboard.press("a")  # JupyterLab's key for a new cell
        page.keyboard.down("ArrowUp")
        top_is_lit = "canvas => canvas.getContext('2d').getImageData(2, 0, 1, 1).data[0] === 255"
        page.wait_for_function(top_is_lit, arg=canvas.element_handle())
        assert page.locator(".jp-Cell").count() == cells
        assert_no_errors(page)


@pytest.mark.parametrize("name", LESSONS if os.environ.get("LABKIT_BROWSE_ALL") else LESSONS[:1])
def test_a_lesson_runs_and_a_slider_changes_its_pixels(lab, name):
    with lab.notebook(lab.folder / name) as page:
        assert_no_errors(page)
        still = page.locator(".jp-Cell-outputArea:has(canvas):has([role=slider]):not(:has(.labkit-pause))").first
        still.scroll_into_view_if_needed()
        before = browser.pixels(canvas := still.locator("canvas").first)
        slider = still.get_by_role("slider").first
        at_top = slider.get_attribute("aria-valuenow") == slider.get_attribute("aria-valuemax")
        slider.press("Home" if at_top else "End")
        wait_for_change(canvas, before)
        assert_no_errors(page)
