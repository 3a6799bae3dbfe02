"""The two-wire interface as the bus's only master (datasheet: "2-wire Serial Interface")."""

from labkit.jit import part
from labkit.virtual import events, i2c_target
from labkit.virtual.avr import state
from labkit.virtual.avr.registers import TWBR, TWCR, TWDR, TWSR
from labkit.virtual.avr.state import NEVER, Chip, halt, log
from labkit.virtual.i2c_target import NO_EVENT, NOBODY

TWINT, TWEA, TWSTA, TWSTO, TWWC, TWEN, TWIE = 0x80, 0x40, 0x20, 0x10, 0x08, 0x04, 0x01
START, RESTART, WRITE_ACK, SENT_ACK, READ_ACK, RECEIVED_ACK, IDLE = 0x08, 0x10, 0x18, 0x28, 0x40, 0x50, 0xF8
NACK = 0x08  # added to any of the four ACK codes
PORT_C = 2


@part
def _begin(chip: Chip, when: int) -> None:
    """Start what TWCR asks for."""
    control, status, byte = chip.data[TWCR], chip.twi_status, chip.data[TWDR] + 0
    clock = 16 + 2 * (chip.data[TWBR] << 2 * (chip.data[TWSR] & 3))
    port, kind, acked = chip.ports[PORT_C], events.I2C_BYTE, False
    chip.data[TWSR] |= IDLE
    if control & TWSTO and status != IDLE:
        kind, byte, status = events.I2C_STOP, 0, IDLE
    elif control & TWSTA and not port.held & ~port.held_high & (chip.twi_sda | chip.twi_scl):
        kind, byte, status = events.I2C_START, 0, START if status == IDLE else RESTART
    elif status == IDLE or control & TWSTA:  # nothing to do, or a wire is held low
        chip.data[TWCR] &= ~TWSTO
        return
    elif status <= RESTART:
        acked = byte >> 1 == chip.target.address
        status, chip.twi_selected = READ_ACK if byte & 1 else WRITE_ACK, acked
    elif status < READ_ACK:
        acked, status = chip.twi_selected != 0 and chip.target.address != NOBODY, SENT_ACK
    else:
        acked, status, byte = control & TWEA != 0, RECEIVED_ACK, chip.target.reply if chip.twi_selected else 0xFF
        chip.data[TWDR] = byte
    if kind == events.I2C_BYTE:
        clock, status = 9 * clock, status if acked else status + NACK
    if chip.twi_selected and status in (READ_ACK, RECEIVED_ACK):
        chip.target.wants_reply = 1
        halt(chip, state.PAUSED, 0)
    log(chip, kind, when, clock, byte, acked)
    chip.twi_status, chip.twi_done = status, when + clock


@part
def catch_up(chip: Chip) -> int:
    when = chip.cycles
    if when >= chip.twi_done:
        when, chip.twi_done = chip.twi_done, NEVER
        chip.data[TWSR] = chip.data[TWSR] & 3 | chip.twi_status
        if chip.twi_status == IDLE:  # a stop raises no flag, and a start may be waiting for the bus
            chip.data[TWCR] &= ~TWSTO
            chip.twi_requested = 1
        else:
            chip.data[TWCR] |= TWINT
    if chip.twi_requested:
        chip.twi_requested = 0
        _begin(chip, when)
    return chip.twi_done


@part
def write(chip: Chip, address: int, value: int) -> None:
    control = chip.data[TWCR]
    if address == TWDR:
        chip.data[TWCR] = control & ~TWWC | (0 if control & TWINT else TWWC)
        if control & TWINT:
            chip.data[TWDR] = value
    elif not value & TWEN:
        chip.twi_status, chip.twi_done = IDLE, NEVER
        chip.data[TWSR] |= IDLE
    elif chip.twi_done == NEVER and not control & TWINT:
        chip.twi_requested = 1
        catch_up(chip)


@part
def follow_pins(chip: Chip, levels: int, when: int) -> None:
    """With TWI off, SDA and SCL are plain pins of port C, and the display hears whatever software does with them."""
    target, scl, sda = chip.target, levels & chip.twi_scl != 0, levels & chip.twi_sda != 0
    if target.address == NOBODY or chip.data[TWCR] & TWEN:
        return
    before = target.scl, target.sda
    event = i2c_target.follow(target, scl, sda)
    if before != (target.scl, target.sda):
        log(chip, events.I2C_LEVELS, when, 0, target.scl, target.sda)
    if event != NO_EVENT:
        log(chip, event, when, 0, target.byte, target.acknowledged)
    if target.wants_reply:
        halt(chip, state.PAUSED, 0)
