"""Refusing an image that a board cannot hold."""

from labkit.boards import Board
from labkit.errors import LabkitError
from labkit.toolchain.image import Image

LEAST_STACK = 100  # bytes; the main loop, a driver and an interrupt need about this much


class TooLarge(LabkitError):
    """An image that exceeds a board's flash or RAM."""


def largest(image: Image, in_ram: bool, count: int = 5) -> list[tuple[str, int]]:
    sizes = [(name, symbol.size) for name, symbol in image.symbols.items() if symbol.in_ram == in_ram]
    return [entry for entry in sorted(sizes, key=lambda entry: -entry[1])[:count] if entry[1]]


def check_fits(image: Image, board: Board) -> None:
    needs = (
        ("flash", image.end - board.flash_start, board.flash_bytes, ""),
        ("RAM", len(image.ram) + LEAST_STACK, board.ram_bytes, f", {LEAST_STACK} of them for the stack"),
    )
    for memory, needed, held, remark in needs:
        if needed > held:
            parts = ", ".join(f"{name} {size:,}" for name, size in largest(image, memory == "RAM"))
            raise TooLarge(
                f"This needs {needed:,} bytes of {memory}{remark}, and {board.name} has {held:,}."
                + f" The largest parts: {parts}." * bool(parts)
            )
