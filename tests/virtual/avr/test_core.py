import random

import pytest

from labkit import boards
from labkit.toolchain.image import Image
from labkit.virtual import events
from labkit.virtual.avr import decode
from labkit.virtual.machine import BoardFault, new_machine
from tests.virtual.avr.outside import CYCLE, Chip, gcc, program, simavr

EDGES = [0, 1, 0x0F, 0x10, 0x7F, 0x80, 0x81, 0xFE, 0xFF]


def random_step(rng):
    """A few instructions. X, Y and Z are set before each use."""
    d, r, high = rng.randrange(26), rng.randrange(26), rng.randrange(16, 26)
    byte, bit, pick = rng.choice([*EDGES, rng.randrange(256)]), rng.randrange(8), lambda text: rng.choice(text.split())
    pointer, low = rng.choice([("X", 26), ("Y", 28), ("Z", 30)])
    aim = f"ldi r{low}, {rng.randrange(256)}\nldi r{low + 1}, 2\n"
    stepped, skipped = rng.choice([pointer, f"{pointer}+", f"-{pointer}"]), rng.choice(["inc r3", "sts 0x240, r4"])
    target = "ldi r30, pm_lo8({0})\nldi r31, pm_hi8({0})\n".format
    return rng.choice([
        *[f"{pick('add adc sub sbc cp cpc and or eor mov mul')} r{d}, r{r}"] * 4,
        *[f"{pick('ldi ldi ldi subi sbci cpi andi ori')} r{high}, {byte}"] * 4,
        *[f"{pick('com neg inc dec asr lsr ror swap')} r{d}"] * 3,
        f"{pick('muls mulsu fmul fmuls fmulsu')} r{rng.randrange(16, 24)}, r{rng.randrange(16, 24)}",
        f"{pick('adiw sbiw')} r24, {rng.randrange(64)}", f"movw r{d & ~1}, r{r & ~1}",
        f"{pick('bset bclr')} {bit % 7}", f"{pick('bst bld')} r{d}, {bit}",
        f"{pick('brbs brbc')} {bit}, 1f\n{skipped}\n1:", f"cpse r{d}, r{rng.choice([d, r])}\n{skipped}",
        f"{pick('sbrc sbrs')} r{d}, {bit}\n{skipped}", f"{pick('sbic sbis')} 0x1E, {bit}\n{skipped}",
        f"{pick('sbi cbi')} 0x1E, {bit}", f"out 0x1E, r{r}\nin r{d}, 0x1E", f"push r{r}\npop r{d}",
        f"{aim}st {stepped}, r{r}", f"{aim}ld r{d}, {stepped}", f"lds r{d}, {0x200 + byte}",
        f"ldi r28, 0\nldi r29, 2\nstd Y+{byte % 64}, r{r}\nldd r{d}, Y+{bit}",
        f"ldi r30, {byte}\nldi r31, 0\n" + rng.choice(["lpm", f"lpm r{d}, Z", f"lpm r{d}, Z+"]),
        f"{pick('rjmp jmp')} 1f\nnop\n1:", f"{target('1f')}ijmp\nnop\n1:", "call leaf",
        f"{target('leaf')}icall", f"rcall 1f\nrjmp 2f\n1: {pick('ret reti')}\n2: cli", pick("nop wdr"),
    ])  # fmt: skip


def random_program(seed):
    """After each step it keeps SREG, so that no wrong flag is lost."""
    rng = random.Random(seed)
    start = [f"ldi r16, {rng.randrange(256)}\nmov r{number}, r16" for number in range(32)]
    steps = [f"{random_step(rng)}\nin r26, 0x3F\nsts {0x400 + number}, r26" for number in range(1000)]
    return "\n".join([*start, *steps, ".global finish\nfinish: rjmp finish\nleaf: ret\n"])


def assert_same_as_simavr(image, board="uno"):
    finish = image.symbols["finish"].address
    machine = new_machine(boards.board(board), image)
    machine.write(0, bytes(32))
    machine.write(0x100, bytes(2048))
    machine.watch(finish, stop=True)
    assert machine.run(10 * events.SECOND) == finish
    cycles, _, data = simavr(image, board, finish)
    assert (machine.read(0, 32), machine.read(0x100, 2048)) == (data[:32], data[0x100:0x900])
    assert machine.time // CYCLE == cycles
    return machine


def test_random_instructions_give_simavrs_registers_flags_and_cycles():
    ran = set()
    for seed in range(12):
        chip = assert_same_as_simavr(gcc("-nostdlib", "-xassembler", "-", source=random_program(seed))).chip
        ran |= set(chip["code"]["op"][chip["spent"] > 0].tolist())
    assert set(range(decode.WDR + 1)) - ran == {decode.ILLEGAL, decode.SPM, decode.SLEEP}


@pytest.mark.parametrize(("board", "level"), [("uno", "-Os"), ("uno", "-O0"), ("atmega324a", "-O2")])
def test_avr_libc_gives_simavrs_results_and_cycles(board, level):
    before = """
        #include <math.h>
        #include <stdio.h>
        #include <stdlib.h>
        long numbers[60]; char text[200]; volatile float sum; volatile uint64_t wide = 1;
        int order(const void *a, const void *b) { return *(long *)a < *(long *)b ? -1 : 1; }"""
    body = """
        for (int i = 0; i < 60; i++) {
            numbers[i] = random();
            sum += sqrt(i) * sin(numbers[i] % 100) / exp(i % 5);
            wide = wide * numbers[i] / (i + 1) + 7;
        }
        qsort(numbers, 60, sizeof *numbers, order);
        sprintf(text, "%ld %lx %s", numbers[0], numbers[59], dtostrf(sum, 12, 5, text + 100));"""
    assert assert_same_as_simavr(program(body, before, board, [level, "-lm"]), board).time > 10**5 * CYCLE


def test_an_interrupt_waits_one_instruction_after_sei_and_after_reti():
    chip = Chip(
        'EECR = 1 << EERIE; __asm__ volatile("sei\\n sbi 0x1E, 0\\n sbi 0x1E, 1\\n sbi 0x1E, 2\\n cli");',
        "ISR(EE_READY_vect) { report(GPIOR0); }",
    )
    assert chip.finish().reports == [1, 3, 7]


def test_an_interrupt_costs_four_cycles_a_jump_and_a_return():
    body = """TCCR1B = 1; EECR = {} << EERIE; uint16_t start = TCNT1;
              __asm__ volatile("sei\\n nop\\n cli"); report(TCNT1 - start);"""
    without, with_one = (Chip(body.format(on), "EMPTY_INTERRUPT(EE_READY_vect)").finish().reports[0] for on in (0, 1))
    assert with_one - without == 4 + 3 + 4


def test_the_lower_vector_runs_first():
    chip = Chip(
        "TIMSK0 = TIMSK2 = 1; TCCR0B = TCCR2B = 1; WAIT(300); TCCR0B = TCCR2B = 0; sei(); WAIT(9);",
        "ISR(TIMER0_OVF_vect) { report(0); } ISR(TIMER2_OVF_vect) { report(2); }",
    )
    assert chip.finish().reports == [2, 0]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("*(volatile char *)0x900 = 1;", "0x0900, which is past the end of RAM"),
        ("report(*(volatile char *)0xC8);", "0xc8, where the virtual board models no register"),
        ("*(volatile char *)0x22 = 1;", "0x22, where the virtual board models no register"),
        ('__asm__ volatile("sbic 0, 0\\n nop");', "0x20, where the virtual board models no register"),
        ('__asm__ volatile(".word 0x9419");', "in main: it reached 0x9419, which is no instruction"),
        ('__asm__ volatile("jmp 0x4000");', "near 0x4000: it ran into flash that is erased"),
        ('for (;;) __asm__ volatile("push r0");', "met the variables"),
        ("volatile char large[1950]; large[0] = 1;", "met the variables"),
        ("ACSR = 1 << ACIE;", "analog comparator"),
    ],
)
def test_what_silicon_would_not_survive_is_a_fault_with_its_cause(body, message):
    with pytest.raises(BoardFault, match=message):
        Chip(body).finish()


def test_ram_starts_as_garbage_that_depends_on_the_seed():
    ram = [new_machine(boards.board("uno"), Image([(0, b"\0\0")]), seed).read(0x100, 64) for seed in (1, 1, 2)]
    assert ram[0] == ram[1] != ram[2]


@pytest.mark.parametrize("seed", range(20))
def test_any_bytes_at_all_run_or_end_in_a_board_fault(seed):
    rng = random.Random(seed)
    registers = [*range(0x23, 0x2C), *range(0x43, 0x49), *range(0x80, 0x8C)]
    stores = [bytes([(value := rng.randrange(256)) & 15, 0xE0 | value >> 4, 0, 0x93, address, 0])
              for address in rng.choices(registers, k=8)]  # fmt: skip
    machine = new_machine(boards.board("uno"), Image([(0, b"".join(stores) + rng.randbytes(2000))]))
    try:
        machine.run(events.MILLISECOND)
    except BoardFault as fault:
        assert "The firmware failed after" in str(fault)
    times = machine.take_events()["time"]
    assert (times[1:] >= times[:-1]).all()
