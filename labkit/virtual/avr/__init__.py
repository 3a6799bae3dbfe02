"""ATmega328P and ATmega324A."""

from labkit.virtual.avr.machine import AvrMachine as new_machine

__all__ = ["new_machine"]
