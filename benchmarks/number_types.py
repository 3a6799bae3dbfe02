"""The simulated cycles of each operation in f32 and in fixed point, and of some forms beside those by hand."""

import linecache
import math

import numpy as np

import labkit as lk
from labkit import compiler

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


def main() -> None:
    print("Simulated cycles on", " / ".join(BOARDS))
    for formula in (*OPERATIONS, *IN_F32):
        numbers = NUMBERS if formula in OPERATIONS else NUMBERS[:1]
        print(f"| `{formula}` |", *(f"{' / '.join(map(str, cycles(formula, number)))} |" for number in numbers))
    for pair in BY_HAND.items():
        print("|", *(f"`{formula}` | {' / '.join(map(str, cycles(formula, lk.f32)))} |" for formula in pair))


if __name__ == "__main__":
    main()
