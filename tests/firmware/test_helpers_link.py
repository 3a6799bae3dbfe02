"""Whatever clang makes of our C, the helpers that it calls are there and are right, on every core."""

import numpy as np
import pytest

import labkit as lk
from labkit import f32, i32, onchip, trunc_div, u8, u16, u32
from labkit.toolchain import harness

BOARDS = ["uno", "hallowing-m0", "nucleo-c562re"]


@onchip
def idioms(a: u32, b: i32, c: u16) -> tuple[u8, u8, u8, u8, bool, u32, u32, f32]:
    length, trailing, ones, short = u8(0), u8(0), u8(0), u8(0)
    x = a
    while x:
        x >>= 1
        length += 1
    x = a
    while x:
        x <<= 1
        trailing += 1
    x = a
    while x:
        x &= x - 1
        ones += 1
    y = c
    while y:
        y >>= 1
        short += 1
    overflows = b != 0 and b != -1 and trunc_div(b * i32(a), b) != i32(a)
    cubes: u32 = 0
    for k in range(u32(c & 255)):
        cubes += k * k * k
    return length, trailing, ones, short, overflows, cubes, a << (c & 31) | a >> (-c & 31), max(min(f32(b), 9.0), 1.0)


@pytest.mark.parametrize("board", BOARDS)
def test_loops_that_clang_turns_into_other_operations_link_and_are_right(board):
    arguments = [0, 1, 0x80000000, 0x12340, 77], [5, -1, 3, 1 << 20, -9], [0, 1, 300, 65535, 31]
    np.testing.assert_equal(lk.measure(idioms, *arguments, board=board).results, idioms(*arguments))


def signed(value, bits=64):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


# Each operation of LLVM's that one of the cores has no instructions for, beyond those of the chip language itself.
OPERATIONS = {
    "a / b": lambda a, b: a // b,
    "a % b": lambda a, b: a % b,
    "(int64_t)a / (int64_t)b": lambda a, b: trunc_div(signed(a), signed(b)),
    "(int64_t)a % (int64_t)b": lambda a, b: signed(a) - signed(b) * trunc_div(signed(a), signed(b)),
    "a * b": lambda a, b: a * b,
    "a << (b & 63)": lambda a, b: a << (b & 63),
    "a >> (b & 63)": lambda a, b: a >> (b & 63),
    "(int64_t)a >> (b & 63)": lambda a, b: signed(a) >> (b & 63),
    "__builtin_clzll(b)": lambda a, b: 64 - b.bit_length(),
    "__builtin_ctzll(b)": lambda a, b: (b & -b).bit_length() - 1,
    "__builtin_popcountll(a)": lambda a, b: a.bit_count(),
    "__builtin_parityll(a)": lambda a, b: a.bit_count() & 1,
    "__builtin_bswap64(a)": lambda a, b: int.from_bytes(a.to_bytes(8, "little")),
    "__builtin_bitreverse64(a)": lambda a, b: int(f"{a:064b}"[::-1], 2),
    "__builtin_mul_overflow((int32_t)a, (int32_t)b, &spare)": lambda a, b: (
        (product := signed(a, 32) * signed(b, 32)) != signed(product, 32)
    ),
    "(uint8_t)__builtin_fminf((uint8_t)a, (uint8_t)b + 0.5f)": lambda a, b: min(a & 255, b & 255),
    "(uint8_t)__builtin_fmaxf((uint8_t)a, (uint8_t)b + 0.5f)": lambda a, b: max(a & 255, b & 255),
}


@onchip
def stand_in(which: u8, a_high: u32, a_low: u32, b_high: u32, b_low: u32) -> u32:
    return 0


@pytest.mark.parametrize("board", BOARDS)
def test_every_operation_that_llvm_leaves_to_a_helper_has_one(board, monkeypatch):
    cases = "".join(f"case {place}: result = {text}; break;\n" for place, text in enumerate(OPERATIONS))
    code = f"""#include "app.h"
    void app_encoder_edge(Encoder *encoder, uint8_t levels) {{}}
    uint32_t {harness.FUNCTION}(uint8_t which, uint32_t a_high, uint32_t a_low, uint32_t b_high, uint32_t b_low) {{
        uint64_t a = (uint64_t)a_high << 32 | a_low, b = (uint64_t)b_high << 32 | b_low, result = 0;
        int32_t spare;
        switch (which) {{ {cases} }}
        return result % 4294967291u;
    }}"""
    build = harness.build
    monkeypatch.setattr(harness, "build", lambda files, *rest: build(files | {"measured.c": code}, *rest))
    numbers = [1, 40, 70_000, 0x1234_5678_9ABC, 2**63, 2**64 - 3, 0xC000_0000_0000_0021]
    rows = [(place, a, b) for place in range(len(OPERATIONS)) for a in numbers for b in numbers]
    columns = np.array([(place, *divmod(a, 2**32), *divmod(b, 2**32)) for place, a, b in rows]).T
    expected = [list(OPERATIONS.values())[place](a, b) % 2**64 % 4294967291 for place, a, b in rows]
    assert lk.measure(stand_in, *columns, board=board).results.tolist() == expected
