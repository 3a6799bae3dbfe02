"""Cheaper loops: pointers that step along arrays in place of indices, and counters that run down to zero."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from labkit.toolchain.avr_code.ranges import MIRRORED, OPPOSITE, Ranges, view
from labkit.toolchain.avr_code.ssa import POINTER_BITS, Block, Function, Loop, Value, constant, signed

_MOST_POINTERS = 3  # as many as the AVR has
_REACH = 32  # bytes between accesses that share a pointer
Terms = Counter[Value | None]  # a sum of values times numbers; None stands for one


class Stepper(NamedTuple):
    """A variable that each pass changes by a constant."""

    start: Value
    following: Value
    step: int


def improve_loops(function: Function, ranges: Ranges) -> None:
    loops = [loop for loop in reversed(function.loops) if len(loop.header.before) == 2 and loop.header.params]
    homes, readers = function.homes(), defaultdict[Value, dict[Block, None]](dict)
    for value in function.values():
        for arg in value.args:
            readers[arg][homes[value]] = None
    for loop in loops:
        editor = LoopEditor(loop, ranges, homes)
        editor.step_pointers()
        editor.test_after_stepping()
        editor.step_back_afterwards(readers)
    function.prune()
    uses = function.use_counts()
    for loop in loops:
        LoopEditor(loop, ranges, homes).count_down(uses)
    function.prune()


class LoopEditor:
    def __init__(self, loop: Loop, ranges: Ranges, homes: dict[Value, Block]) -> None:
        self.loop, self.ranges, self.homes = loop, ranges, homes
        self.entrance, self.latch = sorted(loop.header.before, key=lambda block: block.rank)
        self.blocks = sorted((block for block in loop.blocks if block.loop is loop), key=lambda block: block.rank)
        starts, followers = self.entrance.values[-1].args, self.latch.values[-1].args
        self.steppers = {
            param: Stepper(start, following, following.offset[1])
            for param, start, following in zip(loop.header.params, starts, followers, strict=True)
            if following.offset[0] is param and following is not param
        }

    def is_fixed(self, value: Value) -> bool:
        return self.homes.get(value) not in self.loop.blocks

    def before_loop(self, op: str, bits: int, *args: Value) -> Value:
        value = Value(op, bits, list(args), place=self.entrance.values[-1].place)
        self.entrance.values.insert(-1, value)
        self.homes[value] = self.entrance
        return value

    def add_stepper(self, start: Value, step: int, home: Block, at: int) -> tuple[Value, Value]:
        """A new variable, and its next value, which is worked out `at` that place in `home`."""
        param = Value("parameter", start.bits)
        following = Value("add", start.bits, [param, constant(step, start.bits)], place=home.values[at].place)
        home.values.insert(at, following)
        self.homes |= {param: self.loop.header, following: home}
        self.loop.header.params.append(param)
        self.entrance.values[-1].args.append(start)
        self.latch.values[-1].args.append(following)
        return param, following

    def wraps(self, param: Value, as_signed: bool) -> bool:
        """Whether a step can carry the variable past an end of its type."""
        low, high = view(self.ranges.at(param, self.loop.header), param.bits, as_signed)
        moved = (low + self.steppers[param].step, high + self.steppers[param].step)
        return view(moved, param.bits, as_signed) != moved

    def terms(self, value: Value, factor: int, total: Terms) -> bool:
        """Add `value` to a sum of fixed values and steppers, if it is one."""
        a, b = (value.args * 2 or [value] * 2)[:2]
        if value.known is not None:
            total[None] += factor * signed(value.known, POINTER_BITS)
        elif (value.op == "add" or value.name == "disjoint") and (b.known is not None or not self.is_fixed(value)):
            return self.terms(a, factor, total) and self.terms(b, factor, total)
        elif self.is_fixed(value) or value in self.steppers:
            total[value] += factor
        elif value.op == "sub":
            return self.terms(a, factor, total) and self.terms(b, -factor, total)
        elif value.op in ("mul", "shl") and b.known is not None:
            return self.terms(a, factor * (b.known if value.op == "mul" else 1 << b.known), total)
        elif value.op == "zext" and a in self.steppers and not self.wraps(a, as_signed=False):
            total[a] += factor
        else:
            return False
        return True

    def step_pointers(self) -> None:
        groups: dict[frozenset[tuple[Value | None, int]], list[tuple[Value, int]]] = {}
        for access in (value for block in self.blocks for value in block.values):
            total: Terms = Counter()
            if access.op in ("load", "store", "flash") and self.terms(access.args[0], 1, total):
                offset = total.pop(None, 0)
                if len(total) > 1 and any(term in self.steppers for term in total):
                    shared = {self.shared(term, groups): factor for term, factor in total.items()}
                    groups.setdefault(frozenset(shared.items()), []).append((access, offset))
        busy = any(value.op in ("call", "helper") for block in self.loop.blocks for value in block.values)
        for key, accesses in sorted(groups.items(), key=lambda group: -len(group[1]))[:_MOST_POINTERS]:
            step = sum(self.steppers[term].step * factor for term, factor in key if term in self.steppers)
            always = any(self.homes[access].dominates(self.latch) for access, _ in accesses)
            offsets = [offset for _, offset in accesses]
            if max(offsets) - min(offsets) <= _REACH and (abs(step) > 1 or (always and not busy)):
                total = Counter()
                self.terms(accesses[0][0].args[0], 1, total)  # again, for an order that never varies
                total[None] = min(offsets)
                self.step_pointer(self.first_address(total), step, [(one, at - min(offsets)) for one, at in accesses])

    def shared(self, term: Value | None, groups: Iterable[frozenset[tuple[Value | None, int]]]) -> Value | None:
        """Equal constants are separate values, so take one that has been met."""
        met = (other for key in groups for other, _ in key if other and other.op == "constant")
        return next((other for other in met if term and (other.name, other.number) == (term.name, term.number)), term)

    def first_address(self, total: Terms) -> Value:
        fixed, parts = constant(total.pop(None), POINTER_BITS), []
        for term, factor in total.items():
            assert term
            value = self.steppers[term].start if term in self.steppers else term
            if value.known is not None or (value.op == "constant" and factor == 1 and not fixed.name):
                fixed = constant(fixed.number + value.number * factor, POINTER_BITS, fixed.name or value.name)
            else:
                value = self.before_loop("zext", POINTER_BITS, value)
                parts.append(self.before_loop("mul", POINTER_BITS, value, constant(factor, POINTER_BITS)))
        for part in parts[1:]:
            parts[0] = self.before_loop("add", POINTER_BITS, parts[0], part)
        return self.before_loop("add", POINTER_BITS, parts[0], fixed) if parts else fixed

    def step_pointer(self, start: Value, step: int, accesses: list[tuple[Value, int]]) -> None:
        (first, offset), (last, _) = accesses[0], accesses[-1]
        always_first = all(map(self.homes[first].dominates, [self.latch, *(self.homes[one] for one, _ in accesses)]))
        if step == -1 and offset == 0 and always_first:
            above = self.before_loop("add", POINTER_BITS, start, constant(1, POINTER_BITS))  # it steps down first
            _, pointer = self.add_stepper(above, step, self.homes[first], self.homes[first].values.index(first))
        elif self.homes[last].dominates(self.latch):
            pointer, _ = self.add_stepper(start, step, self.homes[last], self.homes[last].values.index(last) + 1)
        else:  # at the end of the last block that always runs
            home = self.latch if len(self.latch.values) > 1 or not self.latch.dominator else self.latch.dominator
            home = home if home.rank > self.homes[last].rank and home.loop is self.loop else self.latch
            pointer, _ = self.add_stepper(start, step, home, -1)
        for access, offset in accesses:
            home = self.homes[access]
            access.args[0] = Value("add", POINTER_BITS, [pointer, constant(offset, POINTER_BITS)], place=access.place)
            home.values.insert(home.values.index(access), access.args[0])
            self.homes[access.args[0]] = home

    def test_after_stepping(self) -> None:
        """LLVM tests a counter's old value, which keeps both that and the new one in registers."""
        for block in self.blocks:
            test = block.values[-1]
            if test.op == "branch" and (stepper := self.steppers.get(param := test.args[0])):
                limit, as_signed = test.args[1].known, test.name[0] == "s"
                if limit is not None and self.homes[stepper.following].dominates(block):
                    moved = (signed(limit, param.bits) if as_signed else limit) + stepper.step
                    exact = view((moved, moved), param.bits, as_signed)[0] == moved and not self.wraps(param, as_signed)
                    if exact or test.name in ("eq", "ne"):
                        test.args = [stepper.following, constant(moved, param.bits)]

    def step_back_afterwards(self, readers: dict[Value, dict[Block, None]]) -> None:
        """For the same reason, code after the loop gets a counter's old value from its new one."""
        for param, (_, following, step) in self.steppers.items():
            for block in (block for block in readers[param] if block not in self.loop.blocks):
                users = [value for value in block.values if param in value.args]
                if users and self.homes[following].dominates(block) and self.homes[following].loop is self.loop:
                    old = Value("add", param.bits, [following, constant(-step, param.bits)], place=users[0].place)
                    self.ranges.spans[old], self.homes[old] = self.ranges.at(param, block), block
                    block.values.insert(block.values.index(users[0]), old)
                    for user in users:
                        user.args = [old if arg is param else arg for arg in user.args]

    def count_down(self, uses: Counter[Value]) -> None:
        """A counter that only counts the passes needs no comparison if it ends at zero."""
        counters = {one.following: one for param, one in self.steppers.items() if uses[param] == 1 and one.step == 1}
        for block in self.blocks:
            test = block.values[-1]
            staying = [one in self.loop.blocks for one in block.after]
            if test.op != "branch" or all(staying) or not block.dominates(self.latch):
                continue
            relation, (counter, limit) = test.name if staying[0] else OPPOSITE[test.name], test.args
            if limit in counters:
                relation, counter, limit = MIRRORED[relation], limit, counter
            if counter in counters and uses[counter] == 2 and self.is_fixed(limit) and relation in ("ult", "slt"):
                start = counters[counter].start
                span = self.ranges.signed if relation == "slt" else self.ranges.unsigned
                first, last = span(start, self.entrance), span(limit, self.entrance)
                if first[1] < last[0] and limit.op != "frame":
                    passes = self.before_loop("sub", limit.bits, limit, start)
                    left, following = self.add_stepper(passes, -1, block, -1)
                    most = last[1] - first[0]
                    self.ranges.spans |= {passes: (last[0] - first[1], most), left: (1, most), following: (0, most - 1)}
                    test.name, test.args = "ne" if staying[0] else "eq", [following, constant(0, limit.bits)]
