"""The choices that a tracer of a distance field has between speed and generality."""

from typing import NamedTuple


class Shortcuts(NamedTuple):
    """What the fast path does and the general one does not. `exact` and `spans` hold for the cube's shape alone."""

    exact: bool = False  # solve for faces, edges and corners instead of marching
    spans: bool = False  # trace only between the box's outline
    grid: bool = False  # march the shadow at a few points and interpolate
