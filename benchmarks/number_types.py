"""The simulated cycles of each operation in f32 and in fixed point, and of some forms beside those by hand."""

import linecache
import math
import runpy
import tempfile
from pathlib import Path

import numpy as np

import labkit as lk
from labkit import compiler

EXAMPLE = Path(__file__).parents[1] / "examples" / "colonnade.py"
BOARDS = ("uno", "hallowing-m0", "nucleo-c562re")
NUMBERS = (lk.f32, lk.Fixed[lk.i32, 16], lk.Fixed[lk.i16, 8])
OPERATIONS = ("a + b", "a * b", "a / b", "a % b", "sqrt(b)", "sin(a)", "length(vec3(a, b, a))")
IN_F32 = ("math.atan2(a, b)", "math.exp(a)", "math.log(b)")
BY_HAND = {
    "a % 4.0": "a - 4.0 * floor(a / 4.0)",
    "a % b": "a - b * floor(a / b)",
    "a // b": "floor(a / b)",
    "a - round(a)": "a - floor(a + 0.5)",
    "(a + b) ** 4": "(a + b) * (a + b) * ((a + b) * (a + b))",
    "math.hypot(a, b)": "sqrt(a * a + b * b)",
    "mix(a, b, 0.3)": "a + (b - a) * 0.3",
    "clamp(a, 0.5, b)": "min(max(a, 0.5), b)",
    "(mat2(a, -b, b, a) @ vec2(b, a).yx).x": "a * a + -b * b",
}


def cycles(formula: str, number: object) -> list[int]:
    """The mean on each board, with the call and the return."""
    text, path = f"def f(a: N, b: N) -> N:\n    return {formula}\n", f"<{formula} in {number}>"
    linecache.cache[path] = (len(text), None, text.splitlines(True), path)
    names = {name: getattr(compiler, name) for name in compiler.__all__} | {"math": math, "N": number}
    exec(compile(text, path, "exec"), names)
    random = np.random.default_rng(1)
    a, b = random.uniform(-10, 10, 100), random.uniform(0.5, 5, 100)
    return [round(lk.measure(lk.onchip(names["f"]), a, b, board=board).cycles.mean()) for board in BOARDS]


def example_cycles(number: str) -> list[int]:
    """The mean for 30 pixels of the example, with this word for its number type."""
    with tempfile.TemporaryDirectory() as folder:
        text = EXAMPLE.read_text(encoding="utf-8").replace("Number = f32", f"Number = {number}")
        (path := Path(folder, "example.py")).write_text(text, encoding="utf-8")
        pixel, (y, x) = runpy.run_path(str(path))["pixel"], np.mgrid[4:64:12, 4:128:24]
        return [round(lk.measure(pixel, x, y, 700, board=board).cycles.mean()) for board in BOARDS]


def main() -> None:
    print("Simulated cycles on", " / ".join(BOARDS))
    for formula in (*OPERATIONS, *IN_F32):
        numbers = NUMBERS if formula in OPERATIONS else NUMBERS[:1]
        print(f"| `{formula}` |", *(f"{' / '.join(map(str, cycles(formula, number)))} |" for number in numbers))
    words = ("f32", "lk.Fixed[lk.i32, 16]", "lk.Fixed[lk.i16, 8]")
    print("| A pixel |", *(f"{' / '.join(map(str, example_cycles(word)))} |" for word in words))
    for pair in BY_HAND.items():
        print("|", *(f"`{formula}` | {' / '.join(map(str, cycles(formula, lk.f32)))} |" for formula in pair))


if __name__ == "__main__":
    main()
