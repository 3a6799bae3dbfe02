"""A test's own C on a whole board, to use registers as vendors' libraries do."""

import functools

import labkit as lk
from labkit.virtual.board import VirtualBoard
from tests.firmware.edits import rebuilt
from tests.virtual.cortex_m.bare import PRELUDE


@functools.cache
def _firmware(board):
    return lk.export(lk.apps.Shader(), board)


def with_own_main(board, body, handlers=""):
    """The board, about to start its clock and run `body`. `bare.to_done` runs it to the end."""
    firmware = _firmware(board)
    main = f"""{PRELUDE}
    #include "registers.h"
    void lk_mark_shown(void) {{}}
    {handlers}
    int main(void) {{ board_start_clock(); board_start_millis(); {body} done(); for (;;) SLEEP(); }}
    """
    return VirtualBoard(firmware.board, rebuilt(firmware, "main.c", main).image)
