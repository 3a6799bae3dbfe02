"""USART2 on PA2 and PA3, which the ST-LINK carries to the computer. The far end follows the firmware's rate."""

from collections import deque
from typing import TYPE_CHECKING

from labkit.virtual import events
from labkit.virtual.machine import BoardFault
from labkit.virtual.stm32c5.block import Block

if TYPE_CHECKING:
    from labkit.virtual.stm32c5.machine import Stm32c5

NUMBER, IRQ = 2, 52
PORT, TX, RX, FUNCTION = 0, 2, 3, 7
LEAST_DIVIDER, _RXFRQ = 16, 1 << 3
_PRESCALERS = (1, 2, 4, 6, 8, 10, 12, 16, 32, 64, 128, 256, 256, 256, 256, 256)
_BITS_IN_A_FRAME = (10, 9.5, 11, 10.5)  # by STOP


class Usart(Block):
    REGISTERS = {
        "CR1": (0x00, 4, 0), "BRR": (0x0C, 4, 0), "ISR": (0x1C, 4, 0xC0), "ICR": (0x20, 4, 0), "RDR": (0x24, 4, 0),
        "TDR": (0x28, 4, 0), "CR2": (0x04, 4, 0), "CR3": (0x08, 4, 0), "RQR": (0x18, 4, 0), "PRESC": (0x2C, 4, 0),
    }  # fmt: skip
    UE, RE, TE, RXNEIE, TCIE, TXEIE = 1 << 0, 1 << 2, 1 << 3, 1 << 5, 1 << 6, 1 << 7
    ORE, RXNE, TC, TXE = 1 << 3, 1 << 5, 1 << 6, 1 << 7
    TEACK, REACK, PEIE, OVER8, STOP = 1 << 21, 1 << 22, 1 << 8, 1 << 15, 3 << 12
    EIE, ONEBIT, OVRDIS = 1 << 0, 1 << 11, 1 << 12

    def __init__(self, machine: "Stm32c5", name: str, base: int) -> None:
        super().__init__(machine, name, base)
        self._incoming: deque[int] = deque()
        self._sending = self._receiving = False

    def _enabled(self, direction: int) -> bool:
        return self.values["CR1"] & (self.UE | direction) == self.UE | direction

    def _frame_time(self) -> int:
        if self.values["BRR"] < LEAST_DIVIDER:
            raise BoardFault(f"USART2_BRR is {self.values['BRR']}, and must be at least {LEAST_DIVIDER}")
        clocks = self.values["BRR"]
        if self.values["CR1"] & self.OVER8:
            clocks = clocks >> 4 << 3 | clocks & 7
        cycles = clocks * _PRESCALERS[self.values["PRESC"] & 15] * self.machine.rcc.apb1_divider
        return round(
            _BITS_IN_A_FRAME[(self.values["CR2"] & self.STOP) >> 12] * cycles * events.SECOND / self.machine.hz
        )

    def _flag(self, raised: int = 0, cleared: int = 0) -> None:
        self.values["ISR"] = flags = self.values["ISR"] & ~cleared | raised
        overrun = flags & self.ORE and (self.values["CR1"] & self.RXNEIE or self.values["CR3"] & self.EIE)
        self.machine.set_irq(IRQ, bool(overrun or flags & self.values["CR1"] & (self.RXNEIE | self.TCIE | self.TXEIE)))

    def write_cr1(self, value: int) -> None:
        interrupts = self.RXNEIE | self.TCIE | self.TXEIE | self.PEIE
        self.refuse_unmodelled("CR1", value, self.UE | self.RE | self.TE | self.OVER8 | interrupts)
        self.values["CR1"] = value
        self._flag(self.TEACK * self._enabled(self.TE) | self.REACK * self._enabled(self.RE), self.TEACK | self.REACK)
        self.arrive(b"")

    def write_cr2(self, value: int) -> None:
        self.refuse_unmodelled("CR2", value, self.STOP)
        self.values["CR2"] = value

    def write_cr3(self, value: int) -> None:
        self.refuse_unmodelled("CR3", value, self.EIE | self.ONEBIT | self.OVRDIS)
        self.values["CR3"] = value
        self._flag()

    def write_rqr(self, value: int) -> None:
        self.refuse_unmodelled("RQR", value, _RXFRQ)
        self._flag(cleared=self.RXNE * bool(value))

    def write_brr(self, value: int) -> None:
        if self.values["CR1"] & self.UE:
            raise BoardFault("it wrote USART2_BRR while UE was set")
        self.values["BRR"] = value & 0xFFFF

    def write_isr(self, value: int) -> None:
        """Read-only."""

    def write_icr(self, value: int) -> None:
        self._flag(cleared=value & (self.ORE | self.TC))

    def write_tdr(self, value: int) -> None:
        if not self._enabled(self.TE):
            raise BoardFault("it wrote USART2_TDR while the transmitter was off")
        if not self.values["ISR"] & self.TXE:
            raise BoardFault("it wrote USART2_TDR while the byte before was still there")
        self.machine.ports[PORT].require_function(TX, FUNCTION, "TX of USART2")
        self.values["TDR"] = value & 0xFF
        self._flag(cleared=self.TXE | self.TC)
        if not self._sending:
            self._send()

    def _send(self) -> None:
        self._sending = not self.values["ISR"] & self.TXE
        if self._sending:
            self.machine.log(events.SERIAL_BYTE, self.values["TDR"], NUMBER, length := self._frame_time())
            self.machine.at(self.machine.time + length, self._send)
        self._flag(self.TXE if self._sending else self.TC)

    def read_rdr(self) -> int:
        self._flag(cleared=self.RXNE)
        return self.values["RDR"]

    def arrive(self, data: bytes) -> None:
        """The bytes wait until the receiver is on, and then come back to back."""
        self._incoming.extend(data)
        if self._incoming and self._enabled(self.RE) and not self._receiving:
            self._receiving = True
            self.machine.at(self.machine.time + self._frame_time(), self._receive)

    def _receive(self) -> None:
        self.machine.ports[PORT].require_function(RX, FUNCTION, "RX of USART2")
        byte, self._receiving = self._incoming.popleft(), False
        if self.values["ISR"] & self.RXNE and not self.values["CR3"] & self.OVRDIS:
            self._flag(self.ORE)
        else:
            self.values["RDR"] = byte
            self._flag(self.RXNE)
        self.arrive(b"")
