"""Getting strips to a panel. Each panel's driver has a module of its name here, with a function `sender`."""

import importlib

from labkit.boards import Board
from labkit.compiler import ChipFunction, Record
from labkit.display.sending import Sender


def sender_for(state_type: type[Record], draw: ChipFunction, board: Board, free_ram: int) -> Sender:
    """The usual way to send what `draw` makes to this board's panel."""
    return importlib.import_module(f"{__name__}.{board.panel.driver}").sender(state_type, draw, board, free_ram)
