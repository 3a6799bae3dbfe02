"""How machine code in the notebook reaches NumPy's memory, and the context that every function takes."""

from llvmlite import ir as ll
from llvmlite.ir import IRBuilder, Value

from labkit.compiler.host.arithmetic import BIT, BYTE, LONG, POINTER

# The context's 64-bit words, by place. The arrays of the live values follow, and then the kernel's columns.
FAULT = 0  # the number of the first fault's site, or 0
OPERANDS = 1  # two of them, for its message
PASSES = 3  # of all guarded loops
WORK = 4  # since Python last had a turn
LOG_USED, LOG = 5, 6  # of `print`
START, STOP = 7, 8  # the rows to run
LIVE = 9
# As the first operand of a fault in labkit's own code: the user's statement that led there is yet to be put here.
UNPLACED = -(1 << 63)

_DATA = object.__basicsize__  # where a NumPy array holds the address of its items: C's `PyArray_DATA`


def at(builder: IRBuilder, address: Value, offset: Value) -> Value:
    offset = LONG(offset) if isinstance(offset, int) else offset
    return builder.gep(address, [offset], inbounds=True, source_etype=BYTE)


def array_in(builder: IRBuilder, context: Value, word: int) -> Value:
    """The address of the items of the array whose `id` is in this word. Asking NumPy would take a microsecond."""
    address = context
    for offset in (8 * word, _DATA):
        address = builder.load(at(builder, address, offset), typ=POINTER)
        address.set_metadata("invariant.load", builder.module.add_metadata([]))
    return address


def load(builder: IRBuilder, address: Value, kind: ll.Type) -> Value:
    """A value from memory. To NumPy any byte but 0 is True, and Pillow writes 255."""
    return _from_stored(builder, builder.load(address, typ=_stored(kind)), kind)


def _stored(kind: ll.Type) -> ll.Type:
    if isinstance(kind, ll.LiteralStructType):
        return ll.LiteralStructType([_stored(item) for item in kind.elements])
    return BYTE if kind == BIT else kind


def _from_stored(builder: IRBuilder, value: Value, kind: ll.Type) -> Value:
    if value.type == kind:
        return value
    if kind == BIT:
        return builder.icmp_unsigned("!=", value, BYTE(0))
    whole = kind(None)
    for place, item in enumerate(kind.elements):
        whole = builder.insert_value(whole, _from_stored(builder, builder.extract_value(value, place), item), place)
    return whole
