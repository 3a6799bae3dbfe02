"""I2C1 as a controller that transmits, on PB6 and PB7.

The bus is worked out late: `catch_up` replays it to the present whenever anything could tell. While DMA feeds it,
the core is stopped only at the end of a run of bytes, and not for each.
"""

from typing import TYPE_CHECKING

from labkit.virtual import events
from labkit.virtual.machine import BoardFault
from labkit.virtual.stm32c5.block import Block, field

if TYPE_CHECKING:
    from labkit.virtual.stm32c5.machine import Stm32c5

EVENT_IRQ, ERROR_IRQ = 44, 45
PORT, SCL, SDA, FUNCTION = 1, 6, 7, 4
NEVER = 1 << 62
# The least time in which an edge of SCL is noticed, which gives the fastest clock that a real bus could have.
FILTER_DELAY, SYNCHRONISING_CLOCKS = 50_000, 2
# What the bus is doing. In BETWEEN_BYTES and FINISHED it holds SCL low and waits for the firmware.
IDLE, STARTING, ADDRESSING, SENDING, BETWEEN_BYTES, FINISHED, STOPPING = range(7)


class I2c(Block):
    REGISTERS = {
        "CR1": (0x00, 4, 0), "CR2": (0x04, 4, 0), "TIMINGR": (0x10, 4, 0), "ISR": (0x18, 4, 1), "ICR": (0x1C, 4, 0),
        "TXDR": (0x28, 4, 0),
    }  # fmt: skip
    PE, TXIE, NACKIE, STOPIE, TCIE, ERRIE = 1 << 0, 1 << 1, 1 << 4, 1 << 5, 1 << 6, 1 << 7
    TXDMAEN, FMP = 1 << 14, 1 << 24
    SADD, START, STOP, NBYTES, RELOAD, AUTOEND = 0x3FF << 0, 1 << 13, 1 << 14, 0xFF << 16, 1 << 24, 1 << 25
    SCLL, SCLH, SDADEL, SCLDEL, PRESC = 0xFF << 0, 0xFF << 8, 15 << 16, 15 << 20, 15 << 28
    TXE, TXIS, NACKF, STOPF, TC, TCR, ARLO, BUSY = 1 << 0, 1 << 1, 1 << 4, 1 << 5, 1 << 6, 1 << 7, 1 << 9, 1 << 15

    def __init__(self, machine: "Stm32c5", name: str, base: int) -> None:
        super().__init__(machine, name, base)
        self.device: int | None = None
        self._port = machine.ports[PORT]
        self._low = self._high = self._byte_time = 0
        self._timed_for = (0, 0.0)
        self._target, self._acknowledged = 0, False
        self._wake_at, self._lines = NEVER, (False, False)
        self._reset_bus()

    def _reset_bus(self) -> None:
        self._phase, self._ends, self._left = IDLE, NEVER, 0  # `_left` counts bytes not yet begun
        self.values["ISR"] = self.TXE
        self.values["CR2"] &= ~(self.START | self.STOP)

    # Registers.

    def read(self, offset: int, size: int) -> int:
        self.catch_up()
        return super().read(offset, size)

    def write(self, offset: int, size: int, value: int) -> None:
        self.catch_up()
        super().write(offset, size, value)
        self.proceed()

    def write_cr1(self, value: int) -> None:
        enables = self.TXIE | self.NACKIE | self.STOPIE | self.TCIE | self.ERRIE | self.TXDMAEN
        self.refuse_unmodelled("CR1", value, self.PE | self.FMP | enables)
        self.values["CR1"] = value
        if not value & self.PE:
            self._reset_bus()

    def write_timingr(self, value: int) -> None:
        if self.values["CR1"] & self.PE:
            raise BoardFault("it wrote I2C1_TIMINGR while PE was set")
        self.values["TIMINGR"] = value

    def read_cr2(self) -> int:
        self.machine.keep_polling()
        return self.values["CR2"]

    def write_cr2(self, value: int) -> None:
        values, settings = self.values, self.SADD | self.NBYTES | self.RELOAD | self.AUTOEND
        self.refuse_unmodelled("CR2", value, settings | self.START | self.STOP)
        if value & self.START and not values["CR1"] & self.PE:
            raise BoardFault("it asked I2C1 for a START while PE was clear")
        if values["CR2"] & self.START and (value ^ values["CR2"]) & (self.SADD | self.NBYTES):
            raise BoardFault("it changed the address or NBYTES of I2C1 before the address had gone out")
        values["CR2"] = value | values["CR2"] & (self.START | self.STOP)
        if values["ISR"] & self.TCR and value & self.NBYTES:
            values["ISR"] &= ~self.TCR
            self._phase, self._left = BETWEEN_BYTES, field(value, self.NBYTES)

    def write_isr(self, value: int) -> None:
        self.values["ISR"] |= value & self.TXE  # flushes TXDR

    def write_icr(self, value: int) -> None:
        self.values["ISR"] &= ~(value & (self.NACKF | self.STOPF | self.ARLO))

    def write_txdr(self, value: int) -> None:
        if not self.values["ISR"] & self.TXE:
            raise BoardFault("it wrote I2C1_TXDR while the byte before was still there")
        if self.values["CR1"] & self.PE:
            self.values["TXDR"] = value & 0xFF
            self.values["ISR"] &= ~(self.TXE | self.TXIS)

    # The bus.

    def catch_up(self) -> None:
        now = self.machine.time
        if self._ends <= now:
            while self._ends <= now:
                time, self._ends = self._ends, NEVER
                self._finish(time)
                self._begin(time, now)
            self._publish()

    def proceed(self) -> None:
        """After anything that the bus may have been waiting for."""
        if self._ends == NEVER:
            now = self.machine.time
            self._begin(now, now)
        else:
            self._ask_for_byte(self.machine.time)
        self._publish()

    def _finish(self, time: int) -> None:
        values, phase = self.values, self._phase
        if phase == STOPPING:
            self._phase = IDLE
            values["CR2"] &= ~self.STOP
            values["ISR"] = values["ISR"] & ~self.BUSY | self.STOPF
        elif phase == STARTING:
            self._phase, self._ends = ADDRESSING, time + self._byte_time
            self._acknowledged = self._target == self.device
            self.machine.log(events.I2C_BYTE, self._target << 1, self._acknowledged, self._byte_time, time)
        else:
            if phase == ADDRESSING:
                values["CR2"] &= ~self.START
            self._phase = BETWEEN_BYTES if self._acknowledged and self._left else FINISHED
            if not self._acknowledged:
                values["ISR"] = values["ISR"] & ~self.TXIS | self.NACKF
                values["CR2"] |= self.STOP
            elif not self._left:
                if values["CR2"] & (self.RELOAD | self.AUTOEND) == self.AUTOEND:
                    values["CR2"] |= self.STOP
                else:
                    values["ISR"] |= self.TCR if values["CR2"] & self.RELOAD else self.TC

    def _begin(self, time: int, now: int) -> None:
        """Put the next thing on the wire at `time`, if there is one and the wire lets it."""
        values, phase, outside = self.values, self._phase, self._port.outside
        if self._ends != NEVER or outside[SCL] == events.LOW:
            return
        if outside[SDA] == events.LOW:
            if phase != IDLE:  # it looks like another controller, which wins
                self._reset_bus()
                values["ISR"] |= self.ARLO
        elif values["CR2"] & self.STOP and phase != IDLE:
            self._condition(STOPPING, events.I2C_STOP, time, 2 * self._low + self._high)  # with the rest after it
        elif phase == BETWEEN_BYTES:
            self._ask_for_byte(time)
            if not values["ISR"] & self.TXE:
                self._send(time, now)
        elif values["CR2"] & self.START and not values["ISR"] & self.TCR:
            self._prepare()
            self._target, self._left = field(values["CR2"], self.SADD) >> 1 & 0x7F, field(values["CR2"], self.NBYTES)
            self._condition(STARTING, events.I2C_START, time, self._high + (0 if phase == IDLE else 2 * self._low))

    def _condition(self, phase: int, kind: int, time: int, length: int) -> None:
        self._phase, self._ends = phase, time + length
        self.values["ISR"] = self.values["ISR"] & ~(self.TC | self.TCR | self.TXIS) | self.BUSY
        self.machine.log(kind, 0, 0, length, time)

    def _prepare(self) -> None:
        for bit, signal in ((SCL, "SCL"), (SDA, "SDA")):
            self._port.require_function(bit, FUNCTION, f"{signal} of I2C1")
            if not self._port.setting("OTYPER", bit, 1):
                raise BoardFault(f"the pin for {signal} is not open drain, so it would fight the display")
        if self._timed_for != (timed_for := (self.values["TIMINGR"], self.machine.hz)):
            (timing, hz), self._timed_for = timed_for, timed_for
            clock = events.SECOND / hz
            tick, detection = clock * (field(timing, self.PRESC) + 1), FILTER_DELAY + SYNCHRONISING_CLOCKS * clock
            data_delays = (field(timing, self.SDADEL) + field(timing, self.SCLDEL) + 1) * tick + clock
            self._low = round(detection + max((field(timing, self.SCLL) + 1) * tick, data_delays))
            self._high = round(detection + (field(timing, self.SCLH) + 1) * tick)
            self._byte_time = 9 * (self._low + self._high)

    def _ask_for_byte(self, time: int) -> None:
        values = self.values
        if self._phase in (SENDING, BETWEEN_BYTES) and self._left and values["ISR"] & self.TXE:
            if values["CR1"] & self.TXDMAEN and (channel := self.machine.dma.feeding_i2c):
                self.write_txdr(channel.take(1, time)[0])
            else:
                values["ISR"] |= self.TXIS

    def _supplied(self) -> int:
        """How many more bytes follow the one in TXDR with nothing for the core to notice."""
        channel = self.machine.dma.feeding_i2c
        if not (channel and self.values["CR1"] & self.TXDMAEN and self._target == self.device) or channel.interrupts:
            return 0
        return channel.values["CBR1"]

    def _send(self, time: int, now: int) -> None:
        """The byte in TXDR, and those that DMA has moved and the bus has begun by `now`."""
        length, data = self._byte_time, bytes([self.values["TXDR"]])
        more = min(self._supplied(), self._left - 1, (now - time) // length)
        if more and (channel := self.machine.dma.feeding_i2c):
            data += channel.take(more, time + (more - 1) * length)
        self._phase, self._ends, self._left = SENDING, time + len(data) * length, self._left - len(data)
        self._acknowledged = acknowledged = self._target == self.device
        log = self.machine.log
        for byte, start in zip(data, range(time, self._ends, length), strict=True):
            log(events.I2C_BYTE, byte, acknowledged, length, start)
        self.values["ISR"] |= self.TXE
        self._ask_for_byte(self._ends - length)

    def _publish(self) -> None:
        """Set the interrupt lines, and arrange to be woken when a flag next changes."""
        machine, flags, enabled = self.machine, self.values["ISR"], self.values["CR1"]
        # Each flag has its enable in the same place, but TCR, which shares that of TC.
        raised = flags & (self.TXIS | self.NACKF | self.STOPF | self.TC) | (flags & self.TCR) >> 1
        lines = bool(raised & enabled), bool(flags & self.ARLO and enabled & self.ERRIE)
        if lines != self._lines:
            self._lines = lines
            machine.set_irq(EVENT_IRQ, lines[0])
            machine.set_irq(ERROR_IRQ, lines[1])
        due = self._ends
        if self._phase in (STARTING, ADDRESSING, SENDING):
            due += self._byte_time * (self._phase == STARTING)
            fed = not flags & self.TXE and self._left <= 1 + self._supplied() and self._target == self.device
            if fed and enabled & self.TXDMAEN and events.LOW not in self._port.outside[SCL : SDA + 1]:
                due += self._byte_time * self._left
        if due != self._wake_at and due != NEVER:
            self._wake_at = due
            machine.at(due, self.catch_up)
