"""The maze's six colours and its brick texture."""

import re
from collections.abc import Sequence

import numpy as np

from labkit.errors import LabkitError
from labkit.graphics.colour import from_rgb, to_rgb
from labkit.graphics.runs import INK_COLOURS

PARTS = ("sky", "ground", "east", "south", "west", "north")  # a wall is named for the way that one looks at it
SKY, GROUND, FIRST_WALL = 0, 1, 2
COLOURS = (0x5D, 0x42, 0xE3, 0xA2, 0xEC, 0x81)
ONE_BIT_COLOURS = (0x00, 0x01, 0xFF, 0x06, 0x57, 0x03)  # these light 0, 1, 16, 8, 12 and 4 pixels in 16
TEXELS, TONES, NEARNESS = 32, 16, 7


def _bricks() -> np.ndarray:
    """A tone for each texel, column by column: 0 for mortar, and up to 8 for a brick's lit upper edge."""
    across, down = np.indices((TEXELS, TEXELS))
    course = down // 8
    along = (across + 8 * (course % 2) + 4) % TEXELS
    tone = 5 + (course * 2 + along // 16) % 3 - ((across * 73 + down * 151 + across * down * 29) % 11 < 2)
    tone = np.where(down % 8 == 0, 8, np.where((down % 8 == 6) | (along % 16 == 14), tone - 2, tone))
    return np.where((down % 8 == 7) | (along % 16 == 15), 0, tone).astype(np.uint8)


BRICKS = _bricks()


def parse_colours(colours: str | Sequence[int]) -> list[int]:
    """Six inks, from numbers or from text such as "5D,42,E3,A2,EC,81"."""
    try:
        words = re.split(r"[\s,;]+", colours.strip()) if isinstance(colours, str) else None
        inks = [int(word, 16) for word in words] if words else [int(ink) for ink in colours]
    except ValueError:
        inks = []
    if len(inks) != len(PARTS) or not all(0 <= ink <= 255 for ink in inks):
        example = ",".join(f"{ink:02X}" for ink in COLOURS)
        raise LabkitError(f"colours is six bytes in hex ({', '.join(PARTS)}), as in {example}, not {colours!r}.")
    return inks


class Palette:
    """Live tables: `choose` changes the picture without a compilation."""

    def __init__(self, colours: str | Sequence[int] | None = None) -> None:
        self.inks = np.array(COLOURS, np.uint8)
        self.one_bit_inks = np.array(ONE_BIT_COLOURS, np.uint8)
        self.tones = np.zeros((4, TONES), np.uint16)  # each wall's colour from dark to light, as RGB565
        self._mix_tones()
        if colours is not None:
            self.choose(colours)

    def choose(self, colours: str | Sequence[int]) -> None:
        self.inks[:] = self.one_bit_inks[:] = parse_colours(colours)
        self._mix_tones()

    def _mix_tones(self) -> None:
        walls = to_rgb(INK_COLOURS[self.inks[FIRST_WALL:]])[:, None]
        light = np.linspace(0.1, 1.15, TONES)[:, None]
        self.tones[:] = from_rgb(walls * light)

    def __repr__(self) -> str:
        return ", ".join(f"{part} {ink:02X}" for part, ink in zip(PARTS, self.inks, strict=True))
