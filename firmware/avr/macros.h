/* Assembler macros for the arithmetic helpers. Each helper has a section, so unused ones are not linked. */
.macro helper name
    .section .text.\name, "ax", @progbits
    .global \name
    .type \name, @function
\name:
.endm

.macro alias name
    .global \name
\name:
.endm

.macro end name
    .size \name, . - \name
.endm

.macro negate16 high, low
    com \high
    neg \low
    sbci \high, 0xFF
.endm

.macro negate32 b3, b2, b1, b0
    com \b3
    com \b2
    com \b1
    neg \b0
    sbci \b1, 0xFF
    sbci \b2, 0xFF
    sbci \b3, 0xFF
.endm

; Adds a * b to a number of three bytes.
.macro accumulate a, b, high, middle, low, zero
    mul \a, \b
    add \low, r0
    adc \middle, r1
    adc \high, \zero
.endm

; Drops the signs of two floats. Each exponent then fills its top byte, and r24 and r20 are one place too far left.
.macro expose_exponents
    lsl r20
    rol r21
    lsl r24
    rol r25
.endm

.macro double_significand
    lsl r26
    rol r22
    rol r23
    rol r24
.endm

; Kinds of float other than finite and nonzero. The kind of a product is the OR of its factors.
#define ZERO 1
#define INFINITE 2
#define NOT_A_NUMBER 3
