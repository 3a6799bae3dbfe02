"""LPDMA1, as far as one block of bytes from memory to I2C1."""

from typing import TYPE_CHECKING

from labkit.virtual.dma_events import DMA_BEGIN, DMA_END
from labkit.virtual.machine import BoardFault
from labkit.virtual.stm32c5.block import Block

if TYPE_CHECKING:
    from labkit.virtual.stm32c5.machine import Stm32c5

CHANNELS, FIRST_CHANNEL_AT, CHANNEL_SPACING, FIRST_IRQ = 8, 0x50, 0x80, 23
REQUEST_I2C1_TX = 11


class Channel:
    OFFSETS = {"CFCR": 0x0C, "CSR": 0x10, "CCR": 0x14, "CTR1": 0x40, "CTR2": 0x44, "CBR1": 0x48, "CSAR": 0x4C,
               "CDAR": 0x50, "CLLR": 0x7C}  # fmt: skip
    IDLEF, TCF, HTF, SUSPF = 1 << 0, 1 << 8, 1 << 9, 1 << 13
    EN, RESET, SUSP = 1 << 0, 1 << 1, 1 << 2
    SINC, REQSEL, BNDT = 1 << 3, 0x7F << 0, 0xFFFF << 0
    _FLAGS = 0x7F00  # in CSR, and in the same places their enables in CCR and their clears in CFCR

    def __init__(self, machine: "Stm32c5", number: int) -> None:
        self.machine, self.number = machine, number
        self.values = dict.fromkeys(self.OFFSETS, 0) | {"CSR": self.IDLEF}
        self._half = 0

    @property
    def interrupts(self) -> bool:
        return bool(self.values["CCR"] & self._FLAGS)

    def write(self, register: str, value: int) -> None:
        values = self.values
        if register == "CFCR":
            values["CSR"] &= ~(value & self._FLAGS)
            self._request()
        elif register == "CCR":
            self._control(value)
        elif values["CCR"] & self.EN:
            raise BoardFault(f"it wrote {register} of DMA channel {self.number} while the channel was running")
        elif register != "CSR":
            values[register] = value

    def _control(self, value: int) -> None:
        values, dma = self.values, self.machine.dma
        running, suspended = values["CCR"] & self.EN, values["CCR"] & self.SUSP
        values["CCR"] = value & ~self.RESET | running
        if value & self.RESET and (suspended or not running):
            values["CCR"] &= ~(self.EN | self.SUSP)
            if running:
                self.machine.log(DMA_END, self.number)
        elif running and value & self.SUSP:
            values["CSR"] |= self.SUSPF
        elif value & self.EN and not running:
            self._check_settings()
            self._half = values["CBR1"] // 2
            self.machine.log(DMA_BEGIN, self.number)
        moving = values["CCR"] & (self.EN | self.SUSP) == self.EN
        values["CSR"] = values["CSR"] & ~self.IDLEF | (0 if moving else self.IDLEF)
        if moving or dma.feeding_i2c is self:
            dma.feeding_i2c = self if moving else None
        self._request()
        self.machine.i2c.proceed()

    def _check_settings(self) -> None:
        values, machine, name = self.values, self.machine, f"DMA channel {self.number}"
        if values["CTR2"] != REQUEST_I2C1_TX:
            raise BoardFault(f"{name} has {values['CTR2']:#x} in CTR2, and labkit models only request 11, I2C1_TX")
        if values["CDAR"] != machine.i2c.base + machine.i2c.REGISTERS["TXDR"][0]:
            raise BoardFault(f"{name} serves I2C1, but writes to {values['CDAR']:#010x} and not to its TXDR")
        if values["CTR1"] & ~self.SINC or values["CLLR"]:
            raise BoardFault(f"{name} is not set for one block of bytes to one address, which is all that is modelled")
        if not 0 < values["CBR1"] <= self.BNDT:
            raise BoardFault(f"{name} was enabled with {values['CBR1']} bytes to move")
        first = values["CSAR"]
        last = first + (values["CBR1"] - 1 if values["CTR1"] else 0)
        if not any(first in memory and last in memory for memory in (machine.ram_range, machine.flash_range)):
            raise BoardFault(f"{name} reads from {first:#010x}, which is neither RAM nor flash")
        if machine.dma.feeding_i2c:
            raise BoardFault("two DMA channels serve I2C1 at once")

    def take(self, count: int, time: int) -> bytes:
        """The next `count` bytes, of which the last is moved at `time`."""
        values, machine = self.values, self.machine
        address, steps = values["CSAR"], bool(values["CTR1"])
        in_ram = address >= machine.ram_range.start
        memory, at = (machine.ram, machine.ram_range.start) if in_ram else (machine.flash, machine.flash_range.start)
        data = memory[address - at : address - at + count].tobytes()
        values["CSAR"] += count * steps
        values["CBR1"] -= count
        if values["CBR1"] <= self._half < values["CBR1"] + count:
            values["CSR"] |= self.HTF
        if not values["CBR1"]:
            values["CSR"] |= self.TCF | self.IDLEF
            values["CCR"] &= ~self.EN
            machine.dma.feeding_i2c = None
            machine.log(DMA_END, self.number, time=time)
        self._request()
        return data if steps else data[:1] * count

    def _request(self) -> None:
        self.machine.set_irq(FIRST_IRQ + self.number, bool(self.values["CSR"] & self.values["CCR"] & self._FLAGS))


class Lpdma(Block):
    REGISTERS = {}  # all belong to channels
    SIZE = 0x1000

    def __init__(self, machine: "Stm32c5", name: str, base: int) -> None:
        super().__init__(machine, name, base)
        self.feeding_i2c: Channel | None = None
        self._places = {
            FIRST_CHANNEL_AT + CHANNEL_SPACING * channel.number + offset: (channel, register)
            for channel in (Channel(machine, number) for number in range(CHANNELS))
            for register, offset in Channel.OFFSETS.items()
        }

    def _place(self, offset: int, size: int) -> tuple[Channel, str]:
        if size != 4 or offset not in self._places:
            raise BoardFault(f"{self.name} has no {size}-byte register at {self.base + offset:#010x} that is modelled")
        self.check_access("")
        if self.feeding_i2c:
            self.machine.i2c.catch_up()
        return self._places[offset]

    def read(self, offset: int, size: int) -> int:
        channel, register = self._place(offset, size)
        self.machine.keep_polling()
        return channel.values[register]

    def write(self, offset: int, size: int, value: int) -> None:
        channel, register = self._place(offset, size)
        channel.write(register, value)
