"""Sine and cosine in fixed point. An angle's type holds exactly one turn, so it wraps by itself."""

import numpy as np

from labkit.compiler import i8, i16, mul_high, onchip, u8, u16

Q15_ONE, Q7_ONE = 32767, 127

QUARTER_WAVE = np.round(Q15_ONE * np.sin(np.arange(256) * np.pi / 512)).astype(np.int16)
# No two neighbours differ by more than 201, so interpolating takes one 8x8 multiply.
QUARTER_SLOPE = np.diff(QUARTER_WAVE, append=Q15_ONE).astype(np.uint8)
WHOLE_WAVE = np.round(Q7_ONE * np.sin(np.arange(256) * np.pi / 128)).astype(np.int8)


@onchip(guards=False)
def sin_q15(angle: u16) -> i16:
    """The sine, scaled by 32,767, of an angle in 65,536ths of a turn."""
    phase = angle << 2  # how far into its quadrant
    if u8(angle >> 8) & 0x40:
        if phase == 0:  # a peak, which lies one step past the table
            return -Q15_ONE if i16(angle) < 0 else Q15_ONE
        phase = -phase
    index = u8(phase >> 8)
    size = QUARTER_WAVE[index] + i16(mul_high(QUARTER_SLOPE[index], u8(phase)))
    return -size if i16(angle) < 0 else size


@onchip(inline=True)
def cos_q15(angle: u16) -> i16:
    """The cosine, scaled by 32,767, of an angle in 65,536ths of a turn."""
    return sin_q15(angle + 0x4000)


@onchip(guards=False)
def sin_q7(angle: u8) -> i8:
    """The sine, scaled by 127, of an angle in 256ths of a turn."""
    return WHOLE_WAVE[angle]


@onchip(inline=True)
def cos_q7(angle: u8) -> i8:
    """The cosine, scaled by 127, of an angle in 256ths of a turn."""
    return sin_q7(angle + 0x40)
