"""Lines linked to instructions, steps through a call, and stopping at an overflow."""

import re
import subprocess
import sys
from collections.abc import Callable

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import labkit as lk
from labkit import Array, Param, Record, boards, f32, i16, i32, onchip, sin, u8, u32, vec2
from labkit.cli import main
from labkit.compiler.host import stepping
from labkit.virtual.avr.disassembly import disassemble
from labkit.workflow import steps as steps_module
from tests import tools

TABLE, OFFSET = np.array([3, 1, 4, 1], np.int16), 2


@onchip(inline=False)
def share(a: i32, b: i32) -> i32:
    return a // b


@onchip
def mixture(x: i16, v: vec2) -> f32:
    total: i32 = 0
    for i in range(len(TABLE)):
        total += share(i32(x) * 1000, i32(TABLE[i]) + OFFSET)
    w = v + v
    s = sin(w.x)
    return s * f32(total)


def cycles_of(translation, text):
    [line] = [line for line in translation.python if text in line.text]
    return line.cycles


@pytest.mark.parametrize("board", boards.NAMES)
def test_the_lines_cycles_add_up_to_what_measure_gives(board):
    args = np.arange(20), vec2(1, 2)
    translation, cost = lk.translate(mixture, *args, board=board), lk.measure(mixture, *args, board=board)
    assert translation.cost.cycles.tolist() == cost.cycles.tolist()
    assert sum(line.cycles for line in translation.python) == pytest.approx(cost.cycles.mean())
    assert {line.function for line in translation.python} == {"mixture", "share", ""}
    # labkit's sine and its vector sum count for the lines that use them, whether inlined or called.
    assert cycles_of(translation, "sin(") > 5 * cycles_of(translation, "v + v") > 0
    [call] = [line for line in translation.assembly if re.fullmatch(r"(r?call|bl) +share", line.text)][:1]
    assert "total += share(" in translation.python[call.python].text
    assert "share(" in translation.c[call.c].text and translation.c[call.c].python == call.python


@pytest.mark.parametrize("board", ["uno", "hallowing-m0"])
def test_a_helper_that_two_lines_call_is_charged_to_each_for_its_own_calls(board):
    @onchip(inline=False)
    def last_of_all(a: f32, b: f32) -> f32:
        return a / b

    @onchip
    def divisions(a: f32, zero: f32) -> f32:
        quick = zero / a
        slow = a / 3.7
        return last_of_all(quick + slow, a)

    translation = lk.translate(divisions, 1.9, 0, board=board)
    quick, slow, last = (cycles_of(translation, text) for text in ("quick =", "slow =", "return a / b"))
    assert slow > 1.5 * quick and last == pytest.approx(slow, rel=0.4)
    assert sum(line.cycles for line in translation.python) == translation.cost.cycles


def test_an_avr_file_whose_carry_was_mended_keeps_its_lines(left_to_llvm):
    left_to_llvm("lk_measured")

    @onchip
    def mended(a: u32, b: u32) -> u32:
        total = a + (b | 0xFFFF)
        return total ^ a

    translation = lk.translate(mended, 1, 0)
    assert translation.cost.results == 0x10001
    assert cycles_of(translation, "total =") >= 4 and cycles_of(translation, "return") >= 4
    assert sum(line.cycles for line in translation.python) == translation.cost.cycles
    assert all(line.python is not None for line in translation.assembly)


def test_without_inputs_there_are_instructions_but_no_cycles():
    @onchip
    def bump(xs: Array[u8, 4], by: u8) -> None:
        xs[1] += by

    translation = lk.translate(bump)
    assert [line.text.split()[0] for line in translation.assembly][-4:] == ["ldd", "add", "std", "ret"]
    assert translation.cost is None and not any(line.cycles for line in translation.python)
    assert translation.c[0].text.startswith("void bump(")


def test_every_avr_instruction_assembles_back_to_its_bytes(tmp_path):
    """Every seventh opcode that goes nowhere, through GNU's assembler."""
    found = {}
    words = np.arange(0, 1 << 16, 7, dtype="<u2")
    code = np.stack([words, np.zeros_like(words)], axis=1).tobytes()  # each is followed by an address, or a nop
    for one in disassemble(code, 0):
        if one.target is None and one.mnemonic != ".word" and one.address % 4 == 0:
            found[f"{one.mnemonic} {one.operands}"] = code[one.address :][: one.size]
    (tmp_path / "all.s").write_text("\n".join(found) + "\n")
    subprocess.run([tools.program("avr-as"), "-W", "-mmcu=avr5", "all.s", "-o", "all.o"], cwd=tmp_path, check=True)
    subprocess.run([tools.program("avr-objcopy"), "-O", "binary", "all.o", "all.bin"], cwd=tmp_path, check=True)
    assert len(found) > 7000 and (tmp_path / "all.bin").read_bytes() == b"".join(found.values())


def test_avr_branches_name_their_conditions_and_targets():
    code = bytes.fromhex("f1f7 09f0 fdcf 0e944000")
    assert [(one.mnemonic, one.target) for one in disassemble(code, 0x100)] == [
        ("brne", 0xFE), ("breq", 0x106), ("rjmp", 0x100), ("call", 0x80),
    ]  # fmt: skip


@onchip
def halve(n: i16) -> i16:
    half = n // 2
    return max(half, 0)


@onchip
def collatz(n: i16, seen: Array[i16, 4]) -> i16:
    count = 0
    while n != 1 and count < 9:
        if n % 2 == 0:
            n = halve(n)
        else:
            n = 3 * n + 1
        seen[count % 4] = n
        count += 1
    for k in range(2):
        count += k
    return count


def traced_by_python(n):
    """The line and the variables at each step of the same text under CPython."""
    seen_at = []

    def trace(frame, event, _):
        if event == "line":
            values = {name: np.array(value).tolist() for name, value in frame.f_locals.items()}
            seen_at.append((frame.f_lineno, values))
        return trace

    plain = type(collatz.python)(collatz.python.__code__, {"halve": halve.python})
    before = sys.gettrace()
    sys.settrace(trace)
    try:
        plain(n, [0] * 4)
    finally:
        sys.settrace(before)
    seen_at[-1][1].pop("k")  # a chip's loop variable ends with its loop
    return seen_at


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.integers(1, 100))
def test_the_steps_are_those_that_python_takes_in_either_direction(n):
    steps = lk.steps(collatz, n, seen := np.zeros(4, np.int16))
    backwards = [
        (step.calls[-1].line, {name: np.array(value).tolist() for name, value in step.variables.items()})
        for step in reversed(steps)
    ]
    assert backwards[:0:-1] == traced_by_python(n)
    assert not seen.any() and steps[-1].result == collatz(n, seen)


def test_moving_over_out_and_to_a_line():
    steps = lk.steps(collatz, 4, np.zeros(4, np.int16))
    texts = [step.calls[-1].text for step in steps]
    calling = texts.index("n = halve(n)")
    assert [call.function for call in steps[calling + 1].calls] == ["collatz", "halve"]
    assert steps.over(calling) == steps.out(calling + 1) == calling + 3
    assert steps.over(calling + 3, -1) == calling
    assert (steps.over(0, -1), steps.out(0), steps.over(len(steps) - 1)) == (0, len(steps) - 1, len(steps) - 1)
    line = steps[calling].calls[0].line
    again = steps.visit(calling, line)
    assert texts[again] == texts[calling] and again > calling and steps.visit(again, line) == calling
    assert steps.visit(1, line + 2) == 1  # a line that this call never runs


class Ball(Record):
    x: u8


def test_steps_hold_what_the_call_was_given_and_end_at_its_error():
    gain = Param(u8, 100)

    @onchip
    def push(ball: Ball, same: Ball) -> i16:
        spare = Ball()
        spare.x = gain
        ball.x += spare.x
        print(same.x)
        return TABLE[ball.x]

    ball = Ball(x=200)
    steps, trapped = lk.steps(push, ball, ball), lk.steps(push, ball, ball, stop_at_overflow=True)
    gain.value, ball.x = 0, 0
    assert list(steps[0].variables) == ["ball", "same"] and steps[2].calls[0].outside["gain"] == 100
    assert steps[3].variables == {"ball": Ball(x=44), "same": Ball(x=44), "spare": Ball(x=100)}
    assert (steps[3].printed, steps[4].printed) == ([], ["44"])
    assert "Index 44 is outside" in steps[-1].summary and steps[-1].calls[0].text == "return TABLE[ball.x]"
    assert "200 + 100 overflows u8" in trapped[-1].summary and trapped[-1].variables["ball"].x == 200


def test_a_function_that_is_passed_to_another_is_followed_and_an_endless_call_ends(monkeypatch):
    @onchip
    def forever(through: Callable, n: i16) -> i16:
        while n >= 0:
            n = through(n)
        return n

    monkeypatch.setattr(steps_module, "MOST_STEPS", 1000)
    steps = lk.steps(forever, halve, 8)
    assert len(steps) == 1001 < stepping.MOST_STEPS and "only its first 1,000 steps" in steps[-1].summary
    assert steps[3].variables == {"n": 8, "half": 4}
    with pytest.raises(lk.LabkitError, match="one value"):
        lk.steps(halve, np.arange(3))


NAMES = ["ab", "cde"]


def test_only_the_variables_that_were_written_are_shown_and_as_python_holds_them():
    @onchip
    def pick(k: u8) -> Ball:
        n = sum(n for n in TABLE)
        name = NAMES[k]
        for extra in (3, 5):
            n += extra
        return Ball(x=u8(n + len(name)))

    steps = lk.steps(pick, 1)
    assert steps[1].variables == {"k": 1, "n": 9}
    assert steps[3].variables == {"k": 1, "n": 9, "name": "cde", "extra": 3}
    assert steps[0].calls[0].outside.keys() == {"TABLE", "NAMES"} and steps[-1].result == Ball(x=20)


APP = """
from labkit import App, Inputs, Record, Strip, onchip, u8

class State(Record):
    x: u8

@onchip
def update(state: State, inputs: Inputs) -> None:
    state.x += 100
    n = state.x
    while inputs.fire and n != 255:
        n += 2

@onchip
def draw(state: State, strip: Strip) -> None:
    pass

app = App(State, update, draw)
"""


def test_the_command_stops_at_the_first_overflow_even_one_that_would_hang_the_board(tmp_path):
    (app := tmp_path / "app.py").write_text(APP)
    (script := tmp_path / "fire.csv").write_text("ms,control,value\n0,fire,1\n")

    def run(*options):
        return CliRunner().invoke(main, ["run", str(app), "--seconds", "0.5", *options])

    assert run().exit_code == 0
    stopped = run("--stop-at-overflow")
    assert stopped.exit_code == 1 and re.search(r"In frame 3, at 0\.\d\d s: 200 \+ 100 overflows u8", stopped.stderr)
    assert "254 + 2 overflows u8" in run("--stop-at-overflow", "--inputs", str(script)).stderr
