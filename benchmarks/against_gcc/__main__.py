"""Simulated cycles on the Uno: chip functions against their C twins under the better of avr-gcc's -Os and -O2.

`python benchmarks/against_gcc` needs avr-gcc and avr-libc. Both sides run in the harness of `lk.measure`.
"""

import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import programs

import labkit as lk
from labkit.toolchain import harness


def measure_twin(twins: Path, level: str, function: Any, *arguments: Any) -> Any:
    def build(files: dict[str, str], recipe: Any, entry: str = "") -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            for name, text in (files | {"clock.c": "void board_start_clock(void) {}"}).items():
                Path(folder, name).write_text(text, encoding="utf-8")
            rest = ["-nostartfiles", f"-Wl,-e,{entry}"] if entry else ["harness.c", "clock.c"]
            options = ["-mmcu=atmega328p", "-std=gnu99", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
            renamed = f"-D{function.__name__}={harness.FUNCTION}"
            subprocess.run(["avr-gcc", level, *options, renamed, twins, *rest, "-o", "elf"], cwd=folder, check=True)
            return Path(folder, "elf").read_bytes()

    with mock.patch.object(harness, "build", build):
        return lk.measure(function, *arguments)


def compare(cases: list[tuple], twins: Path) -> None:
    print(f"{'uno, simulated':16}{'labkit':>9}{'-Os':>9}{'-O2':>9}{'speed-up':>10}{'bytes':>8}{'-Os':>6}")
    ratios = []
    for case in cases:
        ours, small, quick = lk.measure(*case), *(measure_twin(twins, level, *case) for level in ("-Os", "-O2"))
        np.testing.assert_array_equal([small.results, quick.results], [ours.results] * 2, ours.name)
        cycles = [cost.cycles.mean() for cost in (ours, small, quick)]
        ratios.append(min(cycles[1:]) / cycles[0])
        columns = "".join(f"{mean:9,.0f}" for mean in cycles)
        print(f"{ours.name:16}{columns}{ratios[-1]:10.2f}{ours.flash_bytes:8}{small.flash_bytes:6}")
    print(f"Geometric mean {statistics.geometric_mean(ratios):.2f}, least {min(ratios):.2f}")


if __name__ == "__main__":
    compare(programs.cases(), Path(__file__).resolve().with_name("twins.c"))
