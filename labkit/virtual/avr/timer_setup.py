"""The timers' control registers: modes, clocks, forced matches and input capture."""

from labkit.boards import pin_number
from labkit.virtual.avr import registers as reg
from labkit.virtual.avr import state, timers
from labkit.virtual.avr.host import Bits, Host, Refusal
from labkit.virtual.avr.system import PRTIM0, PRTIM1, PRTIM2
from labkit.virtual.avr.timers import FAST, FREQUENCY_CORRECT, NO_PWM, PHASE_CORRECT

TSM, PSRASY, PSRSYNC, ICES1, FOC1A, AS2 = 0x80, 0x02, 0x01, 0x40, 0x80, 0x20
_OCR, _ICR = -timers.TOP_COMPARE, -timers.TOP_CAPTURE
# By WGM: the waveform, and TOP or where it comes from.
_MODES_8 = {0: (NO_PWM, 0xFF), 1: (PHASE_CORRECT, 0xFF), 2: (NO_PWM, _OCR), 3: (FAST, 0xFF), 5: (PHASE_CORRECT, _OCR),
            7: (FAST, _OCR)}  # fmt: skip
_MODES_16 = {
    0: (NO_PWM, 0xFFFF), 1: (PHASE_CORRECT, 0xFF), 2: (PHASE_CORRECT, 0x1FF), 3: (PHASE_CORRECT, 0x3FF),
    4: (NO_PWM, _OCR), 5: (FAST, 0xFF), 6: (FAST, 0x1FF), 7: (FAST, 0x3FF), 8: (FREQUENCY_CORRECT, _ICR),
    9: (FREQUENCY_CORRECT, _OCR), 10: (PHASE_CORRECT, _ICR), 11: (PHASE_CORRECT, _OCR), 12: (NO_PWM, _ICR),
    14: (FAST, _ICR), 15: (FAST, _OCR),
}  # fmt: skip
# By CS: the prescaler as a shift. On timers 0 and 1, CS 6 and 7 count a pin's edges.
_SHIFTS = {1: 0, 2: 3, 3: 6, 4: 8, 5: 10}
_SHIFTS_2 = {1: 0, 2: 3, 3: 5, 4: 6, 5: 7, 6: 8, 7: 10}
_FALLING_CLOCK, _RISING_CLOCK = 6, 7
_LAYOUTS = (
    (reg.TCCR0A, reg.TCNT0, reg.OCR0A, reg.TIFR0, reg.TIMSK0, PRTIM0),
    (reg.TCCR1A, reg.TCNT1, reg.OCR1A, reg.TIFR1, reg.TIMSK1, PRTIM1),
    (reg.TCCR2A, reg.TCNT2, reg.OCR2A, reg.TIFR2, reg.TIMSK2, PRTIM2),
)


class Timer:
    def __init__(self, host: Host, number: int) -> None:
        self.host, self.number, self.wide = host, number, number == 1
        self.control, count, compare, flags, enables, self.gate = _LAYOUTS[number]
        self.prescaler_bit, self.prescaler_start = PSRASY if number == 2 else PSRSYNC, host.cycles
        self.unit = unit = host.chip["timers"][number]
        unit["flags"], unit["count_at"], unit["compare_at"] = flags, count, compare
        unit["largest"] = 0xFFFF if self.wide else 0xFF
        self.outputs = [f"OC{number}{letter}" for letter in "AB"]
        for channel, output in zip(unit["channels"], self.outputs, strict=True):
            channel["port"], channel["mask"] = host.pin(output)
            channel["pin"] = pin_number(host.part.pins[output])

        host.register(self.control, 0xF3, self._changed, gate=self.gate, only_changes=True)
        writable, writer = (0xDF, self._changed) if self.wide else (0x0F, self._force)
        host.register(self.control + 1, writable, writer, gate=self.gate, only_changes=True)
        if self.wide:
            host.register(reg.TCCR1C, 0, self._force, gate=self.gate)
        for address in range(count, compare + (4 if self.wide else 2)):
            reader = state.BY_TIMER if address < compare else state.PLAIN
            host.register(address, 0, state.BY_TIMER, reader=reader, unit=number, gate=self.gate)
        sources = {"OVF": timers.TOV1, "COMPA": timers.OCF1A, "COMPB": timers.OCF1B}
        sources |= {"CAPT": timers.ICF1} if self.wide else {}
        host.register(flags, 0, clears=0xFF)
        host.register(enables, sum(sources.values()))
        for name, bit in sources.items():
            host.vector(f"TIMER{number}_{name}", Bits(flags, bit), Bits(enables, bit))
        host.on_clock.append(self.configure)
        self.configure()

    def _changed(self, value: int, before: int) -> None:
        self.configure()

    def configure(self) -> None:
        host, unit = self.host, self.unit
        first, second = host.data[self.control], host.data[self.control + 1]
        mode, source = first & 3 | second >> 1 & 12, second & 7
        modes = _MODES_16 if self.wide else _MODES_8
        if mode not in modes and source:
            raise Refusal(f"it started timer {self.number} in mode {mode}, which is reserved")
        slope, top = modes.get(mode, modes[0])
        unit["slope"], unit["top_from"], unit["fixed_top"] = slope, max(0, -top), top
        unit["down"] &= slope >= PHASE_CORRECT

        clocked = not host.stopped & self.gate
        shift = (_SHIFTS_2 if self.number == 2 else _SHIFTS).get(source, timers.STOPPED)
        if not clocked or (shift > 0 and host.data[reg.GTCCR] & self.prescaler_bit):
            shift = timers.STOPPED
        unit["shift"] = shift
        unit["at"] = host.cycles - (host.cycles - self.prescaler_start) % (1 << max(shift, 0))
        if self.number != 2:
            host.listen(f"T{self.number}", self._count_edge if clocked and source >= _FALLING_CLOCK else None)
        if self.wide:
            host.listen("ICP1", self._capture if clocked and source and top != _ICR else None)

        for place, (channel, output) in enumerate(zip(unit["channels"], self.outputs, strict=True)):
            action = first >> 6 - 2 * place & 3
            if slope != NO_PWM and action == timers.TOGGLE and (place or not (top == _OCR or mode == 14)):
                action = timers.DISCONNECTED
            channel["action"] = action
            if slope == NO_PWM:
                channel["compare"] = host.word(int(unit["compare_at"]) + (place << self.wide)) & unit["largest"]
            modulated = slope != NO_PWM and action >= timers.CLEAR and shift != timers.STOPPED
            channel["period"] *= modulated
            host.mark_pin(output, "taken", action)
            host.mark_pin(output, "modulated", modulated)

    def _force(self, value: int, before: int) -> None:
        self.configure()
        for place, channel in enumerate(self.unit["channels"]):
            if value & FOC1A >> place and self.unit["slope"] == NO_PWM and (action := channel["action"]):
                high = self.host.chip["ports"][channel["port"]]["alternate"] & channel["mask"]
                level = not high if action == timers.TOGGLE else action == timers.SET
                self.host.mark_pin(self.outputs[place], "alternate", level)

    def _count_edge(self, high: bool) -> None:
        if high == (self.host.data[self.control + 1] & 7 == _RISING_CLOCK):
            self.unit["shift"], self.unit["at"] = 0, self.host.cycles - 1
            self.host.settle()
            self.unit["shift"] = timers.STOPPED

    def _capture(self, high: bool) -> None:
        data = self.host.data
        if high == bool(data[reg.TCCR1B] & ICES1):
            data[reg.ICR1 + 1], data[reg.ICR1] = divmod(int(self.unit["count"]), 256)
            data[reg.TIFR1] |= timers.ICF1


def add_timers(host: Host) -> None:
    all_three = [Timer(host, number) for number in range(state.TIMERS)]

    def reset_prescalers(value: int, before: int) -> None:
        host.data[reg.GTCCR] = (value | before) & (TSM | PSRASY | PSRSYNC) if value & TSM else 0
        for timer in all_three:
            if (value | before) & timer.prescaler_bit:
                timer.prescaler_start = host.cycles
                timer.configure()

    def choose_clock(value: int, before: int) -> None:
        if value & AS2:
            raise Refusal("it clocked timer 2 from a watch crystal (AS2), which this board does not have")

    host.register(reg.GTCCR, 0, reset_prescalers)
    host.register(reg.ASSR, 0x60, choose_clock)
