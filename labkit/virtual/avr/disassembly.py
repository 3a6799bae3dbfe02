"""AVR machine code as text, in the AVR Instruction Set Manual's spelling."""

from collections.abc import Iterator

import numpy as np

from labkit.virtual.assembly import Instruction
from labkit.virtual.avr import decode

# The operands of the decoder's operations. `{target}` is left for whoever knows the names of addresses.
_OPERANDS = {
    "NOP IJMP ICALL RET RETI SPM SLEEP WDR": "",
    "MOV MOVW ADD ADC SUB SBC CP CPC AND OR EOR CPSE MUL MULS MULSU FMUL FMULS FMULSU": "r{d}, r{r}",
    "LDI SUBI SBCI CPI ANDI ORI ADIW SBIW": "r{d}, {k}",
    "COM NEG INC DEC ASR LSR ROR SWAP PUSH POP": "r{d}",
    "BST BLD SBRC SBRS": "r{d}, {bit}",
    "SBIC SBIS CBI SBI": "{port:#04x}, {bit}",
    "RJMP JMP RCALL CALL BRBS BRBC": "{{target}}",
    "BSET BCLR": "",
    "IN": "r{d}, {port:#04x}",
    "OUT": "{port:#04x}, r{d}",
    "LDS": "r{d}, {k:#06x}",
    "STS": "{k:#06x}, r{d}",
    "LDD": "r{d}, {pointer}{displacement}",
    "STD": "{pointer}{displacement}, r{d}",
    "LD_UP": "r{d}, {pointer}+",
    "ST_UP": "{pointer}+, r{d}",
    "LD_DOWN": "r{d}, -{pointer}",
    "ST_DOWN": "-{pointer}, r{d}",
    "LPM": "r{d}, Z",
    "LPM_UP": "r{d}, Z+",
}
_FORMS = {getattr(decode, name): (name, form) for names, form in _OPERANDS.items() for name in names.split()}
_BY_FLAG = {  # the usual names of those that take a bit of SREG
    "BRBS": "brlo breq brmi brvs brlt brhs brts brie".split(),
    "BRBC": "brsh brne brpl brvc brge brhc brtc brid".split(),
    "BSET": [f"se{flag}" for flag in "cznvshti"],
    "BCLR": [f"cl{flag}" for flag in "cznvshti"],
}
_WITH_ITSELF = {"ADD": "lsl", "ADC": "rol", "EOR": "clr", "AND": "tst"}
_POINTERS = {decode.X: "X", decode.Y: "Y", decode.Z: "Z"}
_FIRST_PORT = 0x20  # in the data space


def disassemble(code: bytes, address: int) -> Iterator[Instruction]:
    rows = decode.decode(np.frombuffer(code, np.uint8))
    word = 0
    while word < len(rows):
        op, d, r, k = (int(rows[word][field]) for field in ("op", "d", "r", "k"))
        here = address + 2 * word
        name, form = _FORMS.get(op, (".word", f"0x{code[2 * word + 1]:02x}{code[2 * word]:02x}"))
        bit = r.bit_length() - 1
        mnemonic = _BY_FLAG[name][bit] if name in _BY_FLAG else name.lower().partition("_")[0]
        if name in _WITH_ITSELF and d == r:
            mnemonic, form = _WITH_ITSELF[name], "r{d}"
        elif name in ("LDD", "STD") and not k:
            mnemonic = mnemonic[:2]
        operands = form.format(
            d=d, r=r, k=k, bit=bit, port=k - _FIRST_PORT, pointer=_POINTERS.get(r), displacement=f"+{k}" if k else ""
        )
        target = None
        if name in ("JMP", "CALL"):
            target = 2 * k
        elif "{target}" in operands:  # the decoder counted from the start of `code`
            target = (address + 2 * k) % (2 << 16)
        size = 4 if name in ("LDS", "STS", "JMP", "CALL") else 2
        yield Instruction(here, size, mnemonic, operands, target, calls="CALL" in name)
        word += size // 2
