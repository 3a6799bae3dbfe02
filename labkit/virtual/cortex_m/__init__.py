"""Cortex-M0+ and Cortex-M33 on unicorn, with estimated cycles. A chip family adds its peripherals."""

from labkit.virtual.cortex_m.machine import CortexMachine
from labkit.virtual.cortex_m.peripheral import Peripheral
from labkit.virtual.cortex_m.timing import M0_PLUS, M33

__all__ = ["M0_PLUS", "M33", "CortexMachine", "Peripheral"]
