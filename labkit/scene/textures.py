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


def holds_normals(texels: np.ndarray) -> bool:
    """Whether the colours are directions out of the surface, as those of a photograph are not."""
    step = max(1, min(texels.shape[:2]) // 128)
    colours = texels[::step, ::step].reshape(-1, 3)
    vectors = colours[colours.max(1) > 16] / 127.5 - 1  # a baked map is black where no face uses it
    errors = np.abs(np.linalg.norm(vectors, axis=1) - 1)
    if not len(vectors) or np.mean((vectors[:, 2] > 0) & (errors < 0.25)) < 0.9:
        return False
    # A blue sky gets this far. But its lengths are only roughly 1, and it leans one way where slopes would cancel.
    return bool(np.median(errors) < 0.02 or np.abs(vectors[:, :2].mean(0)).max() < 0.1)
