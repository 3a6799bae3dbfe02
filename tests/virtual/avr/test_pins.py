import pytest

from labkit.virtual import events
from labkit.virtual.events import FLOATING, HIGH, LOW
from tests.virtual.avr.outside import Chip


def test_outputs_are_logged_and_a_write_to_pin_toggles_only_its_bit():
    chip = Chip("PORTB = 1; DDRB = 3; PINB |= 2; PINB = 1; DDRB = 1;").finish()
    assert chip.events(events.PIN)[["a", "b"]].tolist() == [
        (32, HIGH),
        (33, LOW),
        (33, HIGH),
        (32, LOW),
        (33, FLOATING),
    ]


def test_an_input_follows_its_pull_up_unless_pud_or_didr_says_otherwise():
    body = "PORTC = 7; report(PINC); DIDR0 = 2; report(PINC); MCUCR = 1 << PUD; report(PINC);"
    chip = Chip(body)
    chip.drive("PC0", LOW, cycles=0)
    assert chip.finish().reports == [6, 4, 0]


@pytest.mark.parametrize(("sense", "seen"), [(1, [0, 1, 0, 1]), (2, [0, 0]), (3, [1, 1])])
@pytest.mark.parametrize(("board", "number", "pin"), [("uno", 1, "PD3"), ("atmega324a", 2, "PB2")])
def test_an_external_interrupt_fires_on_the_chosen_edges(board, number, pin, sense, seen):
    chip = Chip(
        f"PORT{pin[1]} = 0xFF; EICRA = {sense << 2 * number}; EIMSK = {1 << number}; sei(); for (;;);",
        f"ISR(INT{number}_vect) {{ report(PIN{pin[1]} >> {pin[2]} & 1); }}",
        board,
    )
    chip.drive(pin, FLOATING, LOW, FLOATING, LOW, FLOATING)
    assert chip.reports == seen


def test_a_low_level_interrupts_for_as_long_as_it_lasts():
    chip = Chip(
        "PORTD = DDRD = 4; EIMSK = 1; sei(); WAIT(50); PORTD = 0; WAIT(50);",
        "ISR(INT0_vect) { report(EIFR); if (report_count == 3) PORTD = 4; }",
    )
    assert chip.finish().reports == [0, 0, 0]


@pytest.mark.parametrize(("board", "group", "port"), [("uno", 0, "B"), ("uno", 2, "D"), ("atmega324a", 3, "D")])
def test_only_pins_in_the_mask_raise_a_pin_change(board, group, port):
    chip = Chip(
        f"PCMSK{group} = 2; PCICR = {1 << group}; sei(); for (;;);",
        f"ISR(PCINT{group}_vect) {{ report(PIN{port}); }}",
        board,
    )
    chip.drive(f"P{port}0", LOW, HIGH)
    chip.drive(f"P{port}1", HIGH, LOW)
    assert chip.reports == [3, 1]


def test_jtag_holds_its_pins_until_jtd_is_written_twice_within_four_cycles():
    body = """PORTC = DDRC = 0xFF; report(PINC);
              MCUCR = 1 << JTD; WAIT(5); MCUCR = 1 << JTD; report(PINC); WAIT(5);
              MCUCR = 1 << JTD; MCUCR = 1 << JTD; report(PINC);"""
    assert Chip(body, board="atmega324a").finish().reports == [0xC3, 0xC3, 0xFF]
