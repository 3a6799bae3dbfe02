"""The STM32C562 on its Nucleo board, after ST's reference manual RM0522."""

from labkit.boards import Board
from labkit.toolchain.image import Image
from labkit.virtual.stm32c5.machine import Stm32c5


def new_machine(board: Board, image: Image, seed: int) -> Stm32c5:
    return Stm32c5(board, image, seed)
