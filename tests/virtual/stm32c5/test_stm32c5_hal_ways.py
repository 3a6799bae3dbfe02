"""What ST's HAL and the start-up code that its tools write ask of the chip."""

import numpy as np
import pytest

from labkit.virtual import events
from labkit.virtual.machine import BoardFault
from tests.virtual.cortex_m.bare import to_done
from tests.virtual.cortex_m.own_main import with_own_main

NUCLEO = "nucleo-c562re"
CFGR2 = "AT(RCC_BASE, 0x20)"
PINS = '#include "pins.h"'
SEND = """
board_begin(); ENABLE_CLOCK(RCC_APB1LENR, RCC_APB1LENR_I2C1EN);
for (int pin = 38; pin < 40; pin++) {{ pin_open_drain(pin); pin_alternate(pin, 4); }}
I2C_TIMINGR = {timing}; AT(I2C1_BASE, 8) = 0x8000; I2C_CR2 = 1 << 25 | 1 << 15; I2C_CR1 = {control} | I2C_CR1_PE;
I2C_CR2 = 1 << 25 | I2C_CR2_START | {target};
while (!(I2C_ISR & I2C_ISR_STOPF)) {{}}
out[0] = I2C_ISR & I2C_ISR_NACKF; out[1] = AT(I2C1_BASE, 8);
"""


def results(body, handlers=""):
    return to_done(with_own_main(NUCLEO, body, handlers).machine)


def log_of(body, kind):
    virtual, logs = with_own_main(NUCLEO, body, PINS), []
    virtual.listeners.append(logs.append)
    list(virtual.frames(10 * events.MILLISECOND))
    log = np.concatenate(logs)
    return log[log["kind"] == kind]


def test_each_mpu_region_keeps_its_own_settings():
    body = """
    for (int i = 0; i < 8; i++) { REG32(0xE000ED98) = i; REG32(0xE000ED9C) = 32 * i; }
    REG32(0xE000EDC4) = 0x44; REG32(0xE000ED94) = 5; REG32(0xE000ED24) |= 1 << 16; REG32(0xE000ED98) = 3;
    out[0] = REG32(0xE000ED9C); out[1] = REG32(0xE000EDC0); out[2] = REG32(0xE000EDC4);
    """
    assert results(body)[:3] == [96, 0, 0x44]


@pytest.mark.parametrize(("key", "grouping", "nested"), [(0x5FA, 3, 1), (0x5FA, 5, 0), (0, 5, 1)])
def test_only_a_higher_group_of_priority_interrupts_a_handler(key, grouping, nested):
    handlers = """
    IRQ_HANDLER(1) { REG32(0xE000E200) = 4; wait_ms(1); out[0] = out[1]; }
    IRQ_HANDLER(2) { out[1] = 1; }
    """
    body = f"""
    REG32(0xE000ED0C) = {key} << 16 | {grouping} << 8; REG32(0xE000E400) = 0x506000;
    ENABLE_IRQ(1); ENABLE_IRQ(2); REG32(0xE000E200) = 2; wait_ms(4);
    """
    assert results(body, handlers)[:2] == [nested, 1]


def test_emptying_the_cache_takes_a_while_and_its_flag_can_be_cleared():
    body = """
    AT(ICACHE_BASE, 12) = 2; out[0] = ICACHE_SR; ICACHE_CR |= 2; out[1] = ICACHE_SR;
    while (ICACHE_SR & 1) {}
    out[2] = ICACHE_SR;
    """
    assert results(body)[:3] == [0, 1, 2]


@pytest.mark.parametrize(
    ("setting", "cycles"),
    [("", 10_000), (f"{CFGR2} = 0x40;", 20_000), (f"{CFGR2} = 0x59;", 160_000), ("AT(USART2_BASE, 0x2C) = 3;", 60_000),
     ("AT(USART2_BASE, 4) = 2 << 12;", 11_000), ("out[0] = 1 << 15;", 4_960)],
)  # fmt: skip
def test_a_serial_byte_follows_each_divider(setting, cycles):
    body = f"""
    board_begin(); board_serial_begin(144000); USART_CR1 = 0; {setting}
    USART_CR1 = out[0] | USART_CR1_UE | USART_CR1_TE;
    while (!(USART_ISR & 1 << 21)) {{}}
    USART_TDR = 7;
    """
    assert log_of(body, events.SERIAL_BYTE)["length"] == pytest.approx([cycles * events.SECOND / 144e6], rel=1e-6)


def test_a_timing_that_counts_on_real_edges_is_accepted_and_a_faster_one_is_not():
    timing = 2 << 28 | 39 << 8 | 59  # 2.08 µs, and 0.13 more to notice the edges
    assert len(log_of(SEND.format(timing=timing, control=0, target=0x78), events.I2C_BYTE)) == 1
    with pytest.raises(BoardFault, match="rated for 400,000"):
        log_of(SEND.format(timing=timing - 10, control=0, target=0x78), events.I2C_BYTE)


def test_the_i2c_clock_follows_the_bus_divider_and_the_filters():
    body = f"{CFGR2} = 0x40;" + SEND.format(timing=99 << 8 | 99, control=1 << 12 | 3 << 8, target=0x78)
    assert log_of(body, events.I2C_BYTE)["length"] == pytest.approx([9 * 210 * events.SECOND / 72e6], rel=1e-6)


def test_a_read_from_an_absent_device_is_not_acknowledged():
    assert results(SEND.format(timing=0x30003030, control=0, target=0xD6 | 1 << 10), PINS)[:2] == [16, 0x8000]


def test_a_read_from_the_display_waits_for_rxdr_and_refuses_the_last_byte():
    reading = """
    for (int i = 2; i < 5; i++) { while (!(I2C_ISR & 4)) {} wait_ms(1); out[i] = AT(I2C1_BASE, 0x24); }
    while"""
    body = SEND.format(timing=0x30003030, control=0, target=0x78 | 1 << 10 | 3 << 16).replace("\nwhile", reading)
    assert results(body, PINS)[:5] == [0, 0x8000, 0x46, 0x46, 0x46]
    assert log_of(body, events.I2C_BYTE)[["a", "b"]].tolist() == [(0x79, 1), (0x46, 1), (0x46, 1), (0x46, 0)]


@pytest.mark.parametrize(("control", "wraps", "count"), [(1, 4, 2), (9, 1, 0)], ids=["periodic", "one pulse"])
@pytest.mark.parametrize(("base", "gate", "irq"), [(0x4000_0000, 1, 40), (0x4000_1000, 16, 42)], ids=["TIM2", "TIM6"])
def test_a_timer_counts_and_interrupts_when_it_wraps(base, gate, irq, control, wraps, count):
    handler = f"IRQ_HANDLER({irq}) {{ AT({base}, 0x10) = 0; out[0]++; }}"
    body = f"""
    RCC_APB1LENR |= {gate}; ENABLE_IRQ({irq}); wait_ms(0);
    AT({base}, 0x28) = 57599; AT({base}, 0x2C) = 4; AT({base}, 0) = 4; AT({base}, 0x14) = 1; AT({base}, 0x0C) = 1;
    AT({base}, 0) = {control}; wait_ms(8); out[1] = AT({base}, 0x24);
    """
    assert results(body, handler)[:2] == [wraps, count]


def test_the_dma_lists_the_channels_that_ask_for_an_interrupt():
    body = """
    RCC_AHB1ENR |= RCC_AHB1ENR_LPDMA1EN;
    DMA_CTR2 = 11; DMA_CDAR = (uintptr_t)&I2C_TXDR; DMA_CSAR = (uintptr_t)out; DMA_CBR1 = 1;
    DMA_CCR = 1 << 8 | DMA_CCR_EN; out[2] = REG32(0x4002000C);
    """
    body += SEND.format(timing=0x30003030, control=1 << 14, target=0x78 | 1 << 16)
    body += "out[3] = REG32(0x4002000C); DMA_CFCR = 1 << 8; out[4] = REG32(0x4002000C);"
    assert results(body, PINS)[2:5] == [0, 1, 0]
