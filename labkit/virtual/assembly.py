"""An instruction of any core, as text."""

from typing import NamedTuple


class Instruction(NamedTuple):
    address: int
    size: int
    mnemonic: str
    operands: str  # with `{target}` in the place of the address that it goes to
    target: int | None = None
    calls: bool = False
