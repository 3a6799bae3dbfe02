"""Random chip functions, and an evaluation of them in Python's big integers that shares no code with labkit."""

import math
import operator
import random
import runpy

import numpy as np

RANGES = {"i8": (-128, 127), "u8": (0, 255), "i16": (-32768, 32767), "u16": (0, 65535),
          "i32": (-(2**31), 2**31 - 1), "u32": (0, 2**32 - 1)}  # fmt: skip
FLOAT_EDGES = [0.0, -0.0, 1.0, -1.5, 0.1, 255.5, -129.0, 32767.9, 2.0**31, -(2.0**31), 2.0**32, 1e-40, 3e38, 8388607.5,
               math.inf, -math.inf, math.nan]  # fmt: skip
HEADER = """\
from labkit import Array, f32, floor, i8, i16, i32, mul_high, mul_wide, onchip, sqrt, trunc_div, trunc_mod, u8, u16, u32
"""


def bits(kind):
    return int(kind[1:])


def edge_value(rng, kind):
    if kind == "f32":
        return rng.choice([*FLOAT_EDGES, *(float(np.float32(rng.uniform(-300, 300))) for _ in range(20))])
    low, high = RANGES[kind]
    small = [value for value in (-7, -2, -1, 0, 1, 2, 3, 8, 15, 16, 31, 32, 100) if value >= low]
    return rng.choice([low, low + 1, high, high - 1, rng.choice(small), rng.choice(small), rng.randint(low, high),
                       rng.randint(low, high)])  # fmt: skip


class Writer:
    def __init__(self, seed, floats):
        self.rng = random.Random(seed)
        self.kinds = [*RANGES, *["f32"] * floats]
        self.names = {kind: [f"a_{kind}"] for kind in self.kinds}

    def literal(self, kind):
        value = edge_value(self.rng, kind)
        if kind == "f32":
            return f"({value if math.isfinite(value) else 0.7!r})"
        return hex(value) if value > 0 and self.rng.random() < 0.3 else f"({value})"

    def test(self, depth):
        kind, rng = self.rng.choice(self.kinds), self.rng
        simple = (
            f"{self.value(kind, depth)} {rng.choice(['<', '<=', '==', '!=', '>', '>='])} {self.either(kind, depth)}"
        )
        if depth and rng.random() < 0.3:
            return f"({simple} {rng.choice(['and', 'or', 'and not'])} {self.test(depth - 1)})"
        return simple

    def either(self, kind, depth):
        return self.literal(kind) if self.rng.random() < 0.35 else self.value(kind, depth)

    def value(self, kind, depth):
        rng = self.rng
        if depth == 0 and rng.random() < 0.15:
            return f"{rng.choice(['kept', 'TABLE'])}_{kind}[{rng.choice(self.names[rng.choice([*RANGES])])} & 3]"
        if depth == 0:
            return rng.choice(self.names[kind])
        a, b = rng.sample([self.value(kind, depth - 1), self.either(kind, depth - 1)], 2)
        one, other = self.value(kind, depth - 1), self.value(rng.choice(self.kinds), depth - 1)
        forms = [f"({a} {op} {b})" for op in "+-*"] * 2 + [f"{name}({a}, {b})" for name in ("min", "max")]
        forms += [f"(-{one})", f"abs({one})", f"{kind}({other})", f"{kind}({other})", f"{kind}({self.test(0)})"]
        forms.append(f"{kind}({one} if {self.test(depth - 1)} else {self.value(kind, 0)})")
        if kind == "f32":
            return rng.choice([*forms, f"({a} / {b})", f"sqrt({one})", f"floor({one})"])
        count = rng.choice([rng.randrange(bits(kind)), rng.randint(0, 7), self.value(rng.choice([*RANGES]), 0),
                            f"({self.value('u8', 0)} & 7)"])  # fmt: skip
        forms += [f"({a} {op} {b})" for op in ("//", "%", "&", "|", "^")]
        forms += [f"({one} << {count})", f"({one} >> {count})", f"(~{one})", f"({one} {rng.choice(['//', '%'])} 8)"]
        forms += [f"{name}({a}, {b})" for name in ("trunc_div", "trunc_mod")]
        partner = rng.choice([kind[0], "u"])
        forms.append(f"mul_high({one}, {self.value(f'{partner}{bits(kind)}', 0)})")
        if bits(kind) > 8:
            halves = rng.sample([self.value(f"{sign}{bits(kind) // 2}", depth - 1) for sign in (kind[0], partner)], 2)
            forms.append(f"mul_wide({', '.join(halves)})")
        return rng.choice(forms)

    def block(self, count, nesting):
        rng, lines = self.rng, []
        for _ in range(count):
            kind, choice = rng.choice(self.kinds), rng.random()
            if choice < 0.15 and nesting:
                lines += [f"if {self.test(1)}:", *self.inner(nesting), "else:", *self.inner(nesting)]
            elif choice < 0.3 and nesting and kind != "f32":
                low, high = RANGES[kind]
                step = rng.choice([1, -1]) * (high // rng.randint(1, 4))
                lines.append(f"for k{nesting} in range({self.value(kind, 0)}, {self.either(kind, 0)}, {step}):")
                self.names[kind].append(f"k{nesting}")
                lines += [
                    *self.inner(nesting),
                    f"    if {self.test(0)}:",
                    f"        {rng.choice(['break', 'continue'])}",
                ]
                self.names[kind].pop()
            elif choice < 0.45:
                lines.append(f"kept_{kind}[{self.value('u8', 1)} & 3] = {self.value(kind, 2)}")
            else:
                lines.append(f"r_{kind} {rng.choice(['+=', '-='])} {self.value(kind, rng.randint(1, 3))}")
                if kind == "f32":  # so that one NaN does not hide all that follows
                    lines += ["r_u32 += u32(r_f32 * 16.0)", "r_f32 = r_f32 if abs(r_f32) < 1e6 else a_f32"]
        return lines

    def inner(self, nesting):
        return [f"    {line}" for line in self.block(2, nesting - 1)]

    def function(self, statements):
        start = [f"r_{kind} = a_{kind}" for kind in self.kinds]
        start += [f"kept_{kind} = Array[{kind}, 4]()" for kind in self.kinds]
        for kind in self.kinds:
            self.names[kind].append(f"r_{kind}")
        body = [*start, *self.block(statements, 2), f"return {', '.join(f'r_{kind}' for kind in self.kinds)}"]
        parameters = ", ".join(f"a_{kind}: {kind}" for kind in self.kinds)
        return f"def program({parameters}) -> tuple[{', '.join(self.kinds)}]:\n" + "".join(f"    {x}\n" for x in body)


class Number:
    """A value that knows its type."""

    def __init__(self, kind, value):
        value = getattr(value, "value", value)
        if kind == "f32":
            value = np.float32(value)
        else:
            low, high = RANGES[kind]
            if isinstance(value, np.float32):
                value = 0 if math.isnan(value) else math.trunc(min(max(float(value), low), high))
            value = (value - low) % (high - low + 1) + low
        self.kind, self.value = kind, value

    def __index__(self):
        return self.value

    def __lshift__(self, count):
        count = getattr(count, "value", count)
        return Number(self.kind, self.value << count if 0 <= count < 64 else 0)

    def __rshift__(self, count):
        count = getattr(count, "value", count)
        return Number(self.kind, self.value >> (count if count >= 0 else 64))


def lifted(function, wraps=True):
    def apply(*operands):
        kind = next(operand.kind for operand in operands if isinstance(operand, Number))
        result = function(*(Number(kind, operand).value for operand in operands))
        return Number(kind, result) if wraps else bool(result)

    return apply


def toward_zero(a, b):
    return 0 if b == 0 else -(-a // b) if (a < 0) != (b < 0) else a // b


_SPECIAL = {"floordiv": lambda a, b: a // b if b else 0, "mod": lambda a, b: a % b if b else a}
for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "and", "or", "xor", "neg", "abs", "invert"):
    _method = lifted(_SPECIAL.get(_name) or getattr(operator, f"__{_name}__"))
    setattr(Number, f"__{_name}__", _method)
    setattr(Number, f"__r{_name}__", lambda a, b, method=_method: method(b, a))
for _name in ("lt", "le", "eq", "ne", "gt", "ge"):
    setattr(Number, f"__{_name}__", lifted(getattr(operator, _name), wraps=False))


def product(a, b, widen):
    sign = "i" if "i" in a.kind + b.kind else "u"
    return Number(f"{sign}{bits(a.kind) << widen}", a.value * b.value >> (0 if widen else bits(a.kind)))


class Array:
    def __class_getitem__(cls, key):
        return lambda: [key[0](0)] * key[1]


REFERENCE = {
    "Array": Array,
    **{kind: lambda value, kind=kind: Number(kind, value) for kind in (*RANGES, "f32")},
    "min": lifted(lambda a, b: a if a < b else b),
    "max": lifted(lambda a, b: a if a > b else b),
    "sqrt": lifted(np.sqrt),
    "floor": lifted(np.floor),
    "trunc_div": lifted(toward_zero),
    "trunc_mod": lifted(lambda a, b: a - b * toward_zero(a, b)),
    "mul_wide": lambda a, b: product(a, b, 1),
    "mul_high": lambda a, b: product(a, b, 0),
    "range": lambda a, b, step: (Number(a.kind, k) for k in range(a.value, getattr(b, "value", b), step)),
}


def load(text, folder, name="program"):
    """Everything that a cell with this text defines."""
    path = folder / f"{name}.py"
    path.write_text(HEADER + text, encoding="utf-8")
    return runpy.run_path(str(path))


def random_case(seed, floats, folder, statements=16, rows=60):
    """A chip function, a column of arguments for each parameter, and the column expected for each result."""
    writer = Writer(seed, floats)
    text = writer.function(statements)
    tables = {kind: [edge_value(writer.rng, kind) for _ in range(4)] for kind in writer.kinds}
    reference = REFERENCE | {f"TABLE_{kind}": [Number(kind, v) for v in values] for kind, values in tables.items()}
    exec(text, reference)
    constants = "".join(f"TABLE_{kind} = {kind}(np.array({values}))\n" for kind, values in tables.items())
    inputs = [[edge_value(writer.rng, kind) for kind in writer.kinds] for _ in range(rows)]
    with np.errstate(all="ignore"):
        outputs = [[r.value for r in reference["program"](*map(Number, writer.kinds, row))] for row in inputs]
    function = load(
        f"import numpy as np\nfrom math import inf, nan\n{constants}@onchip\n{text}", folder, f"program_{seed}"
    )["program"]
    return function, [np.array(column) for column in zip(*inputs, strict=True)], list(zip(*outputs, strict=True))


def assert_same(results, expected):
    """Bit for bit, except that any NaN stands for any other."""
    for result, column in zip(results, expected, strict=True):
        np.testing.assert_array_equal(result, wanted := np.array(column, result.dtype))
        assert (np.signbit(result) == np.signbit(wanted))[wanted == wanted].all()
