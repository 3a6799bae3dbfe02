"""TIM2 and TIM6 as time bases: they count up from the internal clock, and interrupt when they wrap."""

from typing import TYPE_CHECKING

from labkit.virtual import events
from labkit.virtual.stm32c5.block import Block

if TYPE_CHECKING:
    from labkit.virtual.stm32c5.machine import Stm32c5

TIMERS = {"TIM2": (40, 0xFFFF_FFFF), "TIM6": (42, 0xFFFF)}  # each one's interrupt and highest count


class Timer(Block):
    REGISTERS = {
        "CR1": (0x00, 4, 0), "CR2": (0x04, 4, 0), "SMCR": (0x08, 4, 0), "DIER": (0x0C, 4, 0), "SR": (0x10, 4, 0),
        "EGR": (0x14, 4, 0), "CCER": (0x20, 4, 0), "CNT": (0x24, 4, 0), "PSC": (0x28, 4, 0), "ARR": (0x2C, 4, 0),
    }  # fmt: skip
    CEN, URS, OPM, ARPE, UIE, UIF, UG = 1 << 0, 1 << 2, 1 << 3, 1 << 7, 1 << 0, 1 << 0, 1 << 0

    def __init__(self, machine: "Stm32c5", name: str, base: int) -> None:
        super().__init__(machine, name, base)
        self._irq, self._highest = TIMERS[name]
        self.values["ARR"] = self._top = self._highest
        self._prescaler = 1  # PSC, and ARR under ARPE, take effect at the next update
        self._since, self._tick = 0, 0.0  # when the count was CNT, and how long a count takes; 0 while stopped
        self._plan = 0  # tells the wrap that is due from those that a later write has cancelled

    def read_cnt(self) -> int:
        self.machine.keep_polling()
        counted = int((self.machine.time - self._since) / self._tick) if self._tick else 0
        return self.values["CNT"] + counted & self._highest

    def write_cnt(self, value: int) -> None:
        machine, self._plan = self.machine, self._plan + 1
        self.values["CNT"], self._since, self._tick = value & self._highest, machine.time, 0.0
        if self.values["CR1"] & self.CEN and self._top:
            # A timer's clock is twice that of its bus, if that is divided.
            self._tick = self._prescaler * max(1, machine.rcc.apb1_divider // 2) * events.SECOND / machine.hz
            counts, plan = (self._top - value & self._highest) + 1, self._plan
            machine.at(machine.time + round(counts * self._tick), lambda: self._wrap(plan))

    def _wrap(self, plan: int) -> None:
        if plan == self._plan:
            self._update(flagged=True)

    def _update(self, flagged: bool) -> None:
        if self.values["CR1"] & self.OPM:
            self.values["CR1"] &= ~self.CEN
        self._prescaler, self._top = (self.values["PSC"] & 0xFFFF) + 1, self.values["ARR"]
        self.values["SR"] |= self.UIF * flagged
        self._request()
        self.write_cnt(0)

    def _request(self) -> None:
        self.machine.set_irq(self._irq, bool(self.values["SR"] & self.values["DIER"]))

    def write_cr1(self, value: int) -> None:
        self.refuse_unmodelled("CR1", value, self.CEN | self.URS | self.OPM | self.ARPE)
        self.values["CR1"] = value
        self.write_cnt(self.read_cnt())

    def write_smcr(self, value: int) -> None:
        self.refuse_unmodelled("SMCR", value, 0)

    def write_ccer(self, value: int) -> None:
        self.refuse_unmodelled("CCER", value, 0)

    def write_dier(self, value: int) -> None:
        self.refuse_unmodelled("DIER", value, self.UIE)
        self.values["DIER"] = value
        self._request()

    def write_sr(self, value: int) -> None:
        self.values["SR"] &= value
        self._request()

    def write_egr(self, value: int) -> None:
        self.refuse_unmodelled("EGR", value, self.UG)
        if value:
            self._update(flagged=not self.values["CR1"] & self.URS)

    def write_arr(self, value: int) -> None:
        self.values["ARR"] = value & self._highest
        if not self.values["CR1"] & self.ARPE:
            self._top = self.values["ARR"]
            self.write_cnt(self.read_cnt())
