"""The claims of lesson 06's prose, with the notebook's own functions."""

import json
import math
import re

import numpy as np
import pytest

from labkit import i16, onchip, paths
from labkit.widgets import shooter as plots


def defined(name):
    cells = json.loads((paths.NOTEBOOKS / "06-sprites-input-sound.ipynb").read_text(encoding="utf-8"))["cells"]
    names = {"np": np, "math": math}
    exec(next(source for cell in cells if f"def {name}(" in (source := "".join(cell["source"]))), names)
    return names[name]


def caption(view, **values):
    for name, value in values.items():
        view.named[name].value = value
    view.refresh()
    return view.caption


@onchip
def side_of(dx: i16, dy: i16, cosine: i16, sine: i16) -> i16:
    return (dy * cosine - dx * sine) >> 9


def test_a_thing_behind_another_is_hidden_with_its_letter(monkeypatch):
    def screen(**things):
        monkeypatch.setattr(plots, "THINGS", things)
        picture = np.asarray(plots.spaces(defined("rotate"), [defined("perspective")]).image())
        return picture[:, -picture.shape[1] // 3 :]

    near, aside = (4.5, 3.5), (6.5, 6.0)
    assert (screen(A=near, B=(7.5, 2.5), C=aside) == screen(A=near, B=(1.0, 4.5), C=aside)).all()


def test_the_sprite_jumps_just_past_64_units():
    assert "65 units" in caption(plots.walking_away(side_of), heading=90)


@pytest.mark.parametrize(("speed", "counts"), [(40, [4, 4, 4]), (120, [12, 0, 12]), (180, [18, -6, 18])])
def test_polling_loses_steps_and_then_counts_backwards(speed, counts):
    said = caption(plots.polling(defined("count")), speed=speed)
    assert [int(number) for number in re.findall(r"-?\d+", said)] == counts


def test_two_voices_stop_fitting_above_half_volume():
    view = plots.mixing(defined("voice"))
    assert caption(view, volume=125).startswith("0%") and not caption(view, volume=150).startswith("0%")
