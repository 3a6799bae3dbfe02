from labkit import i16, i32, onchip, u8, u16


@onchip
def fade(x: i16, y: i16, time: u16) -> u8:
    return u8(255 - 4 * y)


@onchip
def fade_upside_down(x: i16, y: i16, time: u16) -> u8:
    return u8(4 * y)


@onchip
def fade_across(x: i16, y: i16, time: u16) -> u8:
    return u8(255 - 4 * x)


@onchip
def checkerboard(x: i16, y: i16, time: u16) -> u8:
    return 255 if (x // 8 + y // 8) % 2 == 1 else 0


@onchip
def dim_checkerboard(x: i16, y: i16, time: u16) -> u8:
    return u8((x // 8 + y // 8) % 2)


@onchip
def stripes(x: i16, y: i16, time: u16) -> u8:
    return u8((x + y) // 8 % 2 * 255)


@onchip
def disc(x: i16, y: i16, time: u16) -> u8:
    dx = x - 64
    dy = y - 32
    return 255 if dx * dx + dy * dy <= 25 * 25 else 0


@onchip
def disc_without_rim(x: i16, y: i16, time: u16) -> u8:
    return 255 if (x - 64) * (x - 64) + (y - 32) * (y - 32) < 25 * 25 else 0


@onchip
def small_disc(x: i16, y: i16, time: u16) -> u8:
    return 255 if (x - 64) * (x - 64) + (y - 32) * (y - 32) <= 25 else 0


@onchip
def wide_disc(x: i16, y: i16, time: u16) -> u8:
    dx = i32(x) - 64
    dy = i32(y) - 32
    return 255 if dx * dx + dy * dy <= 25 * 25 else 0


SOLUTIONS = {"fade": fade, "checkerboard": checkerboard, "disc": disc}
WRONG = [
    ("fade", fade_upside_down, "upside down"),
    ("fade", fade_across, "use y"),
    ("checkerboard", dim_checkerboard, "White is 255"),
    ("checkerboard", dim_checkerboard, "dim_checkerboard(8, 0, 0)"),
    ("checkerboard", stripes, "diagonal stripes"),
    ("disc", disc_without_rim, "rim"),
    ("disc", small_disc, "radius squared"),
]
OVER_BUDGET = [("disc", wide_disc)]
