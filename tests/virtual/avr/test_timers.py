import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labkit.virtual import events
from labkit.virtual.machine import BoardFault
from tests.virtual.avr.outside import CYCLE, Chip

# By WGM, with OCR1A = 99 and ICR1 = 149: the cycles of one period.
TIMER_1 = {0: 65536, 1: 510, 2: 1022, 3: 2046, 4: 100, 5: 256, 6: 512, 7: 1024, 8: 298, 9: 198, 10: 298, 11: 198,
           12: 150, 14: 150, 15: 100}  # fmt: skip
EIGHT_BIT = {0: 256, 1: 510, 2: 100, 3: 256, 5: 198, 7: 100}
CASES = [*((1, *case) for case in TIMER_1.items()), *((n, *case) for n in (0, 2) for case in EIGHT_BIT.items())]
OUTPUT_B = {0: "PD5", 1: "PB2", 2: "PD3"}


def start(number, mode, outputs=0, clock=1, compare_b=30):
    capture = "ICR1 = 149;" if number == 1 else ""
    return f"""DDRB = DDRD = 0xFF; OCR{number}A = 99; OCR{number}B = {compare_b}; {capture}
               TCCR{number}A = {outputs << 4 | mode & 3}; TCCR{number}B = {mode >> 2 << 3 | clock};"""


def gaps(chip, pin):
    return (np.diff(chip.events(events.PIN, pin)["time"][2:]) // CYCLE).tolist()


@pytest.mark.parametrize(("number", "mode", "period"), CASES)
def test_each_mode_has_the_datasheets_period_and_duty(number, mode, period):
    is_pwm = mode not in ((0, 4, 12) if number == 1 else (0, 2))
    counting = f"for (;;) if (TIFR{number} & 1) {{ TIFR{number} = 1; GPIOR0++; }}"
    chip = Chip(start(number, mode, outputs=2 if is_pwm else 1) + counting)
    chip.run(period * 20 + period // 2 + 60)
    overflows = chip.machine.read(0x3E, 1)[0]
    if is_pwm:
        high = 60 if period in (510, 1022, 2046, 298, 198) else 31
        (only,) = chip.events(events.PWM, OUTPUT_B[number])
        assert (only["b"] // CYCLE, only["length"] // CYCLE) == (high, period)
    else:
        assert set(gaps(chip, OUTPUT_B[number])) == {period}
    assert overflows == (20 if is_pwm or mode == 0 else 0)


@pytest.mark.parametrize(
    ("number", "dividers"),
    [(0, [1, 8, 64, 256, 1024]), (1, [1, 8, 64, 256, 1024]), (2, [1, 8, 32, 64, 128, 256, 1024])],
)
def test_each_prescaler_divides_the_clock(number, dividers):
    step = "TCNT{0} = 0; TCCR{0}B = {1}; WAIT(100L * {2}); TCCR{0}B = 0; report(TCNT{0});"
    steps = [step.format(number, clock, divider) for clock, divider in enumerate(dividers, 1)]
    assert Chip("".join(steps)).finish().reports == pytest.approx([100] * len(dividers), abs=3)


@pytest.mark.parametrize(
    ("mode", "outputs", "compare", "high"),
    [(3, 2, 63, 0.25), (3, 3, 63, 0.75), (3, 2, 255, 1), (3, 2, 0, 1 / 256), (1, 2, 51, 0.2), (1, 3, 51, 0.8),
     (1, 2, 0, 0), (1, 2, 255, 1)],
)  # fmt: skip
def test_a_pwm_pin_is_high_for_the_share_that_its_event_gives(mode, outputs, compare, high):
    sampling = "WAIT(9000); uint16_t n = 0; for (uint16_t i = 0; i < 20000; i++) n += PIND >> 5 & 1;"
    chip = Chip(start(0, mode, outputs, 2, compare) + sampling + "report(n);").finish()
    (event,) = chip.events(events.PWM, "PD5")
    assert event["b"] / event["length"] == pytest.approx(high)
    assert chip.reports[0] / 20000 == pytest.approx(high, abs=0.01)


@pytest.mark.parametrize(("board", "pin"), [("uno", "PB1"), ("atmega324a", "PD5")])
def test_audio_pwm_logs_one_event_for_each_new_duty_and_no_edges(board, pin):
    chip = Chip(
        "DDRB = DDRD = 0xFF; TCCR1A = 0x81; TCCR1B = 0x09; TIMSK1 = 1; sei(); while (n < 40); TCCR1A = 0;",
        "volatile uint8_t n; ISR(TIMER1_OVF_vect) { OCR1A = n++ / 4 * 10; }",
        board,
    ).finish()
    log = chip.events(events.PWM, pin)
    assert (log["b"] // CYCLE).tolist() == list(range(1, 100, 10))
    assert set(np.diff(log["time"][1:]) // CYCLE) == {4 * 256}
    assert chip.events(events.PIN, pin)["b"].tolist() == [events.LOW, events.LOW]


def test_a_compare_output_needs_its_pin_to_be_an_output():
    chip = Chip("OCR1A = 9; TCCR1A = 0x81; TCCR1B = 0x09; TCCR0A = 0x42; TCCR0B = 1; WAIT(2000);").finish()
    assert not len(chip.events(events.PWM)) and not len(chip.events(events.PIN))


def test_timer_1s_high_byte_goes_through_one_temporary_register():
    body = "TCNT1H = 0x12; report(TCNT1); TCNT1H = 0x34; OCR1AL = 0x56; report(OCR1A); TCNT1 = 0x789A; report(TCNT1);"
    assert Chip(body).finish().reports == [0, 0x3456, 0x789A]


def test_writing_the_count_blocks_a_match_and_forcing_one_sets_no_flag():
    chip = Chip(
        """OCR0A = 5; OCR0B = 6; TCNT0 = 5; TCCR0B = 1; WAIT(20); TCCR0B = 0; report(TIFR0);
           DDRB = 2; TCCR1A = 1 << COM1A0; TCCR1C = 1 << FOC1A; report(PINB & 2); report(TIFR1);"""
    )
    assert chip.finish().reports == [4, 2, 0]


def test_input_capture_times_an_edge_and_t0_counts_edges():
    chip = Chip(
        "TCCR1B = 1 << ICES1 | 1; TIMSK1 = 1 << ICIE1; TCCR0B = 7; sei(); while (report_count < 2); report(TCNT0);",
        "ISR(TIMER1_CAPT_vect) { report(ICR1); }",
    )
    chip.run(200)
    chip.drive("PD4", 1, 0, 1, 0, 1)
    chip.drive("PB0", 1, 0, 1, cycles=500)
    first, second, edges = chip.reports
    assert (second - first, edges) == (pytest.approx(1000, abs=4), 3)


def test_the_prescaler_can_be_held_and_a_reserved_mode_is_a_fault():
    body = "GTCCR = 0x81; TCCR0B = 2; WAIT(800); report(TCNT0); GTCCR = 0; WAIT(802); report(TCNT0);"
    assert Chip(body).finish().reports == [0, 100]
    with pytest.raises(BoardFault, match="timer 0 in mode 4, which is reserved"):
        Chip("TCCR0B = 9;").finish()


@settings(max_examples=8)
@given(st.sampled_from(sorted(TIMER_1)), st.lists(st.integers(1, 700), min_size=1, max_size=20))
def test_a_timer_does_not_depend_on_how_a_run_is_sliced(mode, slices):
    body = start(1, mode, outputs=6) + "for (uint8_t i = 0; i < 40; i++) { WAIT(400); OCR1B = i; report(TCNT1); }"
    sliced = Chip(body)
    for cycles in slices:
        sliced.run(cycles)
    whole = Chip(body).finish()
    assert sliced.finish().reports == whole.reports
    assert sliced.log.tolist() == whole.log.tolist()
