"""How long bytes take on a display's wire, whatever the chip."""

import math
from dataclasses import dataclass

from labkit.boards.description import CLOCKS_PER_BYTE
from labkit.errors import LabkitError

HEADER_BYTES = 2  # of an I2C write to a display: the address, and the control byte that says command or data
_LONGEST_RISE_NS = {100_000: 1000, 400_000: 300, 1_000_000: 120}  # by the fastest clock of each I2C mode
_LARGEST = 10**12


def check_range(name: str, value: float, low: float, high: float = _LARGEST) -> None:
    if not low <= value <= high:
        raise LabkitError(f"{name} must be from {low:,} to {high:,}, not {value}.")


def frame_bytes(width: int, height: int, bits: int) -> int:
    """The bytes in a whole frame. A pixel of 18 bits travels as three bytes, and all others are packed."""
    return math.ceil(width * height * (24 if bits == 18 else bits) / 8)


def rise_ns(ohms: float, picofarads: float) -> float:
    """The time for a pull-up to lift a wire from 30% to 70% of the supply."""
    check_range("The pull-up, in ohms,", ohms, 1)
    check_range("The capacitance, in picofarads,", picofarads, 0)
    return math.log(0.7 / 0.3) * ohms * picofarads / 1000


@dataclass(frozen=True)
class WireTime:
    """The time that some bytes take on a bus.

    `ms` is the clocks alone. What a real bus adds is listed apart, and is in `total_ms`.
    """

    transactions: int
    bytes: int  # the payload, with any addresses and control bytes
    clocks: int
    ms: float
    start_stop_ms: float = 0
    rise_ms: float = 0
    gaps_ms: float = 0

    @property
    def fps(self) -> float:
        return 1000 / self.ms

    @property
    def total_ms(self) -> float:
        return self.ms + self.start_stop_ms + self.rise_ms + self.gaps_ms

    def __repr__(self) -> str:
        noun = "transaction" if self.transactions == 1 else "transactions"
        lines = [
            f"{self.bytes:,} bytes in {self.transactions:,} {noun}: "
            f"{self.clocks:,} clocks, {self.ms:.5g} ms, {self.fps:.1f} frames/s"
        ]
        extras = {"start and stop": self.start_stop_ms, "rise time": self.rise_ms, "gaps between bytes": self.gaps_ms}
        if any(extras.values()):
            lines += [f"  + {ms:.4g} ms for {name}" for name, ms in extras.items() if ms]
            lines += [f"  = {self.total_ms:.5g} ms, {1000 / self.total_ms:.1f} frames/s"]
        return "\n".join(lines)


@dataclass(frozen=True)
class I2c:
    """An I2C bus on paper: `I2c(hz).send(payload)` gives the time on the wire.

    `buffer` is the most that a driver writes after one address, control byte included: 32 for Arduino's Wire.
    """

    hz: float
    buffer: int | None = None
    rise_ns: float = 0
    gap_ns: float = 0  # after each byte

    def __post_init__(self) -> None:
        check_range("The clock, in hertz,", self.hz, 1)
        check_range("The rise time", self.rise_ns, 0)
        check_range("The gap", self.gap_ns, 0)
        if self.buffer is not None:
            check_range("The buffer, which also holds a control byte,", self.buffer, 2)

    def send(self, payload: int) -> WireTime:
        check_range("The number of bytes", payload, 1)
        transactions = math.ceil(payload / (self.buffer - 1)) if self.buffer else 1
        sent = payload + HEADER_BYTES * transactions
        clocks = CLOCKS_PER_BYTE["i2c"] * sent
        return WireTime(
            transactions,
            sent,
            clocks,
            ms=1000 * clocks / self.hz,
            start_stop_ms=1000 * 2 * transactions / self.hz,  # about a clock each
            rise_ms=clocks * self.rise_ns / 1e6,  # a controller times the high half only once it sees SCL high
            gaps_ms=sent * self.gap_ns / 1e6,
        )

    def warnings(self) -> list[str]:
        """Where it is outside the I2C specification."""
        longest = next((ns for hz, ns in _LONGEST_RISE_NS.items() if round(self.hz) <= hz), None)
        if longest is None:
            return ["I2C's Fast-mode Plus ends at 1,000,000 Hz."]
        if self.rise_ns > longest:
            return [f"A rise of {self.rise_ns:,.0f} ns is above the {longest:,} ns that I2C allows at this clock."]
        return []


@dataclass(frozen=True)
class Spi:
    """An SPI bus on paper: `Spi(hz).send(payload)` gives the time on the wire."""

    hz: float
    gap_ns: float = 0  # after each byte

    def __post_init__(self) -> None:
        check_range("The clock, in hertz,", self.hz, 1)
        check_range("The gap", self.gap_ns, 0)

    def send(self, payload: int) -> WireTime:
        check_range("The number of bytes", payload, 1)
        clocks = CLOCKS_PER_BYTE["spi"] * payload
        return WireTime(1, payload, clocks, 1000 * clocks / self.hz, gaps_ms=payload * self.gap_ns / 1e6)

    def warnings(self) -> list[str]:
        return []
