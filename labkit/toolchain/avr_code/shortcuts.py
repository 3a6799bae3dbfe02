"""Going straight on where a flag that has just been set decides the branch that follows."""

from labkit.toolchain.avr_code.machine import ZERO_REGISTER, Op, Run

_COPIED = {"mov", "ldi", "cp", "cpi", "branch", "bit"}
_LONGEST = 5  # instructions in a block that is copied, and blocks in a row


def take_shortcuts(runs: list[Run]) -> None:
    for run in runs:
        if len(run.after) == 1 and any(op.name == "ldi" for op in run.ops):
            known: dict[int, int] = {}
            for op in run.ops:
                _note(op, known)
            shortcut, decided = _knowing(run.after[0], known, [run])
            if decided:
                run.after = [shortcut]


def _note(op: Op, known: dict[int, int]) -> None:
    for register in op.writes:
        known.pop(register, None)
    if op.name == "ldi" and not op.guard and op.d is not None and isinstance(op.k, int):
        known[op.d] = op.k


def _outcome(ops: list[Op], known: dict[int, int]) -> bool | None:
    """Whether the branch that ends these instructions is taken, if that is known."""
    match ops[-2:]:
        case [*_, Op(name="bit", s=int(register), k=int(bit))] if register in known:
            return bool(known[register] >> bit & 1)
        case [Op(name="cp" | "cpi", d=int(register)) as test, Op(name="branch", k="eq" | "lo" as condition)]:
            if register in known and test.s in (None, ZERO_REGISTER) and isinstance(test.k, int):
                return known[register] == test.k if condition == "eq" else known[register] < test.k
    return None


def _knowing(run: Run, known: dict[int, int], path: list[Run]) -> tuple[Run, bool]:
    """A copy of the moves and branches from `run` on, as far as `known` bears on them, and whether it decides any."""
    known = {register: value for register, value in known.items() if register in run.live}
    simple = all(op.name in _COPIED and not op.guard for op in run.ops) and len(run.ops) <= _LONGEST
    same_loop = (
        run.entrance is path[0].entrance and run not in path and not any(one.entrance is run for one in run.after)
    )
    if not (known and simple and same_loop and len(path) < _LONGEST):
        # The flags are set only now, so that they can share registers with the old ones that were tested meanwhile.
        loads = [path[0].ops[0].beside("ldi", register, k=value) for register, value in known.items()]
        return Run(min(run.depth, path[0].depth), run.entrance, loads, [run]), False
    copy = Run(run.depth, run.entrance, after=run.after, live=run.live)
    for op in run.ops:
        same = op.beside(op.name, op.d, op.s, op.k)
        copy.ops.append(op.beside("ldi", op.d, k=known[op.s]) if op.is_copy and op.s in known else same)
        _note(copy.ops[-1], known)
    if (taken := _outcome(copy.ops, known)) is not None:
        del copy.ops[-1 if copy.ops[-1].name == "bit" else -2 :]
        copy.after = [run.after[not taken]]
    onward = [_knowing(following, known, [*path, run]) for following in copy.after]
    copy.after = [following for following, _ in onward]
    return copy, taken is not None or any(decided for _, decided in onward)
