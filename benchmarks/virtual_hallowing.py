"""Board seconds per second of host CPU on the virtual HalloWing, and the simulated cycles of its arithmetic."""

import time

import numpy as np
from operations import add, divide, divide_u32, high_u32, multiply, square_root, to_float

import labkit as lk
from labkit import boards
from labkit.toolchain.project import build_firmware
from labkit.virtual.board import VirtualBoard
from labkit.virtual.events import SECOND

BOARD, SECONDS = "hallowing-m0", 4
CASES = {  # the app's options, and the board's
    "maze": ({}, {}),
    "maze, update=full": ({}, {"update": "full"}),
    "maze, textured=true": ({"textured": True}, {}),
    "maze, update=full, transfer=polled": ({}, {"update": "full", "transfer": "polled"}),
    "maze, update=full, transfer=interrupt": ({}, {"update": "full", "transfer": "interrupt"}),
}


def speed(options: dict, settings: dict) -> tuple[float, float]:
    """Board seconds per CPU second, and frames per board second, while walking in a circle."""
    board = boards.board(BOARD, **settings)
    virtual = VirtualBoard(board, build_firmware(lk.apps.Maze(**options).program(board)).image)
    virtual.control("tilt_x", 400)
    virtual.control("tilt_y", 300)
    list(virtual.frames(SECOND // 2))
    start, began = virtual.machine.time, time.process_time()
    frames = sum(1 for _ in virtual.frames(start + SECONDS * SECOND))
    seconds = (virtual.machine.time - start) / SECOND
    return seconds / (time.process_time() - began), frames / seconds


def main() -> None:
    print(f"{'virtual ' + BOARD:40}{'x real time':>12}{'frames/s':>10}   (target: 2 x)")
    for name, case in CASES.items():
        print("{:40}{:12.1f}{:10.1f}".format(name, *speed(*case)))
    rng = np.random.default_rng(0)
    x, y = rng.uniform(-100, 100, (2, 1000)).astype(np.float32)
    short, long = rng.integers(1, 2**16, 1000), rng.integers(1, 2**32, 1000)
    print(f"\n{'simulated':40}{'mean cycles':>12}{'most':>10}")
    for function, *arguments in [
        (divide_u32, long, short), (high_u32, long, long), (add, x, y), (multiply, x, y), (divide, x, y),
        (square_root, abs(x)), (to_float, short),
    ]:  # fmt: skip
        cycles = lk.measure(function, *arguments, board=BOARD).cycles
        print(f"{function.__name__:40}{cycles.mean():12.0f}{cycles.max():10}")


if __name__ == "__main__":
    main()
