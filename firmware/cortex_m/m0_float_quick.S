/* Add, multiply, divide and square root for floats of ordinary size, correctly rounded. Infinities, NaN and
   numbers near the ends of the range go to the general routines in m0_float.c.

   A result is built as (sign and exponent << 23) + digits, so a carry out of the digits raises the exponent. */
#include "m0_macros.h"

    .macro leave_to general
    push {r3, lr}
    bl \general
    pop {r3, pc}
    .endm

    /* Replace a float by its 24 digits. */
    .macro digits float, spare
    lsls \float, #9
    adds \float, #1
    movs \spare, #9
    rors \float, \spare
    .endm

    /* Half a place or more follows r0, and exactly half if the flags say zero. Label 8 returns it as it is. */
    .macro return_from_half spare
    bne 7f
    lsrs \spare, r0, #1
    bcc 8f
7:  adds r0, #1
8:  bx lr
    .endm

    /* Return r0, rounded to nearest even by the 32 bits that follow it. */
    .macro return_rounded fraction
    lsls \fraction, #1
    bcc 8f
    return_from_half \fraction
    .endm

    /* Return `base` + r0 / 2, rounded to nearest even. More bits follow r0's if `fraction` is not zero. */
    .macro return_halved base, fraction
    lsrs r0, #1
    add r0, \base
    bcc 8f
    cmp \fraction, #0
    return_from_half \fraction
    .endm

    /* Go to `label` unless both exponents are from 64 to 191, which is when their top two bits differ. */
    .macro unless_ordinary label
    lsls r2, r0, #1
    eors r2, r0
    lsls r3, r1, #1
    eors r3, r1
    ands r2, r3
    lsls r2, #1
    bpl \label
    .endm

    /* Return zero, with the sign of a product, if `zero` is that and `other` is a normal number. */
    .macro return_if_zero zero, other
    lsls r2, \zero, #1
    bne 7f
    lsls r3, \other, #1
    lsrs r3, #24
    subs r3, #1
    cmp r3, #254
    bhs 7f
    eors r0, r1
    lsrs r0, #31
    lsls r0, #31
    bx lr
7:
    .endm

    /* Shift the smaller number's digits right by r3 places, into r1 and the fraction r2. */
    .macro align_smaller
    digits r1, r2
    movs r2, r1
    lsrs r1, r3
    negs r3, r3
    adds r3, #32
    lsls r2, r3
    lsrs r3, r0, #23 /* the larger one's sign and exponent */
    .endm

function __aeabi_fadd
    lsls r2, r0, #1
    lsls r3, r1, #1
    cmp r2, r3
    bhs 1f
    movs r2, r0 /* the larger goes first */
    movs r0, r1
    movs r1, r2
    movs r2, r3
    lsls r3, r1, #1
1:  lsrs r2, #24
    lsrs r3, #24
    cmp r2, #254
    bhs .Ladd_general
    cmp r3, #25 /* below this, a difference could be subnormal */
    bls .Ladd_tiny
    subs r3, r2, r3
    movs r2, r0
    eors r2, r1
    bmi .Ldifference
    align_smaller
    adds r0, r1
    lsrs r1, r0, #23
    cmp r1, r3
    beq .Lround_sum
    adds r3, #1 /* the digits have carried */
    lsls r3, #23
    subs r0, r3
    return_halved r3, r2
.Ldifference:
    align_smaller
    negs r2, r2
    sbcs r0, r1
    lsrs r1, r0, #23
    cmp r1, r3
    beq .Lround_sum
    subs r3, #1 /* the leading digit has gone */
    lsls r1, r3, #23
    subs r0, r1
    beq .Lperhaps_zero
2:  subs r3, #1
    adds r2, r2
    adcs r0, r0
    lsls r1, r0, #8
    bpl 2b
    lsls r3, #23
    adds r0, r3
.Lround_sum:
    return_rounded r2
.Lperhaps_zero:
    cmp r2, #0
    bne 2b
3:  bx lr
.Ladd_tiny:
    cmp r2, #25 + 26 /* then the smaller is below a quarter of the last place */
    bhi 3b
.Ladd_general:
    leave_to general_add
end __aeabi_fadd

    /* In the same section, so that a short branch reaches. */
    .global __aeabi_fsub
    .type __aeabi_fsub, %function
__aeabi_fsub:
    movs r2, #1
    lsls r2, #31
    eors r1, r2
    b __aeabi_fadd
end __aeabi_fsub

/* (1 + a)(1 + b) = 1 + a + b + ab. One product gives the low 32 bits of ab, and that of the top 16 digits of each
   comes near enough to the whole for the difference to fit 32 bits too. */
function __aeabi_fmul
    unless_ordinary .Lmultiply_general
    lsrs r2, r0, #23
    lsrs r3, r1, #23
    adds r2, r3
    subs r2, #127
    uxtb r3, r2
    cmp r3, #254
    bhs .Lmultiply_general
    lsls r2, #23
    mov ip, r2
    lsls r0, #9
    lsls r1, #9
    lsrs r2, r0, #16
    lsrs r3, r1, #16
    muls r2, r3 /* about ab >> 14 */
    lsrs r0, #9
    lsrs r3, r1, #9
    movs r1, r0
    muls r1, r3
    adds r0, r3
    lsls r3, r2, #14
    subs r3, r1, r3
    lsrs r3, #14
    adds r2, r3 /* exactly that */
    lsrs r2, #9
    adds r0, r2
    lsls r1, #9
    lsrs r2, r0, #23
    bne 1f
    add r0, ip
    return_rounded r1
1:  movs r2, #1 /* the product is two or more */
    lsls r2, #23
    adds r0, r2
    return_halved ip, r1
.Lmultiply_general:
    return_if_zero r0, r1
    return_if_zero r1, r0
    leave_to general_multiply
end __aeabi_fmul

/* Long division, twelve digits at a time, each guessed from a reciprocal that is never too large. A quotient is never
   half way between two floats, so its 25th digit settles the rounding. */
function __aeabi_fdiv
    unless_ordinary .Ldivide_general
    lsrs r2, r0, #23
    lsrs r3, r1, #23
    subs r2, r3
    adds r2, #125
    uxtb r3, r2
    cmp r3, #253
    bhs .Ldivide_general
    push {r4, lr}
    digits r0, r3
    digits r1, r3
    cmp r0, r1
    bhs 1f
    lsls r0, #1
    subs r2, #1
1:  adds r2, #1
    lsls r2, #23
    mov ip, r2
    lsrs r2, r1, #16
    subs r2, #128
    adr r3, .Lreciprocals
    ldrb r3, [r3, r2]
    negs r4, r1 /* one step of Newton's method */
    muls r4, r3
    lsrs r4, #8
    muls r4, r3
    lsrs r4, #15 /* 2^39 / b */
    lsrs r2, r0, #9
    muls r2, r4
    lsrs r2, #18
    movs r3, r2
    muls r3, r1
    lsls r0, #12
    subs r0, r3
    lsrs r3, r0, #10
    muls r3, r4
    lsrs r3, #17
    lsls r2, #12
    adds r2, r3
    muls r3, r1
    lsls r0, #12
    subs r0, r3
2:  adds r2, #1 /* make up what the guesses fell short by, and one more to round */
    subs r0, r1
    bhs 2b
    lsrs r0, r2, #1
    add r0, ip
    pop {r4, pc}
.Ldivide_general:
    return_if_zero r0, r1
    leave_to general_divide
    .balign 4
.Lreciprocals: /* 2^31 / b, by b's top eight digits */
    .set .Ltop, 128
    .rept 128
    .byte (0x20000 / (2 * .Ltop + 1) + 1) / 2
    .set .Ltop, .Ltop + 1
    .endr
end __aeabi_fdiv

/* The same way, with x from 1 to 4 and an estimate of 1 / sqrt(x). */
function sqrtf
    lsrs r2, r0, #23
    subs r2, #1
    cmp r2, #254
    bhs .Lroot_general
    digits r0, r3
    adds r2, #126
    lsrs r2, #1
    bcc 1f
    lsls r0, #1
1:  lsls r2, #23
    mov ip, r2
    lsrs r2, r0, #17
    subs r2, #64
    adr r3, .Lreciprocal_roots
    ldrb r3, [r3, r2]
    lsrs r2, r0, #9 /* one step of Newton's method, with x rounded up */
    adds r2, #1
    muls r2, r3
    muls r2, r3
    movs r1, #3
    lsls r1, #30
    subs r1, r2
    lsrs r1, #8
    muls r1, r3
    lsrs r1, #15 /* 2^16 / sqrt(x) */
    lsrs r2, r0, #9
    muls r2, r1
    lsrs r2, #18
    movs r3, r2
    muls r3, r2
    lsls r0, #1
    subs r3, r0, r3
    muls r3, r1
    lsrs r3, #17
    lsls r2, #12
    adds r2, r3
    movs r3, r2
    muls r3, r2
    lsls r0, #24
    subs r0, r3
    lsls r2, #1
    subs r2, #1
2:  adds r2, #2 /* the next square is more by twice the root and one */
    subs r0, r2
    bhs 2b
    adds r2, #1
    lsrs r0, r2, #2
    add r0, ip
    bx lr
.Lroot_general:
    leave_to general_root
    .balign 4
.Lreciprocal_roots: /* 2^8 / sqrt(x), by 64 x */
    .set .Ltop, 64
    .rept 192
    .set .Ltwice, 512
    .rept 5
    .set .Ltwice, (.Ltwice + 0x2000000 / (2 * .Ltop + 1) / .Ltwice) / 2
    .endr
    .byte (.Ltwice + 1) / 2
    .set .Ltop, .Ltop + 1
    .endr
end sqrtf
