"""The virtual AVR against simavr on the same images, and the time from an edited function to its first frame."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import labkit as lk
from labkit.virtual.board import VirtualBoard
from labkit.virtual.events import SECOND
from labkit.workflow.loading import load_app

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.virtual.avr import outside

SECONDS, REPEATS = 2, 3
FLOATS = "volatile float x = 1; for (;;) x = sqrt(x * 1.5f + 2) + sin(x);"
FIRST_FRAME = """
import time
import os
began, used = time.perf_counter(), sum(os.times()[:4])
import labkit as lk
from labkit import i16, onchip, u8, u16
for edit in (1, 2):
    @onchip
    def pixel(x: i16, y: i16, time: u16) -> u8:
        return u8(x * y + edit) + u8(time)
    run = lk.deploy(lk.export(lk.apps.Shader(pixel), "uno"))
    assert run.frame_count
    print(time.perf_counter() - began, sum(os.times()[:4]) - used)
    began, used = time.perf_counter(), sum(os.times()[:4])
"""


def our_seconds(board, image):
    """CPU time of the whole board: core, peripherals, panel and each frame's glass."""
    virtual = VirtualBoard(board, image)
    began = time.process_time()
    for _ in virtual.frames(SECONDS * SECOND, finish=False):
        pass
    return time.process_time() - began


def main():
    images = {"avr-libc floats, uno": (lk.board("uno"), outside.program(FLOATS, "#include <math.h>", flags=["-lm"]))}
    for app in ("shader", "trig", "maze", "cube"):
        for name in ("uno", "atmega324a"):
            images[f"{app}, {name}"] = lk.board(name), lk.export(load_app(app), name).image
    print(f"{'Million cycles per CPU second':32}{'labkit':>8}{'simavr':>8}{'ratio':>7}")
    for title, (board, image) in images.items():
        cycles = SECONDS * board.cpu_hz
        ours = min(our_seconds(board, image) for _ in range(REPEATS))
        theirs = min(outside.simavr(image, board.name, most_cycles=cycles)[1] for _ in range(REPEATS))
        print(f"{title:32}{cycles / ours / 1e6:8.0f}{cycles / theirs / 1e6:8.0f}{theirs / ours:7.1f}")

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "edit.py").write_text(FIRST_FRAME)
        empty_caches = os.environ | {"LABKIT_CACHE": folder}
        done = subprocess.run(
            [sys.executable, "edit.py"], cwd=folder, env=empty_caches, check=True, capture_output=True
        )
    first, first_cpu, warm, warm_cpu = map(float, done.stdout.split())
    print(f"\nEdited function to first frame: {first:.1f} s with empty caches ({first_cpu:.1f} s of CPU)")
    print(f"The next edit: {warm:.2f} s ({warm_cpu:.2f} s of CPU)")


if __name__ == "__main__":
    main()
