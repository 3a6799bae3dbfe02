"""Grey pictures to dither when the user brings none."""

import numpy as np

BALLS = ((0.27, 0.42, 0.33, 1.0), (0.55, 0.56, 0.2, 0.7), (0.76, 0.64, 0.12, 1.0))  # x, y, radius, whiteness
LIGHT = np.array([0.55, -0.6, 0.58])


def ramp(width: int = 128, height: int = 64) -> np.ndarray:
    """From black at the left to white at the right."""
    return np.tile(np.rint(np.linspace(0, 255, width)).astype(np.uint8), (height, 1))


def still_life(width: int = 256, height: int = 128) -> np.ndarray:
    """Three balls on a table at dusk, above a ramp: smooth shades, sharp edges, pure black and pure white."""
    y, x = np.mgrid[:height, :width] / height
    aspect = width / height
    picture = np.where(y < 0.6, 0.35 * (y / 0.6) ** 3, 0.35 + 1.1 * (y - 0.6))
    picture[np.hypot(x - 0.88 * aspect, y - 0.18) < 0.1] = 1
    picture[np.hypot(x - 0.85 * aspect, y - 0.15) < 0.09] = 0
    for across, down, radius, _ in BALLS:
        reach = np.hypot((x - across * aspect + radius / 2) / 1.3, (y - down - radius * 0.95) * 4) / radius
        picture *= np.clip(reach, 0, 1) ** 3
    for across, down, radius, whiteness in BALLS:
        nx, ny = (x - across * aspect) / radius, (y - down) / radius
        inside = nx**2 + ny**2 < 1
        lit = np.clip(np.dstack([nx, ny, np.sqrt(np.clip(1 - nx**2 - ny**2, 0, 1))]) @ LIGHT, 0, 1)
        picture[inside] = (whiteness * (0.12 + 0.75 * lit) + 0.4 * lit**40)[inside]
    greys = np.rint(255 * picture.clip(0, 1)).astype(np.uint8)
    greys[-height // 8 :] = ramp(width, 1)
    return greys
