"""How compiled code stops the core with a message."""

import zlib

from labkit import jit
from labkit.virtual.cortex_m import state
from labkit.virtual.cortex_m.state import Core

MESSAGES: dict[int, str] = {}


def fault(message: str) -> int:
    """The number that `halt` takes for this. `{}` stands for the value that it is about, `{name}` for the core's.

    The number follows from the text, since code in the disk cache holds it, and chips load in any order.
    """
    MESSAGES[number := zlib.crc32(message.encode())] = message
    return number


@jit.part
def halt(core: Core, number: int, about: int) -> None:
    """Stop before the next block. The first fault stands, and outranks any other reason to stop."""
    if core.stop != state.FAULT:
        core.stop, core.fault, core.detail, core.deadline = state.FAULT, number, about, 0
