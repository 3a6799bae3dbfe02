"""USB with no computer on the cable, as when the board runs from its battery."""

from labkit.virtual.machine import BoardFault
from labkit.virtual.samd21.block import Block


class Usb(Block):
    """Nothing resets the bus, so no flag rises, no endpoint is set up, and a sketch's `Serial` drops what it prints."""

    NAME, BASE, IRQ, GATE, CLOCK = "USB", 0x4100_5000, 7, ("APBBMASK", 5), 6
    REGISTERS = {
        "CTRLA": (0, 1, 0), "SYNCBUSY": (2, 1, 0), "QOSCTRL": (3, 1, 5), "CTRLB": (8, 2, 1), "DADD": (0x0A, 1, 0),
        "STATUS": (0x0C, 1, 0x40), "FSMSTATUS": (0x0D, 1, 1), "FNUM": (0x10, 2, 0), "INTENCLR": (0x14, 2, 0),
        "INTENSET": (0x18, 2, 0), "INTFLAG": (0x1C, 2, 0), "EPINTSMRY": (0x20, 2, 0), "DESCADD": (0x24, 4, 0),
        "PADCAL": (0x28, 2, 0),
    }  # fmt: skip
    CTRLA_MODE = 1 << 7

    def write_ctrla(self, value: int) -> None:
        if value & self.CTRLA_MODE:
            raise BoardFault("it made USB a host, which labkit does not model")
        super().write_ctrla(value)
