"""A finished function as the assembler's text, with its frame and with branches that reach."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from labkit.toolchain.avr_code.machine import FIRST_VIRTUAL, Op, Run, X, Y, Z
from labkit.toolchain.avr_code.ssa import Place

_POINTERS = {X: "X", Y: "Y", Z: "Z"}
_OPPOSITE = {"eq": "ne", "lo": "sh", "lt": "ge", "mi": "pl"}
_OPPOSITE |= {two: one for one, two in _OPPOSITE.items()}
_WITH_CONSTANT = {"ldi", "subi", "sbci", "andi", "ori", "cpi", "lds", "adiw", "sbiw"}
_TWO_WORDS = ("lds", "sts", "call", "jmp")
_BRANCH_REACH, _JUMP_REACH = 63, 2047  # words
_PUSHED_FRAME = 3  # bytes; a larger frame is made by moving the stack pointer


class Frame(NamedTuple):
    saved: list[int]  # registers
    size: int | None  # None where Y does not point to it
    first_slot: int  # of the bytes that stand in for registers

    def _move(self, step: int) -> list[str]:
        small = abs(step) < 64
        change = [f"{'adiw' if step > 0 else 'sbiw'} r28, {abs(step)}"] * small
        change = change or [f"subi r28, {-step & 255}", f"sbci r29, {-step >> 8 & 255}"]
        # No interrupt may find half of the stack pointer written. One more instruction runs after they are allowed.
        return [*change, "in r0, 63", "cli", "out 62, r29", "out 63, r0", "out 61, r28"]

    def entry(self) -> list[str]:
        lines = [f"push r{register}" for register in self.saved]
        if self.size is None:
            return lines
        point = ["in r28, 61", "in r29, 62"]
        return lines + (
            ["push r0"] * self.size + point if self.size <= _PUSHED_FRAME else point + self._move(-self.size)
        )

    def exit(self) -> list[str]:
        size = self.size or 0
        lines = ["pop r0"] * size if size <= _PUSHED_FRAME else self._move(size)
        return lines + [f"pop r{register}" for register in reversed(self.saved)]


@dataclass
class Line:
    """An instruction. One with a `target` jumps there: always, on a condition, or unless its `text` skips the jump."""

    text: str
    place: Place | None
    target: Run | None = None
    condition: str = ""
    reach: int = 0  # 0 as a branch, 1 as `rjmp` and 2 as `jmp`

    def spelt(self, label: str = "") -> list[str]:
        if not self.target:
            return [self.text]
        if self.condition and self.reach == 0:
            return [f"br{self.condition} {label}"]
        jump = f"{'jmp' if self.reach == 2 else 'rjmp'} {label}"
        skip = f"br{_OPPOSITE[self.condition]} 1f" if self.condition else self.text
        return [*[skip] * bool(skip), jump, *["1:"] * bool(self.condition)]

    @property
    def words(self) -> int:
        return sum(1 + text.startswith(_TWO_WORDS) for text in self.spelt() if text != "1:")


def _spelt(op: Op, frame: Frame) -> list[str]:
    name, d, s = op.name, f"r{op.d}", f"r{op.s}"
    if op.guard:
        return [f"sbrc r{op.guard.register}, {op.guard.bit}", *_spelt(Op(name, op.d, op.s, op.k), frame)]
    if op.pointer:
        address = _POINTERS[op.pointer[0]] + ("+" if name.endswith("+") else f"+{op.k}" if op.k else "")
        address = "-" * name.endswith("-") + address
        name = name.rstrip("+-") + "d" * bool(op.k)
        return [f"{name} {address}, {s}" if op.d is None else f"{name} {d}, {address}"]
    if name == "mov" and (slot := max(op.d or 0, op.s or 0) - FIRST_VIRTUAL) >= 0:
        address = f"Y+{frame.first_slot + slot}"
        return [f"std {address}, {s}" if op.d == slot + FIRST_VIRTUAL else f"ldd {d}, {address}"]
    if name in _WITH_CONSTANT:
        return [f"{name} {d}, {op.k}"]
    special = {"sts": f"sts {op.k}, {s}", "sign": f"sbc {d}, {d}", "call": f"call {op.k}", "helper": f"call {op.k}"}
    special |= {"save": f"in {d}, 63", "restore": f"out 63, {s}"}
    if name == "ret":
        return [*frame.exit(), "ret"]
    return [special.get(name) or f"{name} {', '.join(f'r{one}' for one in (op.d, op.s) if one is not None)}"]


def _lines(run: Run, following: list[Run], frame: Frame, lone: set[Run]) -> list[Line]:
    """`following` are the blocks that will be written next, and `lone` those that only one block leads to."""
    ops, place = run.ops[:-1] if len(run.after) == 2 else run.ops, run.ops[-1].place if run.ops else None
    lines = [Line(text, op.place) for op in ops for text in _spelt(op, frame)]
    if len(lines) > 1 and lines[-1].text == "ret" and lines[-2].text.startswith("call"):
        lines[-2:] = [Line(lines[-2].text.replace("call", "jmp", 1), lines[-2].place)]
    onward = run.after[-1:]
    if len(run.after) == 2:
        test, taken = run.ops[-1], run.after[:1] != following[:1]
        if not set(following[:1]) & set(run.after):  # the likelier way gets the branch, and the other a jump
            taken = run.after[0].depth >= run.after[1].depth
        target, onward = run.after[not taken], [run.after[taken]]
        if test.name == "branch":
            lines.append(Line("", place, target, str(test.k) if taken else _OPPOSITE[str(test.k)]))
        else:
            side = onward[0]
            one_step = len(side.ops) == 1 and side.after == [target] and len(_spelt(side.ops[0], frame)) == 1
            skips = one_step and side in lone and following[:2] == [side, target]
            skip = f"sbr{'c' if taken != skips else 's'} r{test.s}, {test.k}"
            lines.append(Line(skip, place) if skips else Line(skip, place, target, reach=1))
    if onward and onward != following[:1]:
        returns = [op.name for op in onward[0].ops] == ["ret"] and not frame.exit()
        lines.append(Line("ret", place) if returns else Line("", place, onward[0], reach=1))
    return lines


def listing(name: str, runs: list[Run], frame: Frame, place: Place | None) -> list[tuple[str, Place | None]]:
    """Labels and instructions, each with its line of C."""
    entered = Counter(following for run in runs for following in run.after)
    lone = {run for run in runs if entered[run] == 1}
    code = {run: _lines(run, runs[at + 1 : at + 3], frame, lone) for at, run in enumerate(runs)}
    sizes = {run: sum(line.words for line in lines if not line.target) for run, lines in code.items()}
    jumps = {run: [line for line in lines if line.target] for run, lines in code.items()}  # these end their block
    settled = False
    while not settled:
        address, starts, ends = 0, {}, []
        for run in runs:
            starts[run], address = address, address + sizes[run]
            for line in jumps[run]:
                ends.append((line, address := address + line.words))
        settled = True
        for line, end in ends:
            assert line.target
            distance = abs(starts[line.target] - end) + 1
            if (reach := (distance > _BRANCH_REACH) + (distance > _JUMP_REACH)) > line.reach:
                line.reach, settled = reach, False
    labels = {run: f".L{name}_{at}" for at, run in enumerate(runs)}
    written = [(text, place) for text in frame.entry()]
    for run, lines in code.items():
        written.append((f"{labels[run]}:", None))
        written += [(text, line.place) for line in lines for text in line.spelt(labels[line.target or run])]
    return written
