"""Moving a camera by hand."""

import math
from dataclasses import replace

import numpy as np

from labkit.scene.description import Camera
from labkit.scene.model import units

_STEEPEST = math.radians(89)


def _swung(camera: Camera, right: float, down: float) -> np.ndarray:
    """The way from the target to the camera, after turning the view by these angles in radians."""
    up, back = units(camera.up), camera.view[2, :3]
    level = np.cross(camera.view[0, :3], up)
    tilt = np.clip(math.asin(np.clip(back @ up, -1, 1)) + down, -_STEEPEST, _STEEPEST)
    level = level * math.cos(right) - camera.view[0, :3] * math.sin(right)
    return (level * math.cos(tilt) + up * math.sin(tilt)) * distance(camera)


def distance(camera: Camera) -> float:
    return math.dist(camera.position, camera.target) or 1


def orbit(camera: Camera, right: float, down: float, closer: float = 0) -> Camera:
    """Go round the target. Each unit of `closer` takes a tenth off the distance."""
    away = np.clip(distance(camera) * 0.9**closer, camera.near / 10, camera.far * 10) if closer else distance(camera)
    return replace(camera, position=tuple(camera.target + units(_swung(camera, right, down)) * away))


def look(camera: Camera, right: float, down: float) -> Camera:
    """Turn on the spot."""
    return replace(camera, target=tuple(camera.position - _swung(camera, right, down)))


def slide(camera: Camera, right: float, up: float, forward: float) -> Camera:
    """Move the camera and its target together, in units of the distance between them."""
    step = np.array([right, up, -forward]) @ camera.view[:3, :3] * distance(camera)
    return replace(camera, position=tuple(camera.position + step), target=tuple(camera.target + step))
