"""The two-wire interface as a master transmitter."""

from labkit.virtual import events
from labkit.virtual.avr.state import NEVER, Chip, log
from labkit.virtual.jit import part

TWBR, TWSR, TWDR, TWCR = 0xB8, 0xB9, 0xBB, 0xBC
TWINT, TWSTA, TWSTO, TWEN, TWIE = 0x80, 0x20, 0x10, 0x04, 0x01
START, RESTART, ADDRESS_ACK, ADDRESS_NACK, DATA_ACK, DATA_NACK, IDLE = 0x08, 0x10, 0x18, 0x20, 0x28, 0x30, 0xF8


@part
def catch_up(chip: Chip) -> int:
    if chip.cycles >= chip.twi_done:
        chip.twi_done = NEVER
        chip.data[TWSR] = chip.data[TWSR] & 3 | chip.twi_status
        chip.data[TWCR] = chip.data[TWCR] & ~TWSTO | (TWINT if chip.twi_status != IDLE else 0)
    return chip.twi_done


@part
def control(chip: Chip, value: int) -> None:
    chip.data[TWCR] = value & ~TWINT | chip.data[TWCR] & ~value & TWINT
    if not value & TWEN:
        chip.twi_status, chip.twi_done = IDLE, NEVER
    if not (value & TWEN and value & TWINT):
        return
    clock = 16 + 2 * (chip.data[TWBR] << 2 * (chip.data[TWSR] & 3))
    if value & (TWSTO | TWSTA):
        log(chip, events.I2C_STOP if value & TWSTO else events.I2C_START, clock, 0, 0)
        chip.twi_status = IDLE if value & TWSTO else START if chip.twi_status == IDLE else RESTART
    else:
        clock *= 9
        if chip.twi_status == START or chip.twi_status == RESTART:
            chip.twi_acked = chip.data[TWDR] == 2 * chip.twi_device
            chip.twi_status = ADDRESS_ACK if chip.twi_acked else ADDRESS_NACK
        else:
            chip.twi_status = DATA_ACK if chip.twi_acked else DATA_NACK
        log(chip, events.I2C_BYTE, clock, chip.data[TWDR], chip.twi_acked)
    chip.data[TWSR] |= IDLE
    chip.twi_done = chip.cycles + clock
