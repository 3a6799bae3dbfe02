import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import labkit as lk
from labkit import i16, onchip, u8, u16
from labkit.graphics import raycast as rc
from labkit.graphics.maps import enclose, parse_map
from labkit.graphics.raycast.exact import exact_hit

SIDE = 20
BITS = rc.pack_walls(np.ones((SIDE, SIDE), bool))


def use(walls):
    walls = np.pad(walls, [(0, SIDE - size) for size in walls.shape], constant_values=True)
    BITS[:] = rc.pack_walls(walls)
    return walls


def scattered(seed):
    cells = np.where(np.random.default_rng(seed).random((SIDE - 2, SIDE - 2)) < 0.15, "#", ".")
    return use(np.pad(cells == "#", 1, constant_values=True))


@onchip
def look(x: u16, y: u16, dx: i16, dy: i16) -> tuple[u8, u8, u8, u16, u8, u8]:
    column, row, way = rc.cast_in_map(BITS, x, y, dx, dy)
    gap, closing = rc.wall_gap(x, y, dx, dy, column, row, way)
    offset = rc.wall_offset(x, y, dx, dy, column, row, way)
    return column, row, way, rc.wall_distance(gap, closing), rc.wall_height(gap, closing), offset


@onchip
def walk(x: u16, y: u16, dx: i16, dy: i16) -> tuple[u16, u16]:
    return rc.slide(rc.is_wall, BITS, x, y, dx, dy, 51)


def expected(walls, x, y, dx, dy):
    column, row, way, distance = exact_hit(walls, x, y, dx, dy)
    position, sideways, cell = (x, dx, column) if way & 1 else (y, dy, row)
    offset = min(255, math.floor(position + distance * Fraction(sideways * 256, rc.UNIT) - cell * 256))
    height = min(255, 64 // distance) if distance else 255
    flipped = 255 - offset if way in (rc.SOUTH, rc.WEST) else offset
    return column, row, way, min(65535, math.floor(distance * 256)), height, flipped


fractions = st.sampled_from([0, 128, 255]) | st.integers(0, 255)
components = st.sampled_from([0, 1, -1, 8192, -8192, 32767, -32767]) | st.integers(-32767, 32767)


@settings(max_examples=300)
@given(st.integers(0, 99), st.integers(0, 999), fractions, fractions, components, components, st.booleans())
def test_a_ray_hits_what_exact_fractions_say_it_does(seed, place, across, down, dx, dy, at_a_corner):
    walls = scattered(seed)
    floor = np.argwhere(~walls)
    row, column = map(int, floor[place % len(floor)])
    if at_a_corner:
        dx, dy = (dx % 7 - 3) * 256 - across, (dy % 7 - 3) * 256 - down
    ray = (column * 256 + across, row * 256 + down, dx, dy or int(dx == 0))
    assert look(*ray) == expected(walls, *ray)


@pytest.mark.parametrize("board", ["uno", "hallowing-m0"])
def test_the_chips_cast_the_same_rays(board):
    walls, random = scattered(1), np.random.default_rng(1)
    y, x = (random.choice(np.argwhere(~walls), 100) * 256 + random.choice([0, 77, 128, 255], (100, 2))).T
    dx, dy = random.choice([0, 1, 300, -4096, 4096, 11585, -32767, 32767], 100), random.integers(-32767, 32767, 100)
    wanted = [expected(walls, *map(int, ray)) for ray in zip(x, y, dx, dy, strict=True)]
    assert np.array_equal(np.transpose(lk.measure(look, x, y, dx, dy, board=board).results), wanted)


@pytest.mark.parametrize("x", [384, 512])
def test_a_ray_along_an_axis_meets_the_far_wall_of_a_small_room_after_two_and_a_half_cells(x):
    use(enclose(np.full((3, 3), ".")).walls)
    assert look(x, 384, 0, rc.UNIT)[:4] == (x // 256, 4, rc.SOUTH, 640)


def test_a_ray_cannot_slip_between_diagonal_walls():
    use(parse_map("####\n#.##\n##.#\n####").walls)
    assert look(384, 384, 5000, 5000)[:3] == (1, 2, rc.SOUTH)


def test_a_ray_with_no_direction_still_ends():
    use(enclose(np.full((3, 3), ".")).walls)
    assert look(384, 384, 0, 0)[:3] == (1, 4, rc.SOUTH)


@pytest.mark.parametrize("degrees", [30, 90, 150])
def test_the_outermost_rays_span_the_field_of_view_from_left_to_right(degrees):
    camera = rc.Camera()
    rc.aim(camera, 5461, rc.focal_length(degrees))
    left, right = (math.degrees(math.atan2(*rc.column_ray(camera, column)[::-1])) for column in (0, 127))
    assert (left, right) == pytest.approx((30 - degrees / 2, 30 + degrees / 2), abs=0.5)


def test_a_walker_slides_along_the_wall_that_stops_it():
    use(enclose(np.full((3, 3), ".")).walls)
    assert walk(384, 384, -200, 100) == (256 + 51, 484)
    assert walk(384, 384, 30000, 30000) == (1024 - 51, 1024 - 51)


def test_a_walker_on_whom_a_wall_has_appeared_is_not_pushed_into_the_border():
    use(parse_map("####\n##.#\n####").walls)
    assert walk(384, 384, 10, 10) == (384, 384)


def test_no_step_is_long_enough_to_pass_through_a_wall():
    use(parse_map("#####\n#.#.#\n#####").walls)
    assert set(walk(384, 384, np.arange(77, 32767, 37), 0)[0]) == {512 - 51}


@settings(max_examples=50)
@given(st.integers(0, 99), st.lists(st.tuples(st.integers(-700, 700), st.integers(-700, 700)), max_size=30))
def test_a_walker_keeps_its_distance_from_every_wall(seed, steps):
    walls = scattered(seed)
    y, x = np.argwhere(~walls)[100] * 256 + 128
    for dx, dy in steps:
        x, y = map(int, walk(x, y, dx, dy))
        assert not walls[(y - 51) >> 8 : (y + 50 >> 8) + 1, (x - 51) >> 8 : (x + 50 >> 8) + 1].any()
