"""Putting a function into the shape that suits the AVR, which has no conditional move but cheap branches."""

from collections import Counter

from labkit.toolchain.avr_code.ssa import EFFECTS, POINTER_BITS, Block, Function, Value, common_dominator, constant

LARGEST_DISPLACEMENT = 63  # that a load or a store adds to a pointer for nothing
_TRUE, _FALSE = constant(1, 1), constant(0, 1)


def shape(function: Function) -> None:
    function.survey()
    for block in function.blocks:
        _fold(block)
    for value in function.values():
        value.args = [_resolved(arg) for arg in value.args]
    function.prune()
    _choose_operations(function)
    _branch(function)
    function.survey()
    function.prune()
    _sink(function)


def _resolved(value: Value) -> Value:
    while value.op == "copy":
        value = value.args[0]
    return value


def _fold(block: Block) -> None:
    """Gather the constants in addresses, and share what their arithmetic repeats."""
    made: dict[tuple[object, ...], Value] = {}
    kept: list[Value] = []

    def keep(value: Value) -> Value:
        key = (value.op, *(arg if arg.known is None else arg.known for arg in value.args))
        if value.op not in ("add", "mul", "udiv", "sdiv") or made.setdefault(key, value) is value:
            kept.append(value)
            return value
        return made[key]

    def add(a: Value, b: Value, like: Value) -> Value:
        base, step = a.offset
        if b.known is not None and a.op == "constant":
            return constant(a.number + b.known, a.bits, a.name)
        if b.known is not None and step:
            return add(base, constant(step + b.known, a.bits), like)
        return a if b.known == 0 else keep(Value("add", a.bits, [a, b], place=like.place))

    for value in block.values:
        value.args = [_resolved(arg) for arg in value.args]
        match value.op, value.args:
            case "mul", [a, b] if b.known == 1:
                result = a
            case "add", [a, b]:
                result = add(a, b, value)
            case "index", [a, b] if 0 < a.offset[1] < LARGEST_DISPLACEMENT or a.offset[0].op == "frame":
                result = add(add(b, a.offset[0], value), constant(a.offset[1], POINTER_BITS), value)
            case "index", [a, b]:
                result = add(b, a, value)
            case "sub", [a, Value(op="mul", args=[Value(op="udiv" | "sdiv", args=[x, d]) as quotient, e])] if (
                x is a and (d is e or d.known == e.known is not None) and quotient in kept
            ):  # LLVM's form of a remainder beside a quotient
                result = keep(Value(quotient.op.replace("div", "rem"), a.bits, [a, d], place=value.place))
            case "zext" | "sext", [a] if a.bits == 1 and a.op in ("icmp", "fcmp", "and", "or", "xor", "select"):
                value.args = [a, constant(1 if value.op == "zext" else -1, value.bits), constant(0, value.bits)]
                value.op = "select"
                result = keep(value)
            case _:
                result = keep(value)
        if result is not value:
            value.op, value.args = "copy", [result]
    block.values = kept


def _choose_operations(function: Function) -> None:
    """`x + (y if c else 0)` becomes `x + y if c else x`."""
    uses = function.use_counts()
    for block in function.blocks:
        for value in [value for value in block.values if value.op in ("add", "sub", "or", "xor")]:
            for x, choice in [value.args, value.args[::-1]][: 1 if value.op == "sub" else 2]:
                if choice.op == "select" and uses[choice] == 1 and choice in block.values and value.bits > 1:
                    test, *arms = choice.args
                    if [arm.known for arm in arms].count(0) == 1:
                        other = next(arm for arm in arms if arm.known != 0)
                        changed = Value(value.op, value.bits, [x, other], place=value.place)
                        block.values.insert(block.values.index(value), changed)
                        block.values.remove(choice)
                        value.op, value.args = "select", [test, *(changed if arm is other else x for arm in arms)]
                        break


def _is_condition(value: Value) -> bool:
    return value.op in ("icmp", "fcmp") or (value.bits == 1 and value.op in ("and", "or", "xor", "select"))


def _tested(value: Value) -> list[Value]:
    """The operands that `value` only branches on."""
    if value.op in ("icmp", "fcmp") or (value.op == "branch" and value.name):
        return []
    return value.args if _is_condition(value) else value.args[:1] if value.op in ("select", "branch") else []


def _branch(function: Function) -> None:
    """Make branches of all conditions and choices. A condition is kept in a byte only if it must be."""
    uses = function.use_counts()
    for block in list(function.blocks):
        tested = Counter(arg for value in block.values for arg in _tested(value))
        direct = {
            value
            for value in block.values
            if _is_condition(value) and uses[value] == tested[value] and (uses[value] == 1 or value.op == "icmp")
        }
        waiting, after, current = block.values, block.after, block
        block.values = []
        choices: list[Value] = []  # on one condition; they share a branch
        for value in waiting:
            if value in direct:
                continue
            if _is_condition(value):
                direct.add(test := Value(value.op, 1, value.args, value.name, place=value.place))
                value.op, value.args = "select", [test, _TRUE, _FALSE]
            is_another = value.op == "select" and choices and value.args[0] is not choices[0].args[0]
            if choices and (is_another or value.op in EFFECTS or not set(choices).isdisjoint(value.args)):
                current, choices = _choose(current, choices, direct), []
            if value.op == "select":
                choices.append(value)
                tested[value.args[0]] -= 1
                if tested[value.args[0]] <= 0:
                    current, choices = _choose(current, choices, direct), []
            elif value.op == "branch" and not value.name:
                _test(current, value.args[0], (after[0], after[1]), direct, value)
            else:
                current.values.append(value)
                current.after = after


def _choose(block: Block, choices: list[Value], direct: set[Value]) -> Block:
    """End `block` with a branch, and give the block where its sides meet, whose parameters the choices become."""
    joined, first = Block(params=choices), choices[0]
    yes, no = (
        Block([Value("jump", 0, [choice.args[side] for choice in choices], place=first.place)], after=[joined])
        for side in (1, 2)
    )
    _test(block, first.args[0], (yes, no), direct, first)
    for choice in choices:
        choice.op, choice.args = "parameter", []
    return joined


def _test(block: Block, test: Value, targets: tuple[Block, Block], direct: set[Value], user: Value) -> None:
    yes, no = targets

    def testing(value: Value, targets: tuple[Block, Block]) -> Block:
        if value.known is not None:
            return targets[not value.known]
        _test(start := Block(), value, targets, direct, user)
        return start

    place = test.place or user.place
    if test not in direct or test.op in ("icmp", "fcmp"):
        relation, args = (test.name, list(test.args)) if test in direct else ("ne", [test, _FALSE])
        if test in direct and test.op == "fcmp":
            relation, args = _float_test(block, test)
        block.values.append(Value("branch", 0, args, relation, place=place))
        block.after = [yes, no]
        return
    first, second, *_ = test.args
    if test.op == "xor":
        onward = testing(second, (no, yes)), testing(second, targets)
    elif test.op == "select":
        onward = testing(second, targets), testing(test.args[2], targets)
    else:
        onward = (testing(second, targets), no) if test.op == "and" else (yes, testing(second, targets))
    _test(block, first, onward, direct, user)


# Each comparison of floats as a helper and a test of its result. For NaN, each helper says "false".
_FLOAT_TESTS = {
    "oeq": ("__eqsf2", "eq"), "une": ("__eqsf2", "ne"), "olt": ("__ltsf2", "slt"), "uge": ("__ltsf2", "sge"),
    "ole": ("__lesf2", "sle"), "ugt": ("__lesf2", "sgt"), "ogt": ("__gtsf2", "sgt"), "ule": ("__gtsf2", "sle"),
    "oge": ("__gesf2", "sge"), "ult": ("__gesf2", "slt"), "uno": ("__unordsf2", "ne"), "ord": ("__unordsf2", "eq"),
}  # fmt: skip


def _float_test(block: Block, test: Value) -> tuple[str, list[Value]]:
    def made(op: str, args: list[Value], name: str = "") -> Value:
        block.values.append(value := Value(op, 8, list(args), name, place=test.place))
        return value

    if test.name in ("one", "ueq"):  # one is below the other, whichever it is
        below = made("or", [made("helper", args, "__ltsf2") for args in (test.args, test.args[::-1])])
        return "slt" if test.name == "one" else "sge", [below, constant(0, 8)]
    helper, relation = _FLOAT_TESTS[test.name]
    return relation, [made("helper", test.args, helper), constant(0, 8)]


def _sink(function: Function) -> None:
    """Move each value down into the branch that needs it."""
    users: dict[Value, list[Block]] = {}
    for block in reversed(function.blocks):
        kept = []
        for value in reversed(block.values):
            home = block
            if value.op not in EFFECTS and value.op != "load":
                home = common_dominator(users[value])
                while home is not block and not _is_rarer(home, block, steps=value.op == "add"):
                    assert home.dominator
                    home = home.dominator
            if home is block:
                kept.append(value)
            else:
                home.values.insert(0, value)
            for arg in value.args:
                users.setdefault(arg, []).append(home)
        block.values = kept[::-1]


def _is_rarer(block: Block, than: Block, steps: bool) -> bool:
    """Whether `block` is one side of a branch in the same loop, and not merely the way back for what `steps`."""
    goes_back = steps and any(following.rank <= block.rank for following in block.after) and len(block.values) == 1
    return block.loop is than.loop and len(block.before) == 1 and len(block.before[0].after) == 2 and not goes_back
