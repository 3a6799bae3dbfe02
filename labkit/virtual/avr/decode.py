"""AVR opcodes (AVR Instruction Set Manual, AVRe+ core), decoded once into rows for the core."""

import numpy as np

(
    ILLEGAL, NOP, MOV, MOVW, LDI, ADD, ADC, SUB, SBC, SUBI, SBCI, CP, CPC, CPI, AND, ANDI, OR, ORI, EOR,
    COM, NEG, INC, DEC, ASR, LSR, ROR, SWAP, ADIW, SBIW, MUL, MULS, MULSU, FMUL, FMULS, FMULSU, BSET, BCLR, BST,
    BLD, BRBS, BRBC, RJMP, JMP, IJMP, RCALL, CALL, ICALL, RET, RETI, CPSE, SBRC, SBRS, SBIC, SBIS, IN, OUT, CBI,
    SBI, LDS, LDD, LD_UP, LD_DOWN, STS, STD, ST_UP, ST_DOWN, PUSH, POP, LPM, LPM_UP, SPM, SLEEP, WDR,
    WATCHED, STOPS,
) = range(75)  # fmt: skip

# `k` is a constant, an address, a mask or a branch's target; `skip` is the next instruction's length in words.
# A watch replaces `family` with WATCHED or STOPS.
INSTRUCTION = np.dtype([("k", "u2"), *((name, "u1") for name in ("family", "own_family", "op", "d", "r", "skip"))])
# The core runs these alike, under the first one's name. One plain test for each lets LLVM make a single jump table.
_FAMILIES = (
    (ADD, ADC), (SUB, SUBI, CP, CPI), (SBC, SBCI, CPC), (AND, ANDI), (OR, ORI), (INC, DEC), (ASR, LSR, ROR),
    (ADIW, SBIW), (MUL, MULS, MULSU, FMUL, FMULS, FMULSU), (BRBS, BRBC), (RCALL, CALL, ICALL), (RET, RETI),
    (CPSE, SBRC, SBRS), (LDD, STD), (LD_UP, ST_UP), (LD_DOWN, ST_DOWN), (LDS, STS), (IN, OUT), (LPM, LPM_UP),
    (SBIC, SBIS), (SBI, CBI),
)  # fmt: skip
_FAMILY_OF = np.array([next((ops[0] for ops in _FAMILIES if op in ops), op) for op in range(WATCHED)])
X, Y, Z = 26, 28, 30
FLASH_WORDS = 1 << 14


def decode(flash: np.ndarray) -> np.ndarray:
    """A row for each word of `flash`, as if an instruction started there."""
    word = flash.view("<u2").astype(np.int64)
    following, here = np.roll(word, -1), np.arange(len(word))
    d5, r5 = word >> 4 & 31, word & 15 | word >> 5 & 16
    d4, r4, d3, r3 = 16 + (word >> 4 & 15), 16 + (word & 15), 16 + (word >> 4 & 7), 16 + (word & 7)
    byte, bit = word & 15 | word >> 4 & 0xF0, 1 << (word & 7)
    pair, six = 24 + (word >> 3 & 6), word & 15 | word >> 2 & 0x30
    port, low_port = 0x20 + (word & 15 | word >> 5 & 0x30), 0x20 + (word >> 3 & 31)
    displacement, base = word & 7 | word >> 7 & 0x18 | word >> 8 & 0x20, np.where(word & 8, Y, Z)
    near = here + 1 + ((word >> 3 & 127) ^ 64) - 64
    far = here + 1 + ((word & 0xFFF) ^ 0x800) - 0x800

    two = {0x04: CPC, 0x08: SBC, 0x0C: ADD, 0x10: CPSE, 0x14: CP, 0x18: SUB, 0x1C: ADC, 0x20: AND, 0x24: EOR,
           0x28: OR, 0x2C: MOV, 0x9C: MUL}  # fmt: skip
    immediate = {3: CPI, 4: SBCI, 5: SUBI, 6: ORI, 7: ANDI, 14: LDI}
    one = {0: COM, 1: NEG, 2: SWAP, 3: INC, 5: ASR, 6: LSR, 7: ROR, 10: DEC}
    alone = {0: NOP, 0x9409: IJMP, 0x9509: ICALL, 0x9508: RET, 0x9518: RETI, 0x9588: SLEEP, 0x9598: NOP,
             0x95A8: WDR, 0x95C8: LPM, 0x95E8: SPM}  # fmt: skip
    up, down = {1: Z, 9: Y, 13: X}, {2: Z, 10: Y, 14: X}
    fractional = {0: MULSU, 8: FMUL, 0x80: FMULS, 0x88: FMULSU}
    port_bit = {0x98: CBI, 0x99: SBIC, 0x9A: SBI, 0x9B: SBIS}
    stepping = {(0x9000, LD_UP): up, (0x9200, ST_UP): up, (0x9000, LD_DOWN): down, (0x9200, ST_DOWN): down}
    # mask, pattern, op, d, r, k
    forms: list[tuple] = [
        *((0xFC00, code << 8, op, d5, r5, 0) for code, op in two.items()),
        *((0xF000, code << 12, op, d4, 0, byte) for code, op in immediate.items()),
        *((0xFE0F, 0x9400 | code, op, d5, 0, 0) for code, op in one.items()),
        *((0xFFFF, code, op, 0, 0, 0) for code, op in alone.items()),
        *((0xFF88, 0x0300 | code, op, d3, r3, 0) for code, op in fractional.items()),
        *((0xFF00, code << 8, op, 0, bit, low_port) for code, op in port_bit.items()),
        *((0xFE08, code << 8, op, d5, bit, 0) for code, op in {0xF8: BLD, 0xFA: BST, 0xFC: SBRC, 0xFE: SBRS}.items()),
        *((0xFE0F, top | code, op, d5, r, 0) for (top, op), by in stepping.items() for code, r in by.items()),
        (0xFF00, 0x0100, MOVW, word >> 3 & 30, word << 1 & 30, 0), (0xFF00, 0x0200, MULS, d4, r4, 0),
        (0xD200, 0x8000, LDD, d5, base, displacement), (0xD200, 0x8200, STD, d5, base, displacement),
        (0xFE0F, 0x900C, LDD, d5, X, 0), (0xFE0F, 0x920C, STD, d5, X, 0),
        (0xFE0F, 0x9000, LDS, d5, 0, following), (0xFE0F, 0x9200, STS, d5, 0, following),
        (0xFE0F, 0x9004, LPM, d5, 0, 0), (0xFE0F, 0x9005, LPM_UP, d5, 0, 0),
        (0xFE0F, 0x900F, POP, d5, 0, 0), (0xFE0F, 0x920F, PUSH, d5, 0, 0),
        (0xFF8F, 0x9408, BSET, 0, 1 << (word >> 4 & 7), 0), (0xFF8F, 0x9488, BCLR, 0, 1 << (word >> 4 & 7), 0),
        (0xFE0E, 0x940C, JMP, 0, 0, following), (0xFE0E, 0x940E, CALL, 0, 0, following),
        (0xFF00, 0x9600, ADIW, pair, 0, six), (0xFF00, 0x9700, SBIW, pair, 0, six),
        (0xF800, 0xB000, IN, d5, 0, port), (0xF800, 0xB800, OUT, d5, 0, port),
        (0xF000, 0xC000, RJMP, 0, 0, far), (0xF000, 0xD000, RCALL, 0, 0, far),
        (0xFC00, 0xF000, BRBS, 0, bit, near), (0xFC00, 0xF400, BRBC, 0, bit, near),
    ]  # fmt: skip
    rows = np.zeros(len(word), INSTRUCTION)
    for mask, pattern, *fields in forms:
        found = np.flatnonzero(word & mask == pattern)
        for name, values in zip(("op", "d", "r", "k"), fields, strict=True):
            rows[name][found] = values[found] if isinstance(values, np.ndarray) else values
    rows["skip"] = 1 + np.isin(np.roll(rows["op"], -1), (LDS, STS, JMP, CALL))
    rows["family"] = rows["own_family"] = _FAMILY_OF[rows["op"]]
    return rows
