"""The figures in lesson 05's prose."""

import re

import pytest

import labkit as lk
from labkit.apps.one_transfer import OneTransfer
from labkit.budget import Design, predict
from labkit.budget.drivers import driver_of
from labkit.widgets.timing import Handovers


def driver(board, transfer):
    return driver_of(Design.on(board, transfer=transfer).board)


def test_the_drivers_cost_what_the_lesson_says():
    uno = driver("uno", "interrupt")
    assert (uno.byte_gap, uno.byte) == (23, 56)
    assert driver("hallowing-m0", "interrupt").byte == pytest.approx(2 * 32, rel=0.15)


def test_with_one_buffer_an_interrupt_gains_next_to_nothing():
    polled, interrupt = (
        predict(Design.on("uno", update="full", pipeline="page", buffers=1, render_ms=10, transfer=transfer)).fps
        for transfer in ("polled", "interrupt")
    )
    assert interrupt == pytest.approx(polled, rel=0.05)


def test_a_frame_goes_out_as_four_reloads_and_a_rest_of_five():
    trace = lk.trace(lk.export(OneTransfer(lk.apps.Shader()), "nucleo-c562re"), 0.03)
    counts = [
        re.search(r"NBYTES = (\d+), RELOAD = (\d)", repr(Handovers(trace, job=job))).groups() for job in range(3, 8)
    ]
    assert counts == [("255", "1")] * 4 + [("5", "0")]
