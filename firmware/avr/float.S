; IEEE 754 single precision: round to nearest even, with subnormals, infinities and NaN.
; avr-gcc builds use it too, in place of avr-libc, so that every build gives the same bits.
;
; The operands are A in r25:r22 and B in r21:r18. Taken apart, A has its biased exponent in r25 and its
; significand in r24:r22. T holds the sign of the result, and r26 the bits below its significand, the
; lowest of which is set if anything nonzero was shifted out.
#include "macros.h"

.macro swap_operands spare
    movw \spare, r18
    movw r18, r22
    movw r22, \spare
    movw \spare, r20
    movw r20, r24
    movw r24, \spare
.endm

.macro halve_significand ; the carry comes in at the top
    ror r24
    ror r23
    ror r22
    ror r26
    brcc 9f
    ori r26, 1
9:
.endm

; For a product or a quotient: takes both operands apart, unless either has the exponent 0 or 255.
.macro unpack_ordinary otherwise
    mov r0, r25
    eor r0, r21
    bst r0, 7
    expose_exponents
    breq \otherwise
    cpi r25, 0xFF
    breq \otherwise
    tst r21
    breq \otherwise
    cpi r21, 0xFF
    breq \otherwise
    ror r20 ; cpi has left the carry set, which becomes the leading one
    sec
    ror r24
.endm

; The result of the kind in r26.
helper __float_special
    cpi r26, INFINITE
    breq __float_infinity
    brsh __float_nan
alias __float_zero
    clr r24
    clr r25
    rjmp 1f
alias __float_nan
    clt
    ldi r24, 0xC0
    rjmp 2f
alias __float_infinity
    ldi r24, 0x80
2:  ldi r25, 0x7F
1:  clr r22
    clr r23
    bld r25, 7
    ret
end __float_special

; Finishes a result whose exponent is in range, or 0 for a subnormal.
helper __float_round
    lsl r24
    lsr r25
    ror r24
    bld r25, 7
    lsl r26
    brcc 2f
    brne 1f
    sbrs r22, 0
    ret
1:  subi r22, 0xFF ; a carry runs on into the exponent, as far as infinity
    sbci r23, 0xFF
    sbci r24, 0xFF
    sbci r25, 0xFF
2:  ret
end __float_round

; Finishes a result with a leading one and a signed exponent in r21:r25.
helper __float_pack
    cp r1, r25
    cpc r1, r21
    brge 1f
    cpi r25, 0xFF
    cpc r21, r1
    brsh 3f
    rjmp __float_round
1:  subi r25, 1
    cpi r25, -25
    brlo 4f
2:  clc
    halve_significand
    inc r25
    brne 2b
    rjmp __float_round
3:  rjmp __float_infinity
4:  rjmp __float_zero
end __float_pack

; After expose_exponents, any A: its kind in r26, its exponent in r30:r25, and a leading one.
helper __float_unpack
    clr r26
    clr r30
    cp r1, r25
    ror r24
    tst r25
    breq 1f
    cpi r25, 0xFF
    brne 4f
    ldi r26, INFINITE
    cpi r24, 0x80
    cpc r23, r1
    cpc r22, r1
    breq 4f
    ldi r26, NOT_A_NUMBER
    ret
1:  cp r22, r1
    cpc r23, r1
    cpc r24, r1
    brne 3f
    ldi r26, ZERO
    ret
2:  subi r25, 1
    sbci r30, 0
3:  lsl r22
    rol r23
    rol r24
    brpl 2b
4:  ret
end __float_unpack

; The same for both. B has its kind in r27 and its exponent in r31:r21.
helper __float_unpack_both
    swap_operands r26
    rcall __float_unpack
    mov r27, r26
    mov r31, r30
    swap_operands r0
    clr r1
    rjmp __float_unpack
end __float_unpack_both

helper __subsf3
    subi r21, 0x80
alias __addsf3
    mov r0, r25
    eor r0, r21 ; bit 7: the sizes are to be subtracted
    mov r27, r21
    bst r25, 7
    expose_exponents
    cp r22, r18
    cpc r23, r19
    cpc r24, r20
    cpc r25, r21
    brsh 1f
    swap_operands r30 ; so that A is the larger
    bst r27, 7
1:  cpi r25, 0xFF
    breq .Ladd_not_finite
    tst r21
    brne .Ladd_normal
    lsr r20
    inc r21
    tst r25
    brne .Ladd_align
    lsr r24 ; two subnormals add as integers do
    sbrc r0, 7
    rjmp 2f
    add r22, r18
    adc r23, r19
    adc r24, r20
    rjmp 3f
2:  sub r22, r18
    sbc r23, r19
    sbc r24, r20
    breq 4f
3:  bld r25, 7
4:  ret

.Ladd_not_finite:
    or r22, r23
    or r22, r24
    brne 1f
    cpi r21, 0xFF
    sbrc r0, 7
    breq 1f
    rjmp __float_infinity
1:  rjmp __float_nan

.Ladd_normal:
    ror r20
.Ladd_align:
    sec
    ror r24
    clr r26
    neg r21
    add r21, r25
    cpi r21, 26
    brsh .Ladd_round ; B is too small to matter
    mov r27, r21
    andi r27, 7
    breq 2f
1:  lsr r20
    ror r19
    ror r18
    ror r26
    dec r27
    brne 1b
2:  subi r21, 8
    brcs 3f
    cpse r26, r1
    ori r18, 1
    mov r26, r18
    mov r18, r19
    mov r19, r20
    clr r20
    rjmp 2b
3:  sbrc r0, 7
    rjmp .Ladd_difference
    add r22, r18
    adc r23, r19
    adc r24, r20
    brcc .Ladd_round
    halve_significand
    inc r25
    cpi r25, 0xFF
    brne .Ladd_round
    rjmp __float_infinity
.Ladd_difference:
    neg r26
    sbc r22, r18
    sbc r23, r19
    sbc r24, r20
    brmi .Ladd_round
    brne 1f
    clr r25
    ret
1:  dec r25
    breq .Ladd_round
    double_significand
    brpl 1b
.Ladd_round:
    rjmp __float_round
end __subsf3

helper __mulsf3
    unpack_ordinary .Lmul_unusual
    add r25, r21
    ldi r21, 0
    adc r21, r1
    rjmp .Lmul_significands
.Lmul_unusual:
    rcall __float_unpack_both
    or r26, r27
    breq 1f
    rjmp __float_special
1:  add r25, r21
    adc r30, r31
    mov r21, r30
.Lmul_significands: ; into r18:r31:r27:r26, with r30 for what lies below
    mul r22, r18
    movw r30, r0
    mul r22, r20
    movw r26, r0
    mul r22, r19
    clr r22
    add r31, r0
    adc r26, r1
    adc r27, r22
    accumulate r23, r18, r27, r26, r31, r22
    or r30, r31
    ldi r31, 0
    adc r31, r22
    accumulate r24, r18, r31, r27, r26, r22
    accumulate r23, r19, r31, r27, r26, r22
    clr r18
    accumulate r23, r20, r18, r31, r27, r22
    accumulate r24, r19, r18, r31, r27, r22
    mul r24, r20
    add r31, r0
    adc r18, r1
    clr r1
    mov r22, r27
    mov r23, r31
    mov r24, r18
    cpse r30, r1
    ori r26, 1
    ldi r30, 126
    sbrc r24, 7
    rjmp 1f
    double_significand
    inc r30
1:  sub r25, r30
    sbc r21, r1
    rjmp __float_pack
end __mulsf3

helper __divsf3
    unpack_ordinary .Ldiv_unusual
    sub r25, r21
    sbc r21, r21
    rjmp .Ldiv_significands
.Ldiv_unusual:
    rcall __float_unpack_both
    sbrc r27, 0 ; dividing by zero is multiplying by infinity, and the reverse
    ori r26, INFINITE
    sbrc r27, 1
    ori r26, ZERO
    tst r26
    breq 1f
    rjmp __float_special
1:  sub r25, r21
    sbc r30, r31
    mov r21, r30
.Ldiv_significands:
    ldi r30, 127
    cp r22, r18
    cpc r23, r19
    cpc r24, r20
    brsh 1f
    lsl r22
    rol r23
    rol r24
    dec r30
1:  add r25, r30
    adc r21, r1
    sub r22, r18 ; that was the leading one, and 24 bits follow
    sbc r23, r19
    sbc r24, r20
    rcall .Ldiv_byte
    mov r31, r26
    rcall .Ldiv_byte
    mov r30, r26
    rcall .Ldiv_byte
    or r22, r23
    or r24, r22
    mov r22, r26
    clr r26
    cpse r24, r1
    ldi r26, 2
    mov r23, r30
    mov r24, r31
    sec
    halve_significand
    rjmp __float_pack
.Ldiv_byte:
    ldi r26, 1 ; falls out after eight bits, which are gathered inverted
1:  lsl r22
    rol r23
    rol r24
    brcs 2f
    cp r22, r18
    cpc r23, r19
    cpc r24, r20
    brlo 3f
2:  sub r22, r18
    sbc r23, r19
    sbc r24, r20
    clc
3:  rol r26
    brcc 1b
    com r26
    ret
end __divsf3
