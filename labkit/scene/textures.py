"""Texture files as the rows of bytes that a material holds."""

from pathlib import Path

import numpy as np

from labkit.graphics.pictures import load_picture, to_grey

MAX_TEXTURE_SIZE = 8192


def _load(path: Path) -> np.ndarray:
    texels = load_picture(path, max_side=MAX_TEXTURE_SIZE)
    texels[..., 3] = 255  # surfaces are opaque
    return texels


def colour_map(path: Path) -> np.ndarray:
    return _load(path)[..., :3]


def grey_map(path: Path) -> np.ndarray:
    return to_grey(_load(path))


def is_grey(texels: np.ndarray) -> bool:
    return bool((texels[..., 0] == texels[..., 2]).all() and (texels[..., 0] == texels[..., 1]).all())
