"""The three counters and their compare outputs. `timer_setup` turns the control registers into these fields."""

from labkit.jit import part
from labkit.virtual import events
from labkit.virtual.avr import gpio
from labkit.virtual.avr.registers import ICR1
from labkit.virtual.avr.state import NEVER, Channel, Chip, Timer, log

TOV1, OCF1A, OCF1B, ICF1 = 0x01, 0x02, 0x04, 0x20  # the same bits in every TIFR
NO_PWM, FAST, PHASE_CORRECT, FREQUENCY_CORRECT = range(4)
TOP_FIXED, TOP_COMPARE, TOP_CAPTURE = range(3)
DISCONNECTED, TOGGLE, CLEAR, SET = range(4)  # on a match while counting up
STOPPED = -1


@part
def _word(chip: Chip, timer: Timer, address: int) -> int:
    return (chip.data[address] | chip.data[address + 1] << 8) & timer.largest


@part
def _top(chip: Chip, timer: Timer) -> int:
    if timer.top_from == TOP_FIXED:
        return timer.fixed_top
    return timer.channels[0].compare if timer.top_from == TOP_COMPARE else _word(chip, timer, ICR1)


@part
def _announce(chip: Chip, timer: Timer, channel: Channel) -> None:
    """Log a PWM output's duty and period, if either is new."""
    top, high, period = _top(chip, timer), 0, 0
    if chip.ports[channel.port].logged >> 16 & channel.mask:
        high = min(channel.compare, top)
        high, period = (high + 1, top + 1) if timer.slope == FAST else (2 * high, 2 * max(top, 1))
        high, period = (period - high if channel.action == SET else high) << timer.shift, period << timer.shift
        if high != channel.high or period != channel.period:
            log(chip, events.PWM, timer.at, period, channel.pin, high * chip.picoseconds)
    channel.high, channel.period = high, period


@part
def _tick(chip: Chip, timer: Timer, top: int) -> None:
    """One timer clock. Flags rise as the count leaves the value that matches."""
    count, slope, flags = timer.count, timer.slope, 0
    at_top = count == top
    if slope >= PHASE_CORRECT:
        reloads = at_top if slope == PHASE_CORRECT else count == 0
        flags = TOV1 if count == 0 and timer.down else 0
        timer.down = 1 if at_top else 0 if count == 0 else timer.down
        timer.count = (max(count - 1, 0) if timer.down else count + 1) & timer.largest
    else:
        reloads = slope == FAST and at_top
        flags = TOV1 if reloads or count == timer.largest else 0
        timer.count = 0 if at_top else count + 1 & timer.largest
    if at_top and timer.top_from == TOP_CAPTURE:
        flags |= ICF1
    for number in range(2):
        channel = timer.channels[number]
        port, action = chip.ports[channel.port], channel.action
        before = high = port.alternate & channel.mask != 0
        if count == channel.compare and not timer.blocked:
            flags |= OCF1A << number
            high = not high if action == TOGGLE else (action == SET) != (timer.down != 0)
        if reloads:
            channel.compare = _word(chip, timer, timer.compare_at + (number << (timer.largest >> 15)))
        if action >= CLEAR and at_top and slope != NO_PWM:
            high = (action == CLEAR) == (slope == FAST or channel.compare >= top)
        if action != DISCONNECTED and high != before:
            port.alternate ^= channel.mask
            gpio.settle(chip, channel.port, timer.at)
        if reloads:
            _announce(chip, timer, channel)
    timer.blocked = 0
    chip.data[timer.flags] |= flags


@part
def catch_up(chip: Chip, timer: Timer) -> int:
    """Count up to the present, a match at a time, and give the cycle of the next."""
    while timer.shift != STOPPED:
        top, count, step = _top(chip, timer), timer.count, 1 - 2 * timer.down
        gap = count if timer.down else (top if count <= top else timer.largest) - count
        for number in range(2):
            distance = (timer.channels[number].compare - count) * step
            gap = distance if 0 <= distance < gap else gap
        due = timer.at + (gap + 1 << timer.shift)
        ticks = min(gap, chip.cycles - timer.at >> timer.shift)
        timer.count, timer.at = count + ticks * step, timer.at + (ticks << timer.shift)
        timer.blocked &= ticks == 0
        if due > chip.cycles:
            return due
        timer.at = due
        _tick(chip, timer, top)
    return NEVER


@part
def read(chip: Chip, timer: Timer, address: int) -> int:
    """TCNT or ICR1. Reading timer 1's low byte latches the high one."""
    if timer.largest > 255 and address & 1:
        return chip.timer_temp
    value = timer.count if address == timer.count_at else _word(chip, timer, address)
    if timer.largest > 255:
        chip.timer_temp = value >> 8
    return value & 255


@part
def write(chip: Chip, timer: Timer, address: int, value: int) -> None:
    """TCNT, ICR1 or an OCR. Timer 1's high byte waits for the low one."""
    wide = timer.largest >> 15
    if wide and address & 1:
        chip.timer_temp = value
        return
    chip.data[address] = value
    if wide:
        chip.data[address + 1] = chip.timer_temp
        value |= chip.timer_temp << 8
    if address == timer.count_at:
        timer.count, timer.blocked = value, 1
    elif address >= timer.compare_at and timer.slope == NO_PWM:
        timer.channels[address - timer.compare_at >> wide].compare = value
