"""Putting firmware on a board, virtual unless a real one is asked for."""

from labkit import options
from labkit.errors import LabkitError
from labkit.toolchain.project import Firmware
from labkit.workflow.run import Run

FIRST_SECONDS = 0.5  # of board time: start-up, and enough frames for a rate


def deploy(firmware: Firmware, to: str = "virtual") -> Run:
    """Start `firmware` on its virtual board."""
    if not isinstance(firmware, Firmware):
        raise LabkitError("Export the app first: firmware = labkit.export(app, board=...), then deploy that.")
    if to != "virtual":
        raise options.unknown("place to deploy to called", to, ["virtual"])
    return Run(firmware).advance(FIRST_SECONDS)
