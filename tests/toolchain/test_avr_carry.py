import numpy as np

import labkit as lk
from labkit import i32, onchip, u32


def test_a_sum_whose_addend_has_a_constant_low_half_keeps_its_carry(left_to_llvm):
    left_to_llvm("lk_measured")

    @onchip
    def sums(a: i32, b: i32, c: u32) -> tuple[i32, u32]:
        middle = c << 16 | 0x8000
        return a + (b | 0xFFFF), (u32(a) + middle) ^ (middle >> 3)

    a, b, c = np.array([0, 1, 0x7FFF, 0x8000, -1]), 0x12340000, 77
    np.testing.assert_equal(lk.measure(sums, a, b, c, board="uno").results, sums(a, b, c))
