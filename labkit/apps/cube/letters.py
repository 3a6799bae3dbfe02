"""Letters on the cube's faces: a small bitmap for each face, and the ray that looks one up."""

import math

import numpy as np

from labkit.apps.cube.camera import HALF
from labkit.compiler import Array, f32, onchip, u8, u16, u32, vec3
from labkit.errors import LabkitError
from labkit.graphics.text import FIRST_GLYPH, FONT

FACES, TEXELS = 6, 16
MAX_LABEL = 4 * FACES
NOTHING, NOT_FLAT = 0, FACES + 1  # what a ray may hit besides the faces, which count from 1
PLATE = 0.74  # from the centre of a face to the edge of its bitmap
FLAT_ENOUGH = 0.06  # a coarse ray that lands just over an edge still has pixels on the face


def engraving(label: str) -> np.ndarray:
    """The characters dealt out over the faces, and repeated if there are too few: a row of bits per line of texels."""
    unknown = sorted({letter for letter in label if letter != " " and _glyph_number(letter) is None})
    if unknown:
        raise LabkitError(f"The font has no {unknown[0]!r}. A label takes A to Z, digits and common punctuation.")
    if len(label) > MAX_LABEL:
        raise LabkitError(f"The label has {len(label)} characters, but the six faces hold {MAX_LABEL}.")
    label = label or " "
    each = math.ceil(len(label) / FACES)
    groups = [label[at : at + each] for at in range(0, len(label), each)]
    plates = np.array([_plate(groups[face % len(groups)], each) for face in range(FACES)])
    return (plates << np.arange(TEXELS)).sum(-1).astype(np.uint16)


def _glyph_number(letter: str) -> int | None:
    number = ord(letter.upper()) - FIRST_GLYPH if letter.isascii() else -1
    return number if 0 <= number < len(FONT) else None


def _plate(letters: str, each: int) -> np.ndarray:
    plate = np.zeros((TEXELS, TEXELS), int)
    for place, letter in enumerate(letters):
        if (number := _glyph_number(letter)) is not None:
            glyph = np.unpackbits(FONT[number].view(np.uint8), axis=0, bitorder="little")[:7]
            if each == 1:
                plate[1:15, 3:13] = _doubled(glyph)
            elif each == 2:
                plate[1:15, 2 + 7 * place :][:, :5] = glyph.repeat(2, axis=0)
            else:
                plate[9 * (place // 2) :, 2 + 7 * (place % 2) :][:7, :5] = glyph
    return plate


def _doubled(glyph: np.ndarray) -> np.ndarray:
    """Twice the size, with the notches of diagonal strokes filled so that they hold together at any angle."""
    padded = np.pad(glyph, 1)
    big = glyph.repeat(2, axis=0).repeat(2, axis=1)
    height, width = glyph.shape
    for y, x in np.ndindex(2, 2):
        beside, over, diagonal = (
            padded[top:, left:][:height, :width] for top, left in ((1, 2 * x), (2 * y, 1), (2 * y, 2 * x))
        )
        big[y::2, x::2] |= beside & over & ~diagonal
    return big


@onchip
def face_at(p: vec3) -> u8:
    """The face that `p` lies on: front, right, back, left, top or bottom, from 1."""
    x, y, z = abs(p.x), abs(p.y), abs(p.z)
    if abs(z - HALF) < FLAT_ENOUGH:
        return 1 if p.z < 0.0 else 3
    if abs(x - HALF) < FLAT_ENOUGH:
        return 2 if p.x > 0.0 else 4
    if abs(y - HALF) < FLAT_ENOUGH:
        return 5 if p.y > 0.0 else 6
    return NOT_FLAT


@onchip
def facing(v: vec3, face: u8) -> vec3:
    """`v` as someone who looks at this face has it: to the right, down, and out of the face."""
    if face == 1:
        return vec3(v.x, -v.y, -v.z)
    if face == 2:
        return vec3(v.z, -v.y, v.x)
    if face == 3:
        return vec3(-v.x, -v.y, v.z)
    if face == 4:
        return vec3(-v.z, -v.y, -v.x)
    return vec3(v.x, -v.z, v.y) if face == 5 else vec3(v.x, v.z, -v.y)


@onchip(inline=True, guards=False)
def is_engraved(plate: Array[u16, TEXELS], eye: vec3, ray: vec3) -> bool:
    """Whether a ray meets a face in a letter. Both vectors have been through `facing`."""
    t: f32 = (HALF - eye.z) / ray.z
    column = (eye.x + ray.x * t) * (TEXELS / 2 / PLATE) + (TEXELS / 2 + 1)  # from 1, since a cast takes -0.5 to 0
    row = (eye.y + ray.y * t) * (TEXELS / 2 / PLATE) + (TEXELS / 2 + 1)
    x, y = u32(column) - 1, u32(row) - 1
    return (x | y) < TEXELS and plate[y] >> (x & 15) & 1 != 0
