"""ATSAMD21G18A."""

from functools import partial

from labkit.boards.families import Driver, Family

_driver = partial(Driver, ram_bytes=520, frame=1500, copy=3.5)

FAMILY = Family(
    dividers={"spi": lambda board: (2 * (baud + 1) for baud in range(256))},
    drivers={
        ("spi", "polled"): _driver(byte=21, transfer_gap=200),
        ("spi", "interrupt"): _driver(byte=68, transfer=240),
        ("spi", "dma"): _driver(transfer=190),
    },
)
