"""Display controllers, fed by bus events. A driver's name is a module here with a function `new_panel`."""

from typing import Protocol

import numpy as np


class PanelModel(Protocol):
    has_heard: bool  # a command or a pixel

    @property
    def bus_bytes(self) -> int:
        """Bytes on its bus so far, addresses and control bytes included."""

    def consume(self, log: np.ndarray) -> None: ...

    def glass(self, time: int) -> np.ndarray:
        """What a viewer sees, upright, as rows of RGB565."""

    def why_not_shown(self, time: int) -> str | None:
        """Why the glass does not yet show everything that was sent, if it does not."""

    def why_black(self, time: int) -> str:
        """Why its glass is black, given that it is, and that it has heard something."""


class I2cPanel(PanelModel, Protocol):
    def read(self) -> int:
        """The next byte that it sends to the chip."""
