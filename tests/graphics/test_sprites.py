import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from labkit import Array, i8, onchip, u8
from labkit.graphics import sprites
from labkit.graphics.sprites import Canvas, pack_edges, paint_column, project, to_view


@onchip
def paint(canvas: Canvas, edges: Array[u8, 40], top: i8, size: u8, x: u8) -> None:
    paint_column(canvas, edges, 0, top, size, x)


@given(arrays(int, 32, elements=st.integers(0, 3)), st.integers(-128, 55), st.integers(4, 255), st.integers(0, 1))
def test_a_painted_column_is_the_picture_scaled_and_clipped(inks, top, size, x):
    _, edges = pack_edges([inks[:, None]])
    canvas = Canvas(pixels=np.full(8, 0x33, np.uint8))
    paint(canvas, np.pad(edges, (0, 40 - len(edges))), top, size, x)
    flips = np.r_[0, inks] ^ np.r_[inks, 0]
    starts = top + (np.minimum(8 * np.arange(33), 252) + flips) * size // 256
    rows = np.arange(64)
    ink = np.where(rows < 56, np.bitwise_xor.reduce(flips * (starts <= rows[:, None]), axis=1), sprites.CLEAR)
    wanted = np.choose(ink, [rows % 4 < 2, False, rows % 2 == x, True])
    assert np.array_equal(np.unpackbits(canvas.pixels, bitorder="little"), wanted)
    assert not canvas.solid_flips.any() and not canvas.lit_flips.any()


def test_at_its_own_size_a_picture_is_painted_as_it_was_drawn():
    inks = np.r_[np.random.default_rng(0).choice([sprites.BLACK, sprites.WHITE], 31), sprites.CLEAR]
    canvas, (_, edges) = Canvas(), pack_edges([inks[:, None]])
    paint(canvas, np.pad(edges, (0, 40 - len(edges))), 5, 32, 0)
    assert np.array_equal(np.unpackbits(canvas.pixels, bitorder="little")[5:37], inks == sprites.WHITE)


@given(st.integers(-16383, 16383), st.integers(-16383, 16383), st.floats(0, 6.3))
def test_a_distant_sprite_stays_in_place(dx, dy, heading):
    cosine, sine = np.cos(heading), np.sin(heading)
    depth, side = to_view(dx, dy, round(32767 * cosine), round(32767 * sine))
    assert abs(depth - (dx * cosine + dy * sine)) < 3.5 and abs(side - (dy * cosine - dx * sine)) < 3.5


def test_twice_as_far_is_half_the_size_and_half_as_far_from_the_middle():
    assert [project(256, 128), project(512, 128), project(512, -128)] == [(112, 96), (88, 48), (40, 48)]
