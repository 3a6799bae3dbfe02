"""The side-by-side view, the stepper and a paused app, in JupyterLab."""

import pytest
from playwright.sync_api import expect

from tools import browser

FUNCTIONS = """\
import numpy as np
import labkit as lk
from labkit import Array, Inputs, Record, Strip, i16, i32, onchip, u8

WEIGHTS = np.array([1, 4, 6, 4, 1], np.int16)


@onchip(inline=False)
def rounded(total: i32, by: i32) -> i16:
    half = by >> 1
    return i16((total + half) // by)


@onchip
def blur(xs: Array[i16, 5], by: i16) -> i16:
    total: i32 = 0  # wide, so that it cannot wrap
    for i in range(5):
        total += i32(xs[i]) * i32(WEIGHTS[i])
        xs[i] = 0
    return rounded(total, i32(by))


class Ball(Record):
    x: u8
    speed: u8


class World(Record):
    balls: Array[Ball, 2]
    frames: i32


@onchip
def update(world: World, inputs: Inputs) -> None:
    world.frames += 1
    if inputs.fire:
        world.balls[1].x += 200


@onchip
def draw(world: World, strip: Strip) -> None:
    lk.graphics.draw.fill_rect(strip, i16(world.frames & 127), 20, 8, 8, 0xFFFF)


xs = np.array([10, 20, 30, 40, 50], np.int16)"""
CELLS = [
    "import labkit.graphics.draw",
    FUNCTIONS,
    "lk.SideBySide(blur, xs, np.arange(1, 17))",
    "lk.Stepper(blur, xs, 16)",
    "lk.Play(lk.App(World, update, draw), stop_at_overflow=True)",
]


@pytest.fixture(scope="module")
def page(lab, written):
    with lab.notebook(written("inspection.ipynb", *CELLS)) as page:
        yield page


def test_a_click_on_a_line_lights_its_c_and_its_instructions_on_any_board(page):
    view = browser.cell(page, "lk.SideBySide")
    view.locator(".python .labkit-row", has_text="return rounded").click()
    expect(view.locator(".c .lit")).to_contain_text("return rounded(")
    expect(view.locator(".assembly .lit", has_text="rounded")).to_be_in_viewport()
    view.locator("select").select_option("nucleo-c562re")
    expect(view.locator(".assembly")).to_contain_text("sdiv")


def test_the_stepper_goes_on_and_back_and_keeps_its_keys(page):
    view = browser.cell(page, "lk.Stepper")
    view.locator(".labkit-row", has_text="xs[i] = 0").click()
    expect(view.locator("mark")).to_have_text("10")
    for key in ("ArrowRight", "d", "d"):
        page.keyboard.press(key)
    expect(view.locator("mark")).to_have_text("0")
    view.get_by_role("button", name="Last").click()
    expect(view).to_contain_text("blur has returned 30.")
    view.get_by_role("button", name="Back", exact=True).click()
    expect(view).to_contain_text("blur waits at line")
    view.locator("input").fill("1")
    expect(view.locator(".next")).to_contain_text("for i in range(5)")
    expect(page.locator(".jp-Cell")).to_have_count(len(CELLS))


def test_a_paused_app_shows_its_state_goes_on_by_frames_and_stops_at_an_overflow(page):
    view = browser.cell(page, "lk.Play")
    browser.pixels(view.locator("canvas"))
    view.get_by_role("button", name="Pause").click()
    frames = view.locator("tr", has_text="frames").locator("td")
    before = int(frames.inner_text())
    page.keyboard.down("Space")
    view.get_by_role("button", name="Next frame").click()
    expect(view.locator("mark")).to_have_text(["200", str(before + 1)])
    page.keyboard.up("Space")
    view.get_by_role("button", name="Play").click()
    page.keyboard.press("Space")
    expect(view.locator(".labkit-error")).to_contain_text("200 + 200 overflows u8")
    expect(view.locator(".labkit-details")).to_contain_text("x=200")
