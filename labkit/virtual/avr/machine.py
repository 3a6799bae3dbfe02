"""A virtual AVR as Python drives it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from labkit.boards import Board
from labkit.toolchain.image import Image
from labkit.virtual import events, jit
from labkit.virtual.avr import core, decode, gpio, spi, state, timers, twi
from labkit.virtual.avr.state import RAM_END, RAM_START, SPL
from labkit.virtual.machine import BoardFault


@dataclass(frozen=True)
class Part:
    first_port: int
    spi_pins: tuple[int, int, int]  # SS, MOSI and SCK on port B
    vectors: dict[str, int]


PARTS = {
    "atmega328p": Part(
        1, (2, 3, 5), {"PCINT0": 3, "PCINT1": 4, "PCINT2": 5, "TIMER0_COMPA": 14, "SPI_STC": 17, "TWI": 24}
    ),
    "atmega324a": Part(
        0, (4, 5, 7), {"PCINT0": 4, "PCINT1": 5, "PCINT2": 6, "PCINT3": 7, "TIMER0_COMPA": 16, "SPI_STC": 19, "TWI": 26}
    ),
}
_SOURCES = {
    **{f"PCINT{group}": (gpio.PCIFR, 1 << group, gpio.PCICR, 1 << group) for group in range(4)},
    "TIMER0_COMPA": (timers.TIFR0, timers.OCF0A, timers.TIMSK0, timers.OCF0A),
    "SPI_STC": (spi.SPSR, spi.SPIF, spi.SPCR, spi.SPIE),
    "TWI": (twi.TWCR, twi.TWINT, twi.TWCR, twi.TWIE),
}


def _compiled(stamp: int) -> Callable[[np.ndarray], int]:
    def run(states: np.ndarray) -> int:
        chip = states[0]
        for port in range(chip.first_port, state.PORTS):
            gpio.settle(chip, port)
        core.execute(chip)
        return stamp

    return jit.entry(run)


_run = _compiled(jit.source_stamp(Path(__file__).parent))


class AvrMachine:
    call_cycles = 4

    def __init__(self, board: Board, image: Image, seed: int = 0) -> None:
        if image.machine not in ("", "EM_AVR") or image.end > 2 * decode.FLASH_WORDS:
            raise BoardFault(f"This image is not for the {board.chip}: it is for another core, or over 32 KB.")
        self.image, part = image, PARTS[board.chip]
        self._states = np.zeros(1, state.STATE)
        self.chip = chip = self._states[0]
        self._log: list[np.ndarray] = []
        chip["flash"][:] = 0xFF
        chip["flash"][image.start : image.end] = np.frombuffer(image.flat(), np.uint8)
        chip["code"] = decode.decode(chip["flash"])
        chip["data"][:] = np.random.default_rng(seed).integers(0, 256, RAM_END)
        chip["data"][0x20:RAM_START] = 0
        self.write(SPL, (RAM_END - 1).to_bytes(2, "little"))
        chip["picoseconds"] = round(events.SECOND / board.cpu_hz)
        chip["lowest_stack"], chip["stack_limit"] = RAM_END - 1, max(RAM_START, image.ram.stop)
        chip["first_port"], chip["passing"] = part.first_port, -1
        chip["spi_ss"], chip["spi_mosi"], chip["spi_sck"] = (1 << pin for pin in part.spi_pins)
        chip["spi_done"] = chip["twi_done"] = state.NEVER
        chip["twi_status"] = chip["data"][twi.TWSR] = twi.IDLE
        chip["vector_count"] = max(part.vectors.values()) + 1
        for name, number in part.vectors.items():
            chip["vectors"][number] = _SOURCES[name]
        waits = [symbol for name, symbol in image.symbols.items() if name.startswith("wait_")]
        self._waiting = np.array(
            [word for s in waits for word in range(s.address // 2, (s.address + s.size) // 2)], int
        )
        self.connect_i2c(None)
        _run(self._states)  # compiles now, so that no run is timed with it

    @property
    def time(self) -> int:
        return int(self.chip["cycles"]) * int(self.chip["picoseconds"])

    @property
    def busy_cycles(self) -> int:
        return int(self.chip["cycles"] - self.chip["spent"][self._waiting].sum())

    @property
    def stack_bytes(self) -> int:
        return RAM_END - 1 - int(self.chip["lowest_stack"])

    def run(self, until: int) -> int | None:
        chip = self.chip
        chip["until"] = -(-until // int(chip["picoseconds"]))
        while True:
            chip["stop"] = state.RUNNING
            _run(self._states)
            self._log.append(chip["log"][: chip["log_used"]].copy())
            chip["log_used"] = 0
            stop, detail = int(chip["stop"]), int(chip["detail"])
            if stop in state.FAULTS:
                raise BoardFault(f"The firmware failed {self._whereabouts()}: {state.FAULTS[stop].format(detail)}.")
            if stop != state.LOG_FULL:
                return detail if stop == state.AT_WATCH else None

    def _whereabouts(self) -> str:
        address = 2 * int(self.chip["pc"])
        inside = [name for name, s in self.image.symbols.items() if not s.in_ram and 0 <= address - s.address < s.size]
        return (
            f"after {self.time / events.MILLISECOND:.3f} ms, {f'in {inside[0]}' if inside else f'near {address:#06x}'}"
        )

    def watch(self, address: int, stop: bool) -> None:
        row = self.chip["code"][address // 2]
        row["op"], row["own_op"] = decode.WATCHED, row["own_op"] & 255 | stop << 8

    def return_address(self) -> int:
        return 2 * int.from_bytes(self.read(int.from_bytes(self.read(SPL, 2), "little") + 1, 2), "big")

    def take_events(self) -> np.ndarray:
        log, self._log = self._log, []
        return log[0] if len(log) == 1 else np.concatenate([np.zeros(0, events.EVENT), *log])

    def read(self, address: int, size: int) -> bytes:
        return self.chip["data"][address : address + size].tobytes()

    def write(self, address: int, data: bytes) -> None:
        self.chip["data"][address : address + len(data)] = np.frombuffer(data, np.uint8)

    def drive_pin(self, pin: int, level: int) -> None:
        outside, mask = self.chip["outside"][pin // 32], 1 << pin % 32
        outside &= 255 - mask
        outside |= np.array([level != events.FLOATING, level == events.HIGH], np.uint8) * mask

    def set_tilt(self, axis: int, milli_g: int) -> None:
        """These boards have no accelerometer."""

    def connect_i2c(self, address: int | None) -> None:
        self.chip["twi_device"] = -1 if address is None else address
