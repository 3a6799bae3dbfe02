"""An AVR image as whole flash pages."""

from labkit.boards import Board
from labkit.boards.families.avr import PAGE_BYTES
from labkit.flash.candidate import FlashError
from labkit.toolchain.image import Image


def pages(image: Image, board: Board) -> dict[int, bytes]:
    """By address, and filled out as erased flash."""
    if image.machine not in ("", "EM_AVR"):
        raise FlashError(f"This image is for another core ({image.machine}), not for the {board.chip}.")
    first = image.start - image.start % PAGE_BYTES
    data = b"\xff" * (image.start - first) + image.flat() + b"\xff" * (-image.end % PAGE_BYTES)
    return {first + place: data[place : place + PAGE_BYTES] for place in range(0, len(data), PAGE_BYTES)}


def interrupted(done: int, total: int) -> FlashError:
    return FlashError(
        f"The board stopped answering after {done} of {total} pages. Was the cable pulled? Its program may be "
        "incomplete, but the bootloader is unharmed: plug it in and flash again."
    )
