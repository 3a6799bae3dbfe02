"""The example of a repeated distance field, in each number type."""

import functools
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

import labkit as lk

TEXT = (Path(__file__).parents[2] / "examples" / "colonnade.py").read_text(encoding="utf-8")
WIDE, SHORT = "lk.Fixed[lk.i32, 16]", "lk.Fixed[i16, 8]"
Y, X = np.mgrid[:128, :128]


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    @functools.cache
    def with_number(number, compiled=True):
        text = TEXT.replace("Number = f32", f"Number = {number}")
        if not compiled:
            text = re.sub(r"@onchip\n|app = .*", "", text)
        (path := tmp_path_factory.mktemp("example") / "colonnade.py").write_text(text, encoding="utf-8")
        return runpy.run_path(str(path))

    return with_number


def test_plain_python_draws_the_same_picture(example):
    places = X[3::16, 5::16].ravel().tolist(), Y[3::16, 5::16].ravel().tolist()
    plain = [example("f32", compiled=False)["pixel"](x, y, 700) for x, y in zip(*places, strict=True)]
    assert abs(example("f32")["pixel"](*places, 700) - np.array(plain)).max() <= 2
    assert len(set(plain)) > 10


def test_one_word_trades_error_for_cycles(example):
    pixels = [example(number)["pixel"] for number in ("f32", WIDE, SHORT)]
    exact, wide, short = (pixel.checked(X, Y, 700).astype(int) for pixel in pixels)
    assert abs(wide - exact).mean() < 0.2 < abs(short - exact).mean() < 15
    cycles = [
        lk.measure(pixel, X[::32, ::32], Y[::32, ::32], 700, board="hallowing-m0").cycles.sum() for pixel in pixels
    ]
    assert cycles[0] > 1.5 * cycles[1] > 3 * cycles[2]
    assert "float" not in pixels[1].c_source + pixels[2].c_source


@pytest.mark.parametrize("number", ["f32", SHORT])
def test_a_virtual_board_shows_the_notebooks_picture(example, number):
    run = lk.deploy(lk.export(example(number)["app"], board="nucleo-c562re")).until_timed()
    assert run.figures.matches_model
    assert 0.03 < (run.picture() != 0).mean() < 0.6
