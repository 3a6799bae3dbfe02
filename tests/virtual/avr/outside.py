"""Firmware that labkit did not write, built by avr-gcc against avr-libc's own register names, and simavr."""

import functools
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from labkit import boards
from labkit.toolchain.image import from_elf
from labkit.virtual import events
from labkit.virtual.machine import new_machine
from tests import tools

ARDUINO = "/usr/share/arduino/hardware/arduino/avr"
CYCLE = events.SECOND // 16_000_000
SIMAVR_CHIPS = {"uno": "atmega328p", "atmega324a": "atmega324p"}  # it lacks the 324A, whose core is the same
_HEADERS = "avr/io avr/interrupt avr/sleep avr/wdt avr/eeprom avr/boot avr/power util/delay util/twi"
_PRELUDE = """
volatile uint16_t reports[64] __attribute__((section(".noinit")));
volatile uint8_t report_count;
static inline void report(uint16_t value) { reports[report_count++] = value; }
__attribute__((noinline, used)) void finish(void) { for (;;) __asm__ volatile(""); }
#define WAIT(cycles) __builtin_avr_delay_cycles(cycles)
"""
_scratch = tempfile.TemporaryDirectory()


def gcc(*arguments, source="", board="uno"):
    with tempfile.TemporaryDirectory() as folder:
        command = [tools.program("avr-gcc"), f"-mmcu={boards.board(board).chip}", "-DF_CPU=16000000UL", "-Os"]
        done = subprocess.run(
            [*command, *arguments, "-o", "elf"], input=source, cwd=folder, text=True, capture_output=True
        )
        assert not done.returncode, done.stderr[:2000]
        return from_elf(Path(folder, "elf").read_bytes())


def program(body, before="", board="uno", flags=()):
    """`body` is main's. It may `report` numbers, and ends in `finish`."""
    includes = "".join(f"#include <{name}.h>\n" for name in _HEADERS.split())
    source = f"{includes}{_PRELUDE}{before}\nint main(void) {{\n{body}\nfinish(); }}"
    return gcc("-std=gnu99", "-xc", "-", *flags, source=source, board=board)


def sketch(source):
    core, wire = tools.installed(f"{ARDUINO}/cores/arduino"), Path(ARDUINO, "libraries/Wire/src")
    parts = ["main.cpp", "wiring.c", "wiring_digital.c", "wiring_analog.c", "hooks.c", "Print.cpp", "abi.cpp",
             "new.cpp", "HardwareSerial.cpp", "HardwareSerial0.cpp"]  # fmt: skip
    return gcc(
        *(f"-I{folder}" for folder in (core, wire, f"{ARDUINO}/variants/standard")),
        *("-DDECIMAL_DIG=__DECIMAL_DIG__", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "-w"),
        "-std=gnu++11",
        *(core / name for name in parts),
        *(wire / "Wire.cpp", wire / "utility/twi.c", "-xc++", "-"),
        source=f"#include <Arduino.h>\n{source}",
    )


@functools.cache
def optiboot(blinks=0):
    """From source, as Debian's own build of it overflows the flash. An Uno's blinks 3 times; here that starts lower."""
    start = 0x7C00 if blinks else 0x7E00
    return gcc(
        *("-fno-inline-small-functions", "-fno-split-wide-types", "-nostartfiles", "-nostdlib"),
        *(f"-DLED_START_FLASHES={blinks}", "-DBAUD_RATE=115200"),
        f"-Wl,--section-start=.text={start:#x},--section-start=.version=0x7ffe,--relax",
        tools.installed(f"{ARDUINO}/bootloaders/optiboot/optiboot.c"),
    )


class Chip:
    """A virtual chip that runs such a program."""

    def __init__(self, body, before="", board="uno", flags=()):
        self.image = program(body, before, board, flags)
        self.machine = new_machine(boards.board(board), self.image)
        self.machine.watch(self.image.symbols["finish"].address, stop=True)
        self.log = np.zeros(0, events.EVENT)

    def run(self, cycles):
        stopped = self.machine.run(self.machine.time + cycles * CYCLE)
        self.log = np.concatenate([self.log, self.machine.take_events()])
        return stopped is not None

    def finish(self):
        assert self.run(16_000_000), "the program did not finish"
        return self

    def drive(self, pin, *levels, cycles=200):
        for level in levels:
            self.machine.drive_pin(boards.pin_number(pin), level)
            self.run(cycles)

    @property
    def reports(self):
        count = self.machine.read(self.image.symbols["report_count"].address, 1)[0]
        return np.frombuffer(self.machine.read(self.image.symbols["reports"].address, 2 * count), "<u2").tolist()

    def events(self, kind, pin=None):
        found = self.log[self.log["kind"] == kind]
        return found[found["a"] == boards.pin_number(pin)] if pin else found


@functools.cache
def _simavr_runner():
    tools.installed("/usr/include/simavr/sim_avr.h")
    runner, source = Path(_scratch.name, "runner"), Path(__file__).with_name("simavr_runner.c")
    subprocess.run([tools.program("cc"), "-O2", source, "-lsimavr", "-o", runner], check=True)
    return runner


def simavr(image, board="uno", stop=1, most_cycles=10**9):
    """Its cycle count, the CPU seconds that it took, and its data space."""
    raw = Path(_scratch.name, "image")
    raw.write_bytes(image.flat())
    command = [_simavr_runner(), SIMAVR_CHIPS[board], raw, str(stop), str(most_cycles)]
    cycles, seconds, data = subprocess.run(command, capture_output=True, check=True).stdout.split()[-3:]
    return int(cycles), float(seconds), bytes.fromhex(data.decode())
