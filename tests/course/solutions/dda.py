from labkit import Array, i16, i32, mul_wide, onchip, u8, u16
from labkit.graphics.maps import generate_map
from labkit.graphics.raycast import EAST, NORTH, SOUTH, WEST, cast_in_map, is_wall, pack_walls

ANOTHER_MAP = pack_walls(generate_map(seed=2, width=32, height=32).walls)


@onchip
def to_line(position: u16, direction: i16) -> u16:
    return position & 255 if direction < 0 else 256 - (position & 255)


@onchip
def to_line_swapped(position: u16, direction: i16) -> u16:
    return 256 - (position & 255) if direction < 0 else position & 255


@onchip
def height(gap: u16, closing: u16) -> u8:
    return u8(min(2 * closing // gap, 255)) if gap else 255


@onchip
def height_wrapping(gap: u16, closing: u16) -> u8:
    return u8(2 * closing // gap) if gap else 255


@onchip
def cast(walls: Array[Array[u8]], x: u16, y: u16, dx: i16, dy: i16) -> tuple[u8, u8, u8]:
    column, row = u8(x >> 8), u8(y >> 8)
    lead = i16((mul_wide(to_line(x, dx), abs(dy)) - mul_wide(to_line(y, dy), abs(dx))) >> 8)
    while True:
        if lead < 0:
            column = column - 1 if dx < 0 else column + 1
            way = u8(WEST) if dx < 0 else u8(EAST)
            lead += abs(dy)
        else:
            row = row - 1 if dy < 0 else row + 1
            way = u8(NORTH) if dy < 0 else u8(SOUTH)
            lead -= abs(dx)
        if is_wall(walls, column, row):
            return column, row, way


def multiplying_at_each_step(column_first):
    @onchip
    def cast(walls: Array[Array[u8]], x: u16, y: u16, dx: i16, dy: i16) -> tuple[u8, u8, u8]:
        column, row = u8(x >> 8), u8(y >> 8)
        to_x, to_y = i32(to_line(x, dx)), i32(to_line(y, dy))
        while True:
            if to_x * i32(abs(dy)) < to_y * i32(abs(dx)) + column_first:
                column = column - 1 if dx < 0 else column + 1
                way = u8(WEST) if dx < 0 else u8(EAST)
                to_x += 256
            else:
                row = row - 1 if dy < 0 else row + 1
                way = u8(NORTH) if dy < 0 else u8(SOUTH)
                to_y += 256
            if is_wall(walls, column, row):
                return column, row, way

    return cast


def shifting(column_first=0, early=0):
    """`early` of the shift's 8 bits come off each product before the subtraction."""
    late = 8 - early

    @onchip
    def cast(walls: Array[Array[u8]], x: u16, y: u16, dx: i16, dy: i16) -> tuple[u8, u8, u8]:
        column, row = u8(x >> 8), u8(y >> 8)
        lead = i16((mul_wide(to_line(x, dx), abs(dy)) >> early) - (mul_wide(to_line(y, dy), abs(dx)) >> early) >> late)
        while True:
            if lead < column_first:
                column = column - 1 if dx < 0 else column + 1
                way = u8(WEST) if dx < 0 else u8(EAST)
                lead += abs(dy)
            else:
                row = row - 1 if dy < 0 else row + 1
                way = u8(NORTH) if dy < 0 else u8(SOUTH)
                lead -= abs(dx)
            if is_wall(walls, column, row):
                return column, row, way

    return cast


@onchip
def in_another_map(walls: Array[Array[u8]], x: u16, y: u16, dx: i16, dy: i16) -> tuple[u8, u8, u8]:
    return cast(ANOTHER_MAP, x, y, dx, dy)


@onchip
def borrowed(walls: Array[Array[u8]], x: u16, y: u16, dx: i16, dy: i16) -> tuple[u8, u8, u8]:
    return cast_in_map(walls, x, y, dx, dy)


SOLUTIONS = {"to_line": to_line, "height": height, "cast": cast}
WRONG = [
    ("to_line", to_line_swapped, "swapped"),
    ("height", height_wrapping, "minimum before the cast"),
    ("cast", multiplying_at_each_step(column_first=1), "through a corner"),
    ("cast", shifting(column_first=1), "through a corner"),
    ("cast", shifting(early=8), "shift once"),
    ("cast", in_another_map, "Pass `walls`"),
    ("cast", borrowed, "cast_in_map"),
]
OVER_BUDGET = [("cast", multiplying_at_each_step(column_first=0))]
