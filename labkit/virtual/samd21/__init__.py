"""The ATSAMD21G18A, as the HalloWing M0 wires it."""

from labkit.virtual.samd21.machine import Samd21 as new_machine

__all__ = ["new_machine"]
