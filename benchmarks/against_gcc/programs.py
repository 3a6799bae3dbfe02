"""Small integer programs as a student writes them. Each has a twin of the same name in twins.c."""

import numpy as np

from labkit import Array, Record, i16, i32, onchip, u8, u16, u32

SINE = np.round(127 * np.sin(np.arange(64) * 2 * np.pi / 64)).astype(np.int16)
DAYS = np.array([31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31], np.uint8)


@onchip
def gcd(a: u16, b: u16) -> u16:
    while b != 0:
        a, b = b, a % b
    return a


@onchip
def collatz(n: u32) -> u16:
    steps: u16 = 0
    while n != 1:
        if n % 2 == 0:
            n = n // 2
        else:
            n = 3 * n + 1
        steps += 1
    return steps


@onchip
def digit_sum(n: u32) -> u8:
    total: u8 = 0
    while n > 0:
        total += u8(n % 10)
        n //= 10
    return total


@onchip
def count_primes(limit: i16) -> i16:
    crossed = Array[bool, 200]()
    count = 0
    for n in range(2, limit):
        if not crossed[n]:
            count += 1
            multiple = n + n
            while multiple < limit:
                crossed[multiple] = True
                multiple += n
    return count


@onchip
def crc16(data: Array[u8, 32]) -> u16:
    crc: u16 = 0xFFFF
    for i in range(len(data)):
        crc ^= u16(data[i]) << 8
        for _ in range(8):
            if crc & 0x8000:
                crc = (crc << 1) ^ 0x1021
            else:
                crc <<= 1
    return crc


@onchip
def bubble_sort(seed: u16) -> i16:
    values = Array[i16, 16]()
    for i in range(16):
        seed = seed * 25173 + 13849
        values[i] = i16(seed)
    for i in range(15):
        for j in range(15 - i):
            if values[j] > values[j + 1]:
                values[j], values[j + 1] = values[j + 1], values[j]
    return values[8]


@onchip
def square_root(n: u32) -> u16:
    root: u32 = 0
    bit: u32 = 1 << 30
    while bit > n:
        bit >>= 2
    while bit != 0:
        if n >= root + bit:
            n -= root + bit
            root = (root >> 1) + bit
        else:
            root >>= 1
        bit >>= 2
    return u16(root)


@onchip
def mandelbrot(cx: i16, cy: i16) -> u8:
    x = 0
    y = 0
    for count in range(30):
        xx = i32(x) * i32(x) >> 12
        yy = i32(y) * i32(y) >> 12
        if xx + yy > 4 << 12:
            return u8(count)
        y = i16(i32(x) * i32(y) >> 11) + cy
        x = i16(xx - yy) + cx
    return 30


@onchip
def draw_line(screen: Array[u8, 512], x0: i16, y0: i16, x1: i16, y1: i16) -> i16:
    dx = abs(x1 - x0)
    dy = -abs(y1 - y0)
    step_x = 1 if x0 < x1 else -1
    step_y = 1 if y0 < y1 else -1
    error = dx + dy
    drawn = 0
    while True:
        screen[(y0 >> 3) * 64 + x0] |= u8(1) << (y0 & 7)
        drawn += 1
        if x0 == x1 and y0 == y1:
            return drawn
        twice = 2 * error
        if twice >= dy:
            error += dy
            x0 += step_x
        if twice <= dx:
            error += dx
            y0 += step_y


@onchip
def life(grid: Array[u8, 8, 8]) -> i16:
    alive = 0
    for y in range(8):
        for x in range(8):
            neighbours: u8 = 0
            for dy in range(-1, 2):
                for dx in range(-1, 2):
                    if dx != 0 or dy != 0:
                        neighbours += grid[(y + dy) & 7][(x + dx) & 7]
            if neighbours == 3 or (neighbours == 2 and grid[y][x] == 1):
                alive += 1
    return alive


@onchip
def smooth(samples: Array[i16, 32]) -> i16:
    peak = -32768
    for i in range(2, 30):
        total = 0
        for k in range(-2, 3):
            total += samples[i + k]
        peak = max(peak, total // 5)
    return peak


@onchip
def clock_face(ms: u32) -> u16:
    seconds = ms // 1000
    minutes = seconds // 60 % 60
    hours = seconds // 3600 % 24
    return u16(hours * 100 + minutes)


@onchip
def roll_dice(seed: u32) -> u16:
    sixes: u16 = 0
    for _ in range(20):
        seed ^= seed << 13
        seed ^= seed >> 17
        seed ^= seed << 5
        if u16(seed) % 6 == 5:
            sixes += 1
    return sixes


@onchip
def dot_product(a: Array[i16, 16], b: Array[i16, 16]) -> i32:
    total: i32 = 0
    for i in range(16):
        total += i32(a[i]) * i32(b[i])
    return total


@onchip
def fibonacci(n: u8) -> u32:
    a: u32 = 0
    b: u32 = 1
    for _ in range(n):
        a, b = b, a + b
    return a


@onchip
def find(table: Array[i16, 64], wanted: i16) -> i16:
    low = 0
    high = len(table) - 1
    while low <= high:
        middle = (low + high) // 2
        if table[middle] == wanted:
            return middle
        if table[middle] < wanted:
            low = middle + 1
        else:
            high = middle - 1
    return -1


class Ball(Record):
    x: i16
    y: i16
    dx: i16
    dy: i16


@onchip
def bounce(balls: Array[Ball, 8]) -> u8:
    hits: u8 = 0
    for i in range(len(balls)):
        ball = balls[i]
        ball.dy += 1
        ball.x += ball.dx
        ball.y += ball.dy
        if ball.x < 0 or ball.x > 1270:
            ball.dx = -ball.dx
            hits += 1
        if ball.y > 630:
            ball.y = 630
            ball.dy = -ball.dy * 3 // 4
            hits += 1
    return hits


@onchip
def plasma_row(row: Array[u8, 64], y: u8, time: u8) -> u8:
    for x in range(64):
        level = SINE[(x + i16(time)) & 63] + SINE[(x * 2 + i16(y)) & 63] + SINE[(y + time) & 63]
        row[x] = u8((level + 384) // 3)
    return row[y & 63]


@onchip
def day_of_year(year: u16, month: u8, day: u8) -> u16:
    total = u16(day)
    for earlier in range(month - 1):
        total += u16(DAYS[earlier])
    if month > 2 and year % 4 == 0 and (year % 100 != 0 or year % 400 == 0):
        total += 1
    return total


@onchip
def count_words(text: Array[u8, 48]) -> u8:
    words: u8 = 0
    inside = False
    for i in range(len(text)):
        letter = text[i]
        is_letter = ord("a") <= letter <= ord("z") or ord("A") <= letter <= ord("Z")
        if is_letter and not inside:
            words += 1
        inside = is_letter
    return words


def cases() -> list[tuple]:
    """Each program with its arguments: a column for a number, and one shared object for an array."""
    rng = np.random.default_rng(0)

    def between(low: int, high: int, count: int | tuple[int, int] = 40, kind: type = np.int64) -> np.ndarray:
        return rng.integers(low, high, count).astype(kind)

    balls = Array[Ball, 8]()
    for ball in balls:
        ball.x, ball.y, ball.dx, ball.dy = rng.integers([0, 0, -40, -20], [1270, 630, 40, 20])
    sentence = np.frombuffer(b"The quick brown fox, aged 7, jumps over the dog.", np.uint8).copy()
    return [
        (gcd, between(1, 60_000), between(1, 60_000)),
        (collatz, between(1, 10_000)),
        (digit_sum, between(0, 2**32) >> between(0, 24)),
        (count_primes, between(50, 200)),
        (crc16, between(0, 256, 32, np.uint8)),
        (bubble_sort, between(0, 65_536)),
        (square_root, between(0, 2**32) >> between(0, 16)),
        (mandelbrot, between(-8192, 2048), between(-4096, 4096)),
        (draw_line, np.zeros(512, np.uint8), *between(0, 64, (4, 40))),
        (life, between(0, 2, (8, 8), np.uint8)),
        (smooth, between(-1000, 1000, 32, np.int16)),
        (clock_face, between(0, 2**32)),
        (roll_dice, between(1, 2**32)),
        (dot_product, *between(-2000, 2000, (2, 16), np.int16)),
        (fibonacci, between(0, 47)),
        (find, np.sort(between(0, 200, 64, np.int16)), between(0, 200)),
        (bounce, balls),
        (plasma_row, np.zeros(64, np.uint8), between(0, 64), between(0, 256)),
        (day_of_year, between(1900, 2100), between(1, 13), between(1, 29)),
        (count_words, sentence),
    ]
