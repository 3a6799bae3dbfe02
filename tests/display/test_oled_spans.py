import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import labkit as lk
from labkit import Array, i16, onchip, u8, u16
from labkit.boards import PANELS
from labkit.display.oled import SPAN_COST, next_change, take_span
from labkit.graphics.strip import strip_type
from labkit.workflow.run import Run

Page = strip_type(PANELS["ssd1306"], 128, 8)


@given(st.sets(st.integers(0, 127)))
def test_spans_cover_every_change_and_skip_only_gaps_that_are_worth_it(changed):
    page, shown, spans = Page(), Array[u8, 128](), [(0, 0)]
    page.pixels[list(changed)] = 9
    while (start := next_change(page, 0, shown, spans[-1][1])) < 128:
        spans.append((start, take_span(page, 0, shown, start)))
    assert np.array_equal(shown, page.pixels)
    starts = [x for x in sorted(changed) if not changed & set(range(x - SPAN_COST - 1, x))]
    assert [start for start, _ in spans[1:]] == starts
    assert all(end - 1 in changed for _, end in spans[1:])


class Count:
    frames: u16


@onchip
def count(state: Count, inputs: lk.Inputs) -> None:
    state.frames += 1


@onchip
def scribble(state: Count, strip: lk.Strip) -> None:
    """Quick to draw and slow to send, in as many spans as there can be."""
    for at in range(i16(state.frames & 1), len(strip.pixels), 9):
        strip.pixels[at] = u8(state.frames) + u8(at)


@pytest.mark.parametrize("update", ["changed", "full"])
def test_a_frame_that_is_drawn_during_the_transfer_of_the_last_does_not_disturb_it(update, tmp_path):
    run = Run(lk.export(lk.App(Count, count, scribble), "nucleo-c562re", to=tmp_path, update=update)).advance(0.35)
    assert run.figures.frames > 5 and run.figures.matches_model
