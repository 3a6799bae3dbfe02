"""Small C programs on a core with no peripherals."""

import dataclasses

import numpy as np

from labkit import boards
from labkit.toolchain import generated
from labkit.toolchain.build import build
from labkit.toolchain.families import cortex_m as families
from labkit.toolchain.image import from_elf
from labkit.virtual import cortex_m as cores
from labkit.virtual.events import SECOND

CORES = {"m0": (families.M0_PLUS, cores.M0_PLUS), "m33": (families.M33, cores.M33)}
RAM_BYTES = 16384
PRELUDE = """
#include "board.h"
#include "core.h"
volatile uint32_t out[8];
__attribute__((noinline)) void done(void) { BARRIER(); }
"""


def bare_elf(core, source, flash=0, ram=0x2000_0000):
    recipe = families.cortex_recipe(
        CORES[core][0], irq_count=32, start_up=[], drivers=[], defines={}, bus_hz=0, image_suffix=""
    )
    files = generated.firmware_files("board.h", *recipe.start_up, *recipe.arithmetic)
    files["app.h"] = generated.app_header(generated.new_unit(files))
    files["board_config.h"] = generated.board_config(boards.board("hallowing-m0"), recipe)
    files["link.ld"] = (
        f"MEMORY {{ flash (rx) : ORIGIN = {flash}, LENGTH = 256K\n ram (rw) : ORIGIN = {ram}, LENGTH = 16K }}\n"
        f"__stack_top = {ram + RAM_BYTES};\nINCLUDE sections.ld\n"
    )
    return build(files | {"test.c": PRELUDE + source}, recipe)


def machine_for(core, elf, flash=0, ram=0x2000_0000):
    board = dataclasses.replace(boards.board("hallowing-m0"), flash_start=flash, ram_start=ram, ram_bytes=RAM_BYTES)
    return cores.CortexMachine(board, from_elf(elf), 0, CORES[core][1], range(flash, flash + (256 << 10)), 48e6)


def bare(core, source):
    return machine_for(core, bare_elf(core, source))


def to_done(machine, seconds=1):
    """Run to the next call of `done`, and give `out`."""
    symbols = machine.image.symbols
    machine.watch(symbols["done"].address, stop=True)
    assert machine.run(machine.time + seconds * SECOND) is not None
    return np.frombuffer(machine.read(symbols["out"].address, 32), "u4").tolist() if "out" in symbols else []
