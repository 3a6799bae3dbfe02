"""DMAC: twelve channels that follow linked descriptors, triggered by software or by SERCOM5."""

from typing import Annotated

import numpy as np

from labkit import jit
from labkit.virtual.cortex_m import native
from labkit.virtual.cortex_m import state as cortex
from labkit.virtual.cortex_m.faults import fault
from labkit.virtual.cortex_m.state import NEVER, byte_at
from labkit.virtual.events import DMA_BEGIN, DMA_END
from labkit.virtual.layout import Layout
from labkit.virtual.samd21 import spi
from labkit.virtual.samd21.state import CHANNELS, UNMODELLED, Chip, fail

BASE, IRQ = 0x4100_4800, 6
CTRL, SWTRIGCTRL, INTPEND, INTSTATUS, BASEADDR, WRBADDR = 0, 0x10, 0x20, 0x24, 0x34, 0x38
CHID, CHCTRLA, CHCTRLB, CHINTENCLR, CHINTENSET, CHINTFLAG, CHSTATUS = 0x3F, 0x40, 0x44, 0x4C, 0x4D, 0x4E, 0x4F
CTRL_SWRST, CTRL_DMAENABLE, CTRL_LVLEN0, CHCTRLA_SWRST, CHCTRLA_ENABLE = 1, 2, 1 << 8, 1, 2
CHCTRLB_LVL, CHCTRLB_TRIGSRC, CHCTRLB_TRIGACT, CHCTRLB_CMD = 3 << 5, 63 << 8, 3 << 22, 3 << 24
CHINTFLAG_TCMPL, CHSTATUS_BUSY = 2, 2
BEAT_CYCLES, FETCH_CYCLES = 8, 8  # the vendor gives neither
_SERCOM5_RX, _SERCOM5_TX, _EACH_BLOCK, _EACH_BEAT = 11 << 8, 12 << 8, 0, 2 << 22
_VALID, _INTERRUPTS, _SUSPENDS, _SRCINC, _DSTINC, _STEPSEL = 1, 1 << 3, 1 << 4, 1 << 10, 1 << 11, 1 << 12


class _Descriptor(Layout):
    btctrl: Annotated[int, np.uint16]
    beats: Annotated[int, np.uint16]
    source: Annotated[int, np.uint32]
    target: Annotated[int, np.uint32]
    next: Annotated[int, np.uint32]


class _Owner(Layout):
    number: Annotated[int, np.uint16]


_descriptor_at, _owner_at = native.record_at(_Descriptor), native.record_at(_Owner)

_GATED = fault("it used the DMAC, whose clock is off in PM.AHBMASK or PM.APBBMASK")
_STALLED = fault("DMA channel {} is enabled, but DMAC.CTRL lacks DMAENABLE or its level's LVLEN")
_PROTECTED = fault("it set BASEADDR or WRBADDR while the DMAC is enabled, which the chip ignores")
_MISALIGNED = fault("a DMA descriptor is at {:#010x}, which is not a multiple of 16")
_OUTSIDE_RAM = fault("a DMA descriptor or its write-back copy is at {:#010x}, which is not in SRAM")
_INVALID = fault("the DMA descriptor at {:#010x} lacks its VALID bit, or has a count of zero")
_UNSUPPORTED = fault("DMA channel {} suspends, or has a trigger other than software and SERCOM5: labkit models neither")
_START_FOR_END = fault(
    "a DMA descriptor holds {:#010x}, where a variable starts; an address that counts up must be its END"
)
_BUS_ERROR = fault("DMA reached {:#010x}, which is misaligned for its beats, or is neither memory nor SERCOM5's DATA")


@jit.part
def _is_ready(chip: Chip, number: int) -> bool:
    channel = chip.channels[number]
    trigger = channel.ctrlb & CHCTRLB_TRIGSRC
    flag = spi.INTFLAG_DRE if trigger == _SERCOM5_TX else spi.INTFLAG_RXC if trigger == _SERCOM5_RX else 0
    return spi.flags(chip) & flag != 0 or channel.triggered != 0


@jit.part
def arbitrate(chip: Chip, time: int) -> None:
    """If no beat is under way, start one for the triggered channel of the highest level, then of the lowest number."""
    if chip.dma_due != NEVER:
        return
    best, number = -1, 0
    while chip.dma_enabled >> number:
        level = chip.channels[number].ctrlb & CHCTRLB_LVL
        if chip.dma_enabled >> number & 1 and level > best and _is_ready(chip, number):
            best, chip.dma_active = level, number
        number += 1
    if best >= 0:
        channel = chip.channels[chip.dma_active]
        if not (chip.dma_ctrl & CTRL_DMAENABLE and chip.dma_ctrl & CTRL_LVLEN0 << (best >> 5)):
            fail(chip, _STALLED, chip.dma_active)
        cycles = BEAT_CYCLES if channel.beats else BEAT_CYCLES + FETCH_CYCLES
        chip.dma_due, channel.triggered = time + int(cycles * cortex.core_at(chip.core).picoseconds), 1


@jit.part
def _place(chip: Chip, address: int) -> int:
    """Where the host keeps a descriptor, or 0 after a fault."""
    core = cortex.core_at(chip.core)
    if not 0 <= address - core.ram_start <= core.ram_size - 16:
        fail(chip, _OUTSIDE_RAM, address)
    elif address % 16:
        fail(chip, _MISALIGNED, address)
    else:
        return cortex.host_address(core, address, 16)
    return 0


@jit.part
def _owner(chip: Chip, address: int) -> int:
    """A number for the variable or the table that holds this byte, or 0."""
    core = cortex.core_at(chip.core)
    if not cortex.host_address(core, address, 1):
        return 0
    offset = address if address < core.flash_size else core.flash_size + address - core.ram_start
    return _owner_at(chip.owners + 2 * offset).number


@jit.part
def _stride(btctrl: int, counts_up: int) -> int:
    if not btctrl & counts_up:
        return 0
    stepped = (btctrl & _STEPSEL != 0) == (counts_up == _SRCINC)
    return 1 << (btctrl >> 8 & 3) + (btctrl >> 13) * stepped


@jit.part
def _check_end(chip: Chip, end: int, span: int) -> None:
    after, last = _owner(chip, end), _owner(chip, end - 1)
    if span and after and after != last and not (last and last == _owner(chip, end - span)):
        fail(chip, _START_FOR_END, end)


@jit.part
def _fetch(chip: Chip, number: int) -> None:
    channel = chip.channels[number]
    place = _place(chip, channel.next)
    if place:
        fetched = _descriptor_at(place)
        if not fetched.btctrl & _VALID or not fetched.beats:
            fail(chip, _INVALID, channel.next)
        elif fetched.btctrl & _SUSPENDS:
            fail(chip, _UNSUPPORTED, number)
        channel.btctrl, channel.beats, channel.next = fetched.btctrl, fetched.beats, fetched.next
        channel.source, channel.target = fetched.source, fetched.target
        _check_end(chip, channel.source, channel.beats * _stride(channel.btctrl, _SRCINC))
        _check_end(chip, channel.target, channel.beats * _stride(channel.btctrl, _DSTINC))


@jit.part
def _set_enabled(chip: Chip, number: int, time: int, enabled: bool) -> None:
    if chip.dma_enabled >> number & 1 == enabled:
        return
    channel = chip.channels[number]
    chip.dma_enabled ^= 1 << number
    channel.beats, channel.triggered, channel.next = 0, 0, chip.dma_base + 16 * number
    if chip.dma_active == number:
        chip.dma_due = NEVER
    cortex.log(cortex.core_at(chip.core), time, 0, DMA_BEGIN if enabled else DMA_END, number, 0)


@jit.part
def _note_flags(chip: Chip, number: int) -> None:
    wanted = chip.channels[number].flags & chip.channels[number].inten != 0
    chip.dma_interrupting = chip.dma_interrupting & ~(1 << number) | wanted << number


@jit.part
def _finish_block(chip: Chip, number: int, time: int) -> None:
    channel = chip.channels[number]
    place = _place(chip, chip.dma_write_back + 16 * number)
    if place:
        kept = _descriptor_at(place)
        kept.btctrl, kept.beats, kept.next = channel.btctrl & ~_VALID, 0, channel.next
        kept.source, kept.target = channel.source, channel.target
    if channel.btctrl & _INTERRUPTS or not channel.next:
        channel.flags |= CHINTFLAG_TCMPL
        _note_flags(chip, number)
    if not channel.next:
        _set_enabled(chip, number, time, False)


@jit.part
def finish_beat(chip: Chip) -> None:
    core, number, time = cortex.core_at(chip.core), chip.dma_active, chip.dma_due
    channel, chip.dma_due = chip.channels[number], NEVER
    if not channel.beats:
        _fetch(chip, number)
    size = 1 << (channel.btctrl >> 8 & 3)
    source = channel.source - channel.beats * _stride(channel.btctrl, _SRCINC)
    target = channel.target - channel.beats * _stride(channel.btctrl, _DSTINC)
    read_at = cortex.host_address(core, source, size)
    if source == spi.BASE + spi.DATA and 0 <= target - core.ram_start <= core.ram_size - size:
        received = spi.read(chip, spi.DATA, size)
        for byte in range(size):
            byte_at(cortex.host_address(core, target, size) + byte).value = received >> 8 * byte
    elif not read_at or source & size - 1:
        fail(chip, _BUS_ERROR, source)
    elif target == spi.BASE + spi.DATA:
        spi.send(chip, time, byte_at(read_at).value)
    elif 0 <= target - core.ram_start < core.ram_size and not target & size - 1:
        for byte in range(size):
            byte_at(cortex.host_address(core, target, size) + byte).value = byte_at(read_at + byte).value
    else:
        fail(chip, _BUS_ERROR, target)
    channel.beats -= 1
    action = channel.ctrlb & CHCTRLB_TRIGACT
    if action == _EACH_BEAT or (action == _EACH_BLOCK and not channel.beats):
        channel.triggered = 0
    if not channel.beats:
        _finish_block(chip, number, time)


@jit.part
def quiet_beats(chip: Chip) -> int:
    """How many more bytes the one running channel will feed to the SPI before anything else changes."""
    channel = chip.channels[chip.dma_active]
    feeds_spi = channel.ctrlb & (CHCTRLB_TRIGSRC | CHCTRLB_TRIGACT) == _SERCOM5_TX | _EACH_BEAT
    return channel.beats - 2 if feeds_spi and chip.dma_enabled == 1 << chip.dma_active else 0


@jit.part
def read(chip: Chip, offset: int, size: int) -> int:
    channel = chip.channels[chip.dma_chid]
    if chip.dma_gated:
        fail(chip, _GATED, 0)
    elif offset == CHCTRLA:
        return CHCTRLA_ENABLE * (chip.dma_enabled >> chip.dma_chid & 1)
    elif offset == CHINTFLAG:
        return channel.flags
    elif offset == CHSTATUS:
        return CHSTATUS_BUSY if channel.beats > 0 else 0
    elif offset == CHINTENCLR or offset == CHINTENSET:
        return channel.inten
    elif offset == CHCTRLB:
        return channel.ctrlb
    elif offset == CHID:
        return chip.dma_chid
    elif offset == CTRL:
        return chip.dma_ctrl
    elif offset == BASEADDR or offset == WRBADDR:
        return chip.dma_base if offset == BASEADDR else chip.dma_write_back
    elif offset == INTSTATUS:
        return chip.dma_interrupting
    elif offset == INTPEND:
        for number in range(CHANNELS):
            if chip.dma_interrupting >> number & 1:
                return number | chip.channels[number].flags << 8
    elif offset != SWTRIGCTRL:
        fail(chip, UNMODELLED, BASE + offset)
    return 0


@jit.part
def _reset_channel(chip: Chip, number: int, time: int) -> None:
    _set_enabled(chip, number, time, False)
    channel = chip.channels[number]
    channel.ctrlb = channel.inten = channel.flags = 0
    _note_flags(chip, number)


@jit.part
def write(chip: Chip, offset: int, size: int, value: int) -> None:
    number, time = chip.dma_chid, cortex.now(cortex.core_at(chip.core))
    channel = chip.channels[number]
    if chip.dma_gated:
        fail(chip, _GATED, 0)
    elif offset == CHCTRLA and value & CHCTRLA_SWRST:
        _reset_channel(chip, number, time)
    elif offset == CHCTRLA:
        _set_enabled(chip, number, time, value & CHCTRLA_ENABLE != 0)
    elif offset == CHCTRLB and size == 4:
        if value & CHCTRLB_CMD or value & CHCTRLB_TRIGSRC not in (0, _SERCOM5_RX, _SERCOM5_TX):
            fail(chip, _UNSUPPORTED, number)
        channel.ctrlb = value
    elif offset == CHINTFLAG:
        channel.flags &= ~value
    elif offset == CHINTENCLR or offset == CHINTENSET:
        channel.inten = channel.inten & ~value | (value if offset == CHINTENSET else 0)
    elif offset == CHID and value < CHANNELS:
        chip.dma_chid = value
    elif offset == SWTRIGCTRL:
        for other in range(CHANNELS):
            chip.channels[other].triggered |= (value & chip.dma_enabled) >> other & 1
    elif offset == CTRL and size == 2:
        for other in range(CHANNELS if value & CTRL_SWRST else 0):
            _reset_channel(chip, other, time)
        chip.dma_ctrl = 0 if value & CTRL_SWRST else value
    elif (offset == BASEADDR or offset == WRBADDR) and chip.dma_ctrl & CTRL_DMAENABLE:
        fail(chip, _PROTECTED, 0)
    elif offset == BASEADDR:
        chip.dma_base = value
    elif offset == WRBADDR:
        chip.dma_write_back = value
    else:
        fail(chip, UNMODELLED, BASE + offset)
    _note_flags(chip, number)
