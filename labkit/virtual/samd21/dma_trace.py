"""The chains of descriptors that the DMAC followed in a trace's last frame."""

import struct
from typing import NamedTuple

from labkit.virtual.machine import Machine
from labkit.virtual.samd21 import dma
from labkit.virtual.trace.dma_jobs import while_at_work, word_at
from labkit.virtual.trace.recording import Trace

_SRCINC = 1 << 10
_LONGEST_CHAIN = 64  # a chain may be a ring


class Descriptor(NamedTuple):
    address: int
    source: int
    counts_up: bool
    next: int
    sent: bytes


def descriptor_chains(trace: Trace) -> list[list[Descriptor]]:
    def read(machine: Machine) -> list[Descriptor]:
        chain: list[Descriptor] = []
        address = word_at(machine, dma.BASE + dma.BASEADDR)
        while address and len(chain) < _LONGEST_CHAIN:
            control, count, source, _, following = struct.unpack("<HHIII", machine.read(address, 16))
            counts_up = bool(control & _SRCINC)  # then `source` is where the bytes end
            sent = machine.read(source - count, count) if counts_up else machine.read(source, 1) * count
            chain.append(Descriptor(address, source, counts_up, following, sent))
            address = following
        return chain

    return while_at_work(trace, "samd21", read)
