"""The core with its peripherals, and what the Nucleo board wires to them."""

import numpy as np

from labkit.boards import Board
from labkit.toolchain.image import Image
from labkit.virtual.cortex_m import M33, CortexMachine
from labkit.virtual.stm32c5.clocks import RESET_HZ, FlashInterface, InstructionCache, Rcc
from labkit.virtual.stm32c5.dma import Lpdma
from labkit.virtual.stm32c5.gpio import Exti, Port
from labkit.virtual.stm32c5.i2c import I2c
from labkit.virtual.stm32c5.usart import Usart

FLASH = range(0x0800_0000, 0x0808_0000)
BASES = {
    "RCC": 0x4402_0C00, "FLASH_R": 0x4002_2000, "ICACHE": 0x4003_0400, "EXTI": 0x4402_2000, "LPDMA1": 0x4002_0000,
    "I2C1": 0x4000_5400, "USART2": 0x4000_4400, "GPIOA": 0x4202_0000, "GPIOB": 0x4202_0400, "GPIOC": 0x4202_0800,
}  # fmt: skip


class Stm32c5(CortexMachine):
    def __init__(self, board: Board, image: Image, seed: int) -> None:
        super().__init__(board, image, seed, M33, FLASH, RESET_HZ)
        self.rcc = Rcc(self, "RCC", BASES["RCC"])
        self.flash_interface = FlashInterface(self, "FLASH", BASES["FLASH_R"])
        self.cache = InstructionCache(self, "ICACHE", BASES["ICACHE"])
        self.exti = Exti(self, "EXTI", BASES["EXTI"])
        self.ports = [Port(self, name, BASES[name]) for name in ("GPIOA", "GPIOB", "GPIOC")]
        self.dma = Lpdma(self, "LPDMA1", BASES["LPDMA1"])
        self.i2c = I2c(self, "I2C1", BASES["I2C1"])
        self.usart = Usart(self, "USART2", BASES["USART2"])
        self.flash_interface.apply()

    def take_events(self) -> np.ndarray:
        self.i2c.catch_up()
        return super().take_events()

    def drive_pin(self, pin: int, level: int) -> None:
        self.i2c.catch_up()
        self.ports[pin // 32].drive(pin % 32, level)
        self.i2c.proceed()

    def set_tilt(self, axis: int, milli_g: int) -> None:
        """This board has no accelerometer."""

    def send_serial(self, data: bytes) -> None:
        self.usart.arrive(data)

    def connect_i2c(self, address: int | None) -> None:
        self.i2c.catch_up()
        self.i2c.device = address
        self.i2c.proceed()
