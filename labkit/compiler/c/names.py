"""Python's names as C identifiers that clash with nothing."""

import re
import unicodedata

_KEYWORDS = """
alignas alignof asm auto bitand bitor bool case catch char class compl concept const const_cast constexpr
decltype default delete do double dynamic_cast enum explicit export extern false float friend goto inline int
long mutable namespace new noexcept not_eq nullptr operator or_eq and_eq private protected public register
reinterpret_cast requires restrict short signed sizeof static static_assert static_cast struct switch template
this thread_local throw true typedef typeid typename typeof union unsigned using virtual void volatile xor
xor_eq linux unix main NULL offsetof
"""
# Names that the Arduino core and avr-libc define as macros or types.
_MACROS = """
HIGH LOW INPUT OUTPUT INPUT_PULLUP PI HALF_PI TWO_PI DEG_TO_RAD RAD_TO_DEG EULER SERIAL DISPLAY LSBFIRST
MSBFIRST CHANGE FALLING RISING DEFAULT INTERNAL EXTERNAL DEC HEX OCT BIN NAN INFINITY EOF F F_CPU AVR SP SREG
SS MOSI MISO SCK SDA SCL ADC ISR SIGNAL PROGMEM PSTR LED_BUILTIN RAMEND RAMSTART FLASHEND RAND_MAX SIZE_MAX
XL XH YL YH ZL ZH SE min max abs constrain round radians degrees sq bit word byte boolean cli sei interrupts
lowByte highByte stdin stdout stderr errno getc putc getchar putchar
"""
# Names of their functions and objects, which a local variable may hide but a second definition may not.
_GLOBALS = """
setup loop init delay millis micros map random tone yield Serial String Print Stream Wire SPI FILE sin cos tan
asin acos atan atan2 sinh cosh tanh exp log log2 log10 pow sqrt cbrt hypot square floor ceil trunc fabs fmod
fmin fmax fma fdim modf frexp ldexp copysign signbit isnan isinf isfinite lround div ldiv labs rand srand free
malloc exit abort index remove rename time clock puts gets printf memcpy memset memmove strlen y0 y1 j0 j1
"""
_RESERVED = set((_KEYWORDS + _MACROS).split())
_RESERVED_AT_TOP = _RESERVED | set(_GLOBALS.split())
_RESERVED_SHAPES = re.compile(
    r"(?i:lk_.*)|.*_t|U?INT\w*_(MIN|MAX|C)|M_[A-Z0-9_]+|A\d|B[01]+|(PORT|DDR|PIN|DD|P)[A-D]\d?|"
    r"(TCCR|TCNT|OCR|TIMSK|TIFR|TW|UCSR|UDR|UBRR|ICR|PCINT|PCMSK|WGM|COM|CS|INT|MUX|SM|ADC)\d\w*|TW[A-Z]{2,3}"
)


class Names:
    """One scope's identifiers."""

    def __init__(self, outer: "Names | None" = None) -> None:
        self.taken: set[str] = set()
        self.outer = outer

    def fresh(self, wanted: str) -> str:
        name = re.sub(r"_{2,}", "_", "".join(map(_ascii, unicodedata.normalize("NFKD", wanted)))).lstrip("_")
        name = name if name[:1].isalpha() else f"n{name}"
        if name in (_RESERVED if self.outer else _RESERVED_AT_TOP) or _RESERVED_SHAPES.fullmatch(name):
            name = f"my_{name}"
        candidate, number = name, 1
        while candidate in self.taken or (self.outer and candidate in self.outer.taken):
            number += 1
            candidate = f"{name.rstrip('_')}_{number}"
        self.taken.add(candidate)
        return candidate


def _ascii(character: str) -> str:
    if character.isascii():
        return character if character.isalnum() else "_"
    if unicodedata.combining(character):
        return ""
    return re.sub(r"\W", "_", unicodedata.name(character, "x").split()[-1].lower())


def comment(text: str) -> str:
    """`text` as a C comment that it cannot end, nest or continue."""
    safe = re.sub(r"\*(?=/)|/(?=\*)|\?(?=\?)|\\(?=\s*$)", r"\g<0> ", text, flags=re.MULTILINE)
    safe = re.sub(r"\\ *$", r"\\.", safe, flags=re.MULTILINE)
    return "/* " + "\n   ".join(safe.splitlines()) + " */"
