"""The ports' registers, and the interrupts INT0 to INT2 (datasheet: "External Interrupts")."""

from functools import partial

from labkit.virtual.avr import state
from labkit.virtual.avr.host import Bits, Host
from labkit.virtual.avr.registers import EICRA, EIFR, EIMSK, PCICR, PCIFR, PCMSK0, PCMSK1, PCMSK2, PCMSK3, PINA

LOW_LEVEL, ANY_EDGE, FALLING, RISING = range(4)


class Pins:
    def __init__(self, host: Host) -> None:
        self.host = host
        ports = range(host.part.first_port, state.PORTS)
        for group, port in enumerate(ports):
            for place, writable in enumerate((0, 0xFF, 0xFF)):
                host.register(PINA + 3 * port + place, writable, state.BY_GPIO, unit=port)
            host.register((PCMSK0, PCMSK1, PCMSK2, PCMSK3)[group])
            host.vector(f"PCINT{group}", Bits(PCIFR, 1 << group), Bits(PCICR, 1 << group))
        host.register(PCICR, (1 << len(ports)) - 1)
        host.register(PCIFR, 0, clears=0xFF)
        self.count = sum(name.startswith("INT") for name in host.part.vectors)
        host.register(EICRA, (1 << 2 * self.count) - 1, self._choose_senses, only_changes=True)
        host.register(EIMSK, (1 << self.count) - 1, self._choose_senses, only_changes=True)
        host.register(EIFR, 0, clears=0xFF)

    def _sense(self, number: int) -> int:
        return self.host.data[EICRA] >> 2 * number & 3

    def _choose_senses(self, value: int, before: int) -> None:
        host = self.host
        for number in range(self.count):
            name, bit, level = f"INT{number}", 1 << number, self._sense(number) == LOW_LEVEL
            port, mask = host.pin(name)
            flag, mask = (PINA + 3 * port, mask) if level else (EIFR, bit)
            host.vector(name, Bits(flag, mask), Bits(EIMSK, bit), low=level)
            host.listen(name, partial(self._edge, number) if not level or host.data[EIMSK] & bit else None)
            if level:
                host.data[EIFR] &= ~bit

    def _edge(self, number: int, high: bool) -> None:
        if self._sense(number) in (ANY_EDGE, RISING if high else FALLING):
            self.host.data[EIFR] |= 1 << number
