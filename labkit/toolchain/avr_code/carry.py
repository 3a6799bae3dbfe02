"""Mending a fault of clang's AVR code generator.

The AVR cannot add a constant, so clang subtracts its negative. When only the low half of a 32-bit addend is
constant, as in `a + (b | 0xFFFF)`, it then adds the high halves with the borrow where the carry belongs.
"""

import re

_KEEPS_CARRY = r"(?:\t(?:movw?|ld[dis]?|st[ds]?|ori?|andi?|clr|in|push|pop)\t.*\n|[ \t]*[.;].*\n)*"
_BORROW_INTO_ADDITION = re.compile(rf"\tsubi\t.*\n(?:[ \t]*[.;].*\n)*\tsbci\t.*\n(?={_KEEPS_CARRY}\tadc\t)")


def mend_carries(assembly: str) -> str:
    """Turn each such borrow into a carry.

    The two subtractions move out of line, behind a jump of their own size, so that no branch's reach changes.
    """

    def detour(found: re.Match[str]) -> str:
        label = f".Lcarry{found.start()}"
        *_, last = lines = found[0].splitlines(keepends=True)
        line_number = "".join(re.findall(r"\t\.loc\t\d+ \d+", assembly[: found.start()])[-1:])
        return (
            f"\tjmp\t{label}\n{''.join(lines[1:-1])}{label}_back:\n"
            f'\t.pushsection\t.text{label},"ax",@progbits\n{label}:\n{line_number}\n{lines[0]}{last}'
            f"\tbrcs\t1f\n\tsec\n\tjmp\t{label}_back\n1:\tclc\n\tjmp\t{label}_back\n\t.popsection\n"
        )

    return _BORROW_INTO_ADDITION.sub(detour, assembly)
