"""Sine and cosine in fixed point. An angle's type holds exactly one turn, so it wraps by itself."""

import numpy as np

from labkit.compiler import i8, i16, mul_high, mul_wide, onchip, u8, u16

Q15_ONE, Q7_ONE = 32767, 127

# Half a turn in 128 steps. A chord lies below its arc and a shift rounds down, so the table is a little too tall.
ARCH = np.round((Q15_ONE + 2.6) * np.sin(np.arange(128) * np.pi / 128)).clip(max=Q15_ONE).astype(np.int16)
ARCH_RISE = np.diff(ARCH, append=0).astype(np.int16)
# A little tall too, so that it is within 0.01 whether 1.0 is read as 127 or, as strict Q7 has it, 128.
WHOLE_WAVE = np.round((Q7_ONE + 0.3) * np.sin(np.arange(256) * np.pi / 128)).astype(np.int8)


@onchip(inline=True)
def fold(angle: u16) -> i16:
    """The angle within a quarter turn of zero, -16,384 to 16,384, that has the same sine."""
    return i16(0x8000 - angle if angle - 0x4000 < 0x8000 else angle)


@onchip(inline=True, guards=False)
def along_arch(step: u16, fraction: u8) -> i16:
    """The height `fraction` 256ths past a step. The rise is multiplied a byte at a time, as an AVR does best."""
    rise = ARCH_RISE[step]
    return ARCH[step] + mul_wide(i8(rise >> 8), fraction) + i16(mul_high(u8(rise), fraction))


@onchip(guards=False)
def sin_q15(angle: u16) -> i16:
    """The sine, scaled by 32,767, of an angle in 65,536ths of a turn."""
    step = angle >> 8
    if step >= 128:
        return -along_arch(step - 128, u8(angle))
    return along_arch(step, u8(angle))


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
