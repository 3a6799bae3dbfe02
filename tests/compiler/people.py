"""Random chip functions in the style that people write: plain literals, casts round expressions, names for parts."""

import random

from tests.compiler.programs import RANGES

PARAMETERS = {"a": "u8", "b": "u8", "s": "i8", "x": "i16", "w": "u16", "big": "i32"}
LITERALS = [0, 1, 1, 2, 2, 3, 4, 5, 7, 8, 10, 16, 60, 100, 128, 200, 255, 256, 300, 1000, 20_000, 40_000, -1, -5, -200]
SHARED = """\
POINTS = [20, 50, 1000, 3]
STEPS = ((1, 0), (0, -1), (-200, 7))
class Mode(enum.Enum):
    IDLE = 1
    BUSY = 2
class Ball(Record):
    x: i16
    speed: i16 = 2
    def move(self, steps: i16 = 1) -> i16:
        self.x += self.speed * steps
        return self.x
    def turned(self) -> "Ball":
        return Ball(self.speed, self.x)
class World(Record):
    ball: Ball
    balls: Array[Ball, 3]
    xs: Array[u8, 4]
    mode: Mode
@onchip
def serve(world: World, at: u8) -> i16:
    world.balls[at % 3] = Ball(x=at)
    return 1
@onchip
def serve_and_read(world: World, ball: Ball, at: u8) -> i16:
    serve(world, at)
    return ball.x
@onchip
def letters(text: str) -> i16:
    return sum(ord(letter) * (place + 1) for place, letter in enumerate(text)) % 997
"""


def arguments(rng):
    def one(low, high):
        return max(
            low, min(high, rng.choice([*(rng.randint(-3, 12) for _ in range(5)), 20, 200, rng.randint(low, high)]))
        )

    return [one(*RANGES[kind]) for kind in PARAMETERS.values()]


class Person:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.records = seed % 3 == 0
        self.plain, self.typed, self.balls = [], list(PARAMETERS), []
        self.changing, self.inferred, self.count = {}, {}, 0  # the types of variables that may be assigned again

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def literal(self):
        return f"({self.rng.choice(LITERALS)})"

    def place(self):
        return self.rng.choice(["world.ball", *(f"world.balls[{at}]" for at in (0, 1, "a % 3", "b % 3"))])

    def ball(self):
        return self.rng.choice([self.place(), *self.balls])

    def number(self, depth, typed):
        """A whole number. Unless it may be `typed`, only shift counts and tests have types."""
        rng = self.rng
        if depth == 0 or rng.random() < 0.15:
            known = [*self.plain * 3, self.literal(), self.literal(), f"POINTS[{rng.choice('abx')} & 3]"]
            known += [*self.typed, f"world.xs[{rng.randrange(4)}]"] * typed
            return rng.choice(
                known + [f"{self.ball()}.{rng.choice(['x', 'speed'])}" for _ in range(12 * typed * self.records)]
            )
        one, other = self.number(depth - 1, typed), self.number(rng.randrange(depth), typed and rng.random() < 0.6)
        count = rng.choice([1, 2, 4, 8, 8, 16, "a", "x", "(b & 15)"])
        forms = [f"({one} {op} {other})" for op in ("+", "+", "-", "*", "*", "//", "%", "&", "|", "^")]
        forms += [f"({one} << {count})", f"(1 << {count})", f"({one} >> {count})", f"(-{one})", f"abs({one})"]
        forms += [f"{rng.choice(['min', 'max'])}({one}, {other})", f"({one} if {self.test(0)} else {other})"]
        forms += [f"({self.test(depth - 1)})" if rng.random() < 0.3 else f"({one} // {rng.choice([2, 3, 10, 1000])})"]
        if typed:
            forms += [f"{rng.choice(['i16', 'i32', 'i32', 'u16', 'u32', 'u8'])}({one})" for _ in range(4)]
            forms.append(rng.choice(["sum(world.xs)", "max(world.xs)", f"sum(p * {other} for p in POINTS if p > a)"]))
        return rng.choice(forms)

    def test(self, depth):
        rng = self.rng
        one, other = (self.number(depth, rng.random() < 0.6) for _ in range(2))
        forms = [f"{one} {rng.choice(['<', '<=', '>', '>=', '==', '!='])} {other}" for _ in range(6)]
        forms += [f"0 <= {one} < {other}", f"{one} in (1, 7, 300)", f"any(v > {one} for v in world.xs)"]
        return rng.choice(forms)

    def with_numbers(self):
        rng, choice = self.rng, self.rng.random()
        if choice < 0.25 or not self.plain:
            line = f"{(name := self.name('n'))} = {self.number(rng.choice([0, 0, 1, 2]), False)}"
            self.plain.append(name)
            self.changing[name] = None
            return [line]
        if choice < 0.35:
            kind, name = rng.choice(["i16", "i32", "i32", "u16", "u32"]), self.name("t")
            value = self.number(2, True)
            self.typed.append(name)
            self.changing[name] = kind
            return [f"{name}: {kind} = {value if kind == 'i32' else f'{kind}({value})'}"]
        if choice < 0.42:
            name, source = self.name("total"), rng.choice(["a", "x", "w"])
            self.inferred[name] = PARAMETERS[source]
            self.typed.append(name)
            return [f"{name} = 0", f"for _ in range({rng.randint(1, 4)}):", f"    {name} += {source}"]
        if choice < 0.5:
            line = f"{(name := self.name('v'))} = {rng.choice(list(PARAMETERS))} + {self.number(1, True)}"
            self.typed.append(name)
            return [line]
        if choice < 0.55:
            return [f"world.xs[{rng.choice('abx')} & 3] = u8({self.number(1, True)})"]
        if choice < 0.75 and self.changing:
            name, kind = rng.choice(list(self.changing.items()))
            value = self.number(rng.randrange(2), bool(kind))
            value = f"{kind}({value})" if kind not in (None, "i32") else value
            return [f"{name} {rng.choice(['+=', '+=', '-=', '*=', '=', '//=', '^='])} {value}"]
        value = self.number(2, rng.random() < 0.5)
        return [f"result ^= {rng.choice([value, f'i32({value})'])}"]

    def with_records(self):
        rng, place = self.rng, self.place()
        small, name = f"{rng.choice('abs')} + i16({rng.randint(1, 9)})", self.name("ball")
        forms = [
            f"{place} = Ball({small})",
            f"{place} = Ball(x={self.ball()}.speed, speed={self.ball()}.x)",
            f"{place} = {self.ball()}.turned()",
            f"{place} = copy({self.ball()})",
            f"copy({place}, {self.ball()})",
            f"{self.ball()}.x = {small}",
            f"{self.ball()}.speed += {small}",
            f"{self.ball()}.move(steps=2)",
            f"result += {self.ball()}.x * 3 + {self.ball()}.move() - {self.ball()}.x",
            f"serve(world, {rng.choice('ab')})",
            f"result += serve_and_read(world, {self.ball()}, a)",
            f"result += serve(world, b) + {self.ball()}.x",
            f"{place}, world.ball = world.ball, {place}",
            f"result += {self.ball()} is {self.ball()}",
            "world = World()",
            f"{place} = {rng.choice([*self.balls, 'Ball()', 'Ball(1, 1)'])}",
            f"world.mode = Mode.BUSY if {self.test(0)} else Mode.IDLE",
            f'result += letters(f"{{{self.ball()}.x:{rng.choice(["", "4", "03d", "<3", "x"])}}} {{world.mode.name}}")',
        ]
        if self.balls and rng.random() < 0.1:
            return [f"{rng.choice(self.balls)} = {self.ball()}"]
        if rng.random() < 0.3:
            line = f"{name} = {rng.choice([self.ball(), self.ball(), self.ball(), f'Ball({small})'])}"
            self.balls.append(name)
            return [line]
        return [rng.choice(forms)]

    def inner(self, head, nesting, plain=(), typed=(), balls=()):
        outer = self.plain, self.typed, self.balls, self.changing
        self.plain, self.typed, self.balls = [*self.plain, *plain], [*self.typed, *typed], [*self.balls, *balls]
        self.changing = dict(self.changing)
        body = self.block(self.rng.randint(1, 3), nesting - 1)
        self.plain, self.typed, self.balls, self.changing = outer
        return [head, *(f"    {line}" for line in body)]

    def compound(self, nesting):
        rng, i, v = self.rng, self.name("k"), self.name("v")
        match rng.randrange(8):
            case 0 | 1:
                return [*self.inner(f"if {self.test(1)}:", nesting), *self.inner("else:", nesting)]
            case 2 | 3:
                return self.inner(
                    f"for {i} in range({rng.choice(['3', '5', '1, 300, 50', '400, 0, -90'])}):", nesting, [i]
                )
            case 4:
                source = rng.choice(["world.xs", "reversed(world.xs)", "(a, b, a)", "range(a % 5)"])
                return self.inner(f"for {i}, {v} in enumerate({source}):", nesting, [i], [v])
            case 5:
                return [
                    *self.inner(f"for {i}, {v} in STEPS:", nesting, [i, v]),
                    f"    if {self.test(0)}:",
                    "        break",
                    *self.inner("else:", nesting),
                ]
            case 6 if self.records:
                return self.inner(f"for {v} in world.balls:", nesting, balls=[v])
        cases = [*self.inner("case 0 | 1:", nesting), *self.inner(f"case 2 if {self.test(0)}:", nesting)]
        return [f"match {self.number(1, False)} % 4:", *(f"    {line}" for line in cases)]

    def block(self, count, nesting):
        lines = []
        for _ in range(count):
            if nesting and self.rng.random() < 0.25:
                lines += self.compound(nesting)
            else:
                lines += self.with_records() if self.records and self.rng.random() < 0.85 else self.with_numbers()
        return lines

    def function(self):
        body = ["result: i32 = 0", "world = World()", *self.block(self.rng.randint(4, 8), 2)]
        numbers = self.rng.sample(self.plain + self.typed[len(PARAMETERS) :] + ["a"], 1)
        parts = [f"{ball}.{field}" for ball in [*self.balls, "world.ball"] for field in ("x", "speed")] * self.records
        body += [
            f"result ^= {self.rng.choice(['{}', 'i32({})', '{} // 3', 'i16({} // 300)']).format(name)}"
            for name in numbers
        ]
        body += [f"result = result % 9973 * 5 + {part}" for part in parts]
        body += ["return result + sum(ball.x - ball.speed for ball in world.balls)"]
        parameters = ", ".join(f"{name}: {kind}" for name, kind in PARAMETERS.items())
        return f"@onchip\ndef program({parameters}) -> i32:\n" + "".join(f"    {line}\n" for line in body)
