"""Clock, power and pin control (datasheet: "System Clock", "Power Management and Sleep Modes", "JTAG")."""

from labkit.virtual.avr import registers as reg
from labkit.virtual.avr import state
from labkit.virtual.avr.gpio import PUD
from labkit.virtual.avr.host import TIMED_SEQUENCE, Host, Refusal

PRTWI, PRTIM2, PRTIM0, PRUSART1, PRTIM1, PRSPI, PRUSART0, PRADC = (0x80 >> bit for bit in range(8))
JTD, IVSEL, IVCE, CLKPCE, CLKPS, ACD = 0x80, 0x02, 0x01, 0x80, 0x0F, 0x80
WDRF, EXTRF, PORF = 0x08, 0x02, 0x01
_CRYSTAL_START = 16_384  # cycles, as the boards are fused
# By SM: the clocks that go on, and the cycles that waking takes.
_SLEEP_MODES = {1: (PRADC | PRTIM2, 0), 2: (0, _CRYSTAL_START), 3: (PRTIM2, _CRYSTAL_START), 6: (0, 6), 7: (PRTIM2, 6)}
_JTAG = ("TCK", "TMS", "TDO", "TDI")


class System:
    def __init__(self, host: Host, crystal_picoseconds: int, boot_start: int) -> None:
        self.host, self._crystal, self._boot_start = host, crystal_picoseconds, boot_start
        self._has_jtag = "TCK" in host.part.pins
        self._jtd_written = (0, -1 - TIMED_SEQUENCE)  # the value and the cycle
        self._owners: dict[int, tuple] = {}  # of the registers that are switched off
        for address in (reg.GPIOR0, reg.GPIOR1, reg.GPIOR2, reg.OSCCAL, reg.SP + 1):
            host.register(address)
        host.register(reg.SP, 0xFF, state.BY_STACK)
        host.register(reg.SMCR, 0x0F)
        host.register(reg.MCUSR, 0, self._clear_causes)
        host.register(reg.MCUCR, PUD, self._control)
        host.register(reg.CLKPR, 0, self._prescale)
        host.register(reg.PRR, 0xFF if host.part.usarts > 1 else 0xFF - PRUSART1, self._reduce_power)
        host.register(reg.ACSR, ACD, self._comparator)
        self._set_clock(0)
        self._give_jtag_pins()

    def _clear_causes(self, value: int, before: int) -> None:
        self.host.data[reg.MCUSR] &= value

    def _comparator(self, value: int, before: int) -> None:
        if value & ~ACD & ~0x10:  # writing its flag clears it
            raise Refusal("it set up the analog comparator, which the virtual board does not model")

    def _control(self, value: int, before: int) -> None:
        host, data = self.host, self.host.data
        if value & IVCE:
            data[reg.MCUCR] |= IVCE
            host.clear_soon(reg.MCUCR, IVCE)
        elif before & IVCE:
            data[reg.MCUCR] = data[reg.MCUCR] & ~(IVCE | IVSEL) | value & IVSEL
            host.chip["vector_base"] = self._boot_start // 2 if value & IVSEL else 0
        if self._has_jtag:
            (last, then), self._jtd_written = self._jtd_written, (value & JTD, host.cycles)
            if last == value & JTD and host.cycles - then <= TIMED_SEQUENCE:
                data[reg.MCUCR] = data[reg.MCUCR] & ~JTD | last
                self._give_jtag_pins()

    def _give_jtag_pins(self) -> None:
        for function in _JTAG if self._has_jtag else ():
            for field in ("released", "deaf"):
                self.host.mark_pin(function, field, not self.host.data[reg.MCUCR] & JTD)

    def _prescale(self, value: int, before: int) -> None:
        if value == CLKPCE:
            self.host.data[reg.CLKPR] |= CLKPCE
            self.host.clear_soon(reg.CLKPR, CLKPCE)
        elif before & CLKPCE and not value & CLKPCE:
            if value & CLKPS > 8:
                raise Refusal(f"it chose clock prescaler {value & CLKPS}, which is reserved")
            self._set_clock(value & CLKPS)

    def _set_clock(self, shift: int) -> None:
        host, now = self.host, self.host.time
        host.data[reg.CLKPR], host.chip["picoseconds"] = shift, self._crystal << shift
        host.chip["epoch"] += now - host.time

    def _reduce_power(self, value: int, before: int) -> None:
        table = self.host.chip["registers"]
        for gate, addresses in self.host.gated.items():
            for address in addresses if gate & (value ^ before) else ():
                if value & gate:
                    self._owners[address] = table[address].item()
                table[address] = (state.OFF, state.OFF, 0, 0, 0) if value & gate else self._owners.pop(address)
        self._stop_clocks(0)

    def _stop_clocks(self, besides_prr: int) -> None:
        self.host.stopped = self.host.data[reg.PRR] | besides_prr
        for changed in self.host.on_clock:
            changed()

    def sleep(self) -> None:
        """In any mode but idle, which stops only the CPU."""
        chip, mode = self.host.chip, self.host.data[reg.SMCR] >> 1
        if mode not in _SLEEP_MODES:
            raise Refusal(f"it chose sleep mode {mode}, which is reserved")
        if self.host.cycles < chip["spi_free"] or min(chip["twi_done"], *chip["usarts"]["done"]) != state.NEVER:
            raise Refusal(f"it stopped the I/O clock (sleep mode {mode}) while a byte was on the wire")
        self._stop_clocks(0xFF & ~_SLEEP_MODES[mode][0])

    def wake(self) -> None:
        _, cycles = _SLEEP_MODES[self.host.data[reg.SMCR] >> 1]
        self.host.stall(cycles)
        self.host.chip["slept"] += cycles
        self.host.settle()
        self._stop_clocks(0)
