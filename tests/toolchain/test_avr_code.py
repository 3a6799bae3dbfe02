"""labkit's own AVR code against the notebook's, on programs that reach each part of the generator."""

import os
import random

import numpy as np
import pytest

import labkit as lk
from labkit import Array, f32, i16, i32, onchip, u8, u16, u32
from labkit.toolchain.avr_stack import deepest_stack
from tests.compiler.programs import RANGES, assert_same, edge_value, load

SEEDS = range(int(os.environ.get("LABKIT_RANDOM_PROGRAMS", "6")))


class LoopWriter:
    """Programs of loops over arrays, flags, calls and values with short ranges."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.counters = []  # each from 0 to 11

    def index(self):
        rng = self.rng
        if not self.counters or rng.random() < 0.2:
            return rng.choice([f"{self.value('u8', 0)} % 40", str(rng.randrange(40))])
        i, j = (f"i16({rng.choice(self.counters)})" for _ in range(2))
        return rng.choice([i, i, f"{i} + {rng.randrange(28)}", f"2 * {i} + {j}", f"39 - {i}", f"{i} * 3 + 1"])

    def test(self, depth):
        rng, kind = self.rng, self.rng.choice([*RANGES])
        other = rng.choice([self.value(kind, 0), f"({edge_value(rng, kind)})", "0"])
        simple = f"{self.value(kind, depth)} {rng.choice(['<', '<=', '==', '!=', '>', '>='])} {other}"
        simple = rng.choice(
            [simple, simple, "flag", f"{self.value(kind, 0)} & {1 << rng.randrange(int(kind[1:]) - 1)} != 0"]
        )
        return f"({simple} {rng.choice(['and', 'or', 'and not'])} {self.test(0)})" if rng.random() < 0.3 else simple

    def value(self, kind, depth):
        rng, (low, high) = self.rng, RANGES[kind]
        if depth == 0:
            return rng.choice(
                [f"r_{kind}", f"a_{kind}", f"{kind}({rng.choice([*self.counters, 'r_i8', 'r_u8', 'r_i16'])})"]
            )
        a, b = self.value(kind, depth - 1), self.value(kind, rng.randrange(depth))
        number = rng.choice([3, 5, 7, 10, 100, rng.randint(1, high >> rng.randrange(int(kind[1:]) - 1))])
        signed = rng.choice([number, -number]) if low else number
        return rng.choice([
            *(f"({a} {op} {b})" for op in ("+", "-", "*", "^", "|", "//", "%")),
            *(f"({a} {op} ({signed}))" for op in ("+", "*", "&", "//", "%")),
            *(f"{name}({a}, {signed})" for name in ("min", "max", "trunc_div", "trunc_mod")),
            *(f"({a} {op} {rng.randrange(int(kind[1:]))})" for op in ("<<", ">>")),
            *(f"({a} {op} (r_u8 & {rng.choice([3, 7, 15, 31])}))" for op in ("<<", ">>")),
            *(f"{array}_{kind}[{self.index()}]" for array in ("kept", "kept", "TABLE")),
            f"{kind}({self.value(rng.choice([*RANGES]), depth - 1)})", f"{kind}({self.test(0)})", f"abs({a})",
            f"({a} if {self.test(0)} else {b})",
            f"{kind}(helper({', '.join(f'a_{one}' for one in RANGES)}, r_u32, r_i32, kept_u16))",
        ])  # fmt: skip

    def block(self, nesting):
        rng, lines = self.rng, []
        for _ in range(rng.randint(1, 3)):
            kind, choice = rng.choice([*RANGES]), rng.random()
            if choice < 0.4 and nesting:
                name, own = f"k{nesting}", rng.choice(["u8", "i16", "i8", "u32"])
                stop = f"{own}({rng.choice([rng.randint(1, 12), 'a_u8 % 13'])})"
                lines.append(
                    f"for {name} in range({rng.choice([stop, f'1, {stop}', f'0, {stop}, 2', 'i16(11), -1, -1'])}):"
                )
                self.counters.append(name)
                leave = [f"if {self.test(0)}:", f"    {rng.choice(['break', 'continue'])}"] * (rng.random() < 0.3)
                lines += [f"    {line}" for line in (*leave, *self.block(nesting - 1))]
                self.counters.pop()
            elif choice < 0.55 and nesting:
                sides = [[f"    {line}" for line in self.block(nesting - 1)] for _ in range(2)]
                lines += [f"if {self.test(1)}:", *sides[0], *rng.choice([[], ["else:", *sides[1]]])]
            elif choice < 0.65:
                lines.append(f"flag = {rng.choice([self.test(1), 'True', 'not flag'])}")
            else:
                target = rng.choice([f"r_{kind}", f"kept_{kind}[{self.index()}]"])
                lines.append(f"{target} {rng.choice(['+=', '^=', '='])} {self.value(kind, rng.randint(1, 3))}")
        return lines

    def program(self):
        parameters = ", ".join(f"a_{kind}: {kind}" for kind in RANGES)
        body = [
            *(f"r_{kind}, flag = a_{kind}, a_u8 > 9" for kind in RANGES),
            *(f"kept_{kind} = Array[{kind}, 40]()" for kind in RANGES),
            *self.block(3), *self.block(3), "for k in range(40):",
            *(f"    r_{kind} = r_{kind} * 3 + kept_{kind}[k]" for kind in RANGES),
            f"return {', '.join(f'r_{kind}' for kind in RANGES)}, flag",
        ]  # fmt: skip
        return "\n".join([
            "import numpy as np",
            *(f"TABLE_{kind} = {kind}(np.array({[edge_value(self.rng, kind) for _ in range(40)]}))" for kind in RANGES),
            f"@onchip(inline=False)\ndef helper({parameters}, b: u32, c: i32, kept: Array[u16, 40]) -> u32:",
            "    total = u32(a_i8) + u32(a_u8) * u32(a_i16) - u32(a_u16) + (u32(a_i32 - c) ^ a_u32 ^ b)",
            "    return total + u32(kept[b & 31])",
            f"@onchip\ndef program({parameters}) -> tuple[{', '.join(RANGES)}, bool]:",
            *(f"    {line}" for line in body), "",
        ])  # fmt: skip


@pytest.mark.parametrize("seed", SEEDS)
def test_random_loops_give_the_notebooks_results(seed, tmp_path):
    writer = LoopWriter(seed)
    program = load(writer.program(), tmp_path)["program"]
    arguments = [[edge_value(writer.rng, kind) for _ in range(30)] for kind in RANGES]
    assert_same(lk.measure(program, *arguments).results, program(*arguments))


@pytest.mark.parametrize("kind", RANGES)
def test_division_by_constants_is_exact_beside_their_multiples_and_at_the_ends(kind, tmp_path):
    low, high = RANGES[kind]
    divisors = [d for d in (3, 7, 10, 14, 100, 255, 641, 1000, 32767, 100_003, high, -6, -128) if low <= d <= high]
    parts = [form.format(d) for d in divisors for form in ("a // {}", "a % {}", "trunc_div(a, {})", "trunc_mod(a, {})")]
    text = (
        f"@onchip\ndef divide(a: {kind}) -> tuple[{', '.join([kind] * len(parts))}]:\n    return {', '.join(parts)}\n"
    )
    divide = load(text, tmp_path)["divide"]
    near = [end // d * d + step for d in divisors for end in (low, 0, high // 3, high) for step in (-1, 0, 1)]
    a = np.clip([low, high, *near], low, high)
    assert_same(lk.measure(divide, a).results, divide(a))


def test_more_values_at_once_than_a_displacement_reaches(tmp_path):
    names = [f"v{place}" for place in range(45)]
    text = "@onchip\ndef crowd(a: u32, n: u8) -> u32:\n" + "".join(f"    {name} = a + {name[1:]}\n" for name in names)
    text += "    for _ in range(n):\n" + "".join(f"        {x} += {y} >> 1\n" for x, y in zip(names, names[7:] + names))  # noqa: B905
    crowd = load(f"{text}    return {' ^ '.join(names)}\n", tmp_path)["crowd"]
    arguments = [0, 2**32 - 9, 0x7FFF_FFF0], [1, 5, 9]
    assert lk.measure(crowd, *arguments).results.tolist() == crowd(*arguments).tolist()


def test_arrays_that_are_never_in_use_together_share_the_stack():
    @onchip(inline=True)
    def scratch(at: u8) -> u8:
        table = Array[u8, 256]()
        table[at] = at
        return table[at ^ 1] + table[at // 3]

    class State(lk.Record):
        value: u8

    @onchip
    def update(state: State, inputs: lk.Inputs) -> None:
        state.value = scratch(scratch(scratch(u8(inputs.time_ms))))

    @onchip
    def draw(state: State, strip: lk.Strip) -> None:
        strip.pixels[0] = state.value

    assert 256 < deepest_stack(lk.export(lk.App(State, update, draw), "uno").image) < 2 * 256


def test_a_function_that_is_left_to_llvm_calls_and_is_called_by_ours(left_to_llvm):
    @onchip(inline=False)
    def inner(a: u8, b: i32, c: f32, d: u32, e: u32, f: i16, g: u8) -> tuple[i16, bool]:
        return i16(a) + i16(b) + i16(c) + i16(d ^ e) - f * i16(g), a > g

    @onchip(inline=False)
    def middle(a: u8, b: i32, c: f32, d: u32, e: u32, f: i16, g: u8) -> bool:
        total, above = inner(g, b, c, e, d + 1, f, a)
        return above != (total & 1 == 1)

    @onchip
    def outer(a: u8, b: u16) -> u16:
        return b + u16(middle(a, i32(b), f32(a), u32(b) * 77, u32(a), i16(b), u8(b)))

    left_to_llvm("middle")
    a, b = np.random.default_rng(0).integers(0, [[256], [65536]], (2, 50))
    assert lk.measure(outer, a, b).results.tolist() == outer(a, b).tolist()


def test_an_array_is_cleared_when_llvm_has_widened_the_count():
    @onchip
    def last(at: u8, value: u32) -> u32:
        kept = Array[u32, 40]()
        kept[1] += kept[24]  # this store of a zero is merged into the clearing, which then counts in 64 bits
        kept[at] += value
        return kept[39] + kept[20]

    assert lk.measure(last, [39, 20, 0], 7).results.tolist() == [7, 7, 0]


def test_a_short_range_makes_a_wide_type_cheap():
    @onchip
    def wide(a: u8, b: u8) -> u32:
        return u32(a) * u32(b) // 10

    assert lk.measure(wide, 255, 255).cycles < 60
