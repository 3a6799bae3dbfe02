from labkit import f32, i8, i16, i32, mul_wide, onchip, u8


@onchip
def owns_edge(dx: i32, dy: i32) -> bool:
    return dy > 0 or (dy == 0 and dx < 0)


@onchip
def left_only(dx: i32, dy: i32) -> bool:
    return dy > 0


@onchip
def level_twice(dx: i32, dy: i32) -> bool:
    return dy >= 0


@onchip
def bottom_right(dx: i32, dy: i32) -> bool:
    return dy < 0 or (dy == 0 and dx > 0)


@onchip
def squares_only(dx: i32, dy: i32) -> bool:
    return (dx == 0 and dy > 0) or (dy == 0 and dx < 0)


@onchip
def true_weights(wa: f32, wb: f32, wc: f32, za: f32, zb: f32, zc: f32) -> tuple[f32, f32, f32]:
    total = wa / za + wb / zb + wc / zc
    return wa / za / total, wb / zb / total, wc / zc / total


@onchip
def unscaled(wa: f32, wb: f32, wc: f32, za: f32, zb: f32, zc: f32) -> tuple[f32, f32, f32]:
    return wa / za, wb / zb, wc / zc


@onchip
def multiplied(wa: f32, wb: f32, wc: f32, za: f32, zb: f32, zc: f32) -> tuple[f32, f32, f32]:
    total = wa * za + wb * zb + wc * zc
    return wa * za / total, wb * zb / total, wc * zc / total


@onchip
def lambert(nx: i8, ny: i8, nz: i8, lx: i8, ly: i8, lz: i8) -> u8:
    return u8(max(mul_wide(nx, lx) + mul_wide(ny, ly) + mul_wide(nz, lz), 0) >> 6)


@onchip
def unclamped(nx: i8, ny: i8, nz: i8, lx: i8, ly: i8, lz: i8) -> u8:
    return u8((mul_wide(nx, lx) + mul_wide(ny, ly) + mul_wide(nz, lz)) >> 6)


@onchip
def dim(nx: i8, ny: i8, nz: i8, lx: i8, ly: i8, lz: i8) -> u8:
    return u8(max(mul_wide(nx, lx) + mul_wide(ny, ly) + mul_wide(nz, lz), 0) >> 7)


@onchip
def too_bright(nx: i8, ny: i8, nz: i8, lx: i8, ly: i8, lz: i8) -> u8:
    return u8(max(mul_wide(nx, lx) + mul_wide(ny, ly) + mul_wide(nz, lz), 0) // 63)


@onchip
def divided(nx: i8, ny: i8, nz: i8, lx: i8, ly: i8, lz: i8) -> u8:
    dot = i16(nx) * i16(lx) + i16(ny) * i16(ly) + i16(nz) * i16(lz)
    return u8(min(max(i32(dot), 0) * 255 // (127 * 127), 255))


SOLUTIONS = {"owns_edge": owns_edge, "true_weights": true_weights, "lambert": lambert}
WRONG = [
    ("owns_edge", left_only, "crack"),
    ("owns_edge", level_twice, "drawn twice"),
    ("owns_edge", bottom_right, "bottom-right"),
    ("owns_edge", squares_only, "slanted"),
    ("true_weights", unscaled, "add up to 1"),
    ("true_weights", multiplied, "far corner"),
    ("lambert", unclamped, "faces away"),
    ("lambert", dim, "half as bright"),
    ("lambert", too_bright, "above 255"),
]
OVER_BUDGET = [("lambert", divided)]
