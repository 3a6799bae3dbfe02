; Comparisons of floats, and conversions to and from integers. float.S describes the registers.
#include "macros.h"

; Sets the carry if either operand is NaN, once their exponents fill the top bytes.
.macro either_is_nan
    ldi r30, 0xFF
    cp r1, r22
    cpc r1, r23
    cpc r1, r24
    cpc r30, r25
    brlo 9f
    cp r1, r18
    cpc r1, r19
    cpc r1, r20
    cpc r30, r21
9:
.endm

; r24 is below, at or above zero as A is to B. For NaN it is whatever makes the comparison false.
helper __gesf2
alias __gtsf2
    ldi r26, -1
    rjmp 1f
alias __lesf2
alias __ltsf2
alias __eqsf2
alias __nesf2
    ldi r26, 1
1:  mov r27, r25
    eor r27, r21
    bst r25, 7
    expose_exponents
    cpi r25, 0xFF
    breq 7f
    cpi r21, 0xFF
    breq 7f
2:  sbrc r27, 7
    rjmp 5f
    cp r22, r18
    cpc r23, r19
    cpc r24, r20
    cpc r25, r21
    breq 6f
    brsh 3f
    brts 4f
8:  ldi r24, -1
    ret
3:  brts 8b ; the sign of A decides
4:  ldi r24, 1
    ret
5:  .irp byte, r18, r19, r20, r21, r22, r23, r25 ; the two zeros are equal
    or r24, \byte
    .endr
    brne 3b
6:  clr r24
    ret
7:  either_is_nan
    brcc 2b
    mov r24, r26
    ret
end __gesf2

helper __unordsf2
    expose_exponents
    either_is_nan
    sbc r24, r24
    ret
end __unordsf2

; Towards zero. The caller has made sure that the result fits.
helper __fixsfsi
alias __fixunssfsi
    bst r25, 7
    lsl r24
    rol r25
    ldi r26, 127 + 31
    sub r26, r25
    mov r25, r24
    sec
    ror r25
    mov r24, r23
    mov r23, r22
    clr r22
    cpi r26, 32
    brlo 2f
    ldi r26, 32
1:  mov r22, r23
    mov r23, r24
    mov r24, r25
    clr r25
    subi r26, 8
2:  cpi r26, 8
    brsh 1b
    rjmp 4f
3:  lsr r25
    ror r24
    ror r23
    ror r22
4:  dec r26
    brpl 3b
    brtc 5f
    negate32 r25, r24, r23, r22
5:  ret
end __fixsfsi

helper __floatsisf
    bst r25, 7
    brtc 1f
    negate32 r25, r24, r23, r22
    rjmp 1f
alias __floatunsisf
    clt
1:  clr r26
    tst r25
    breq 2f
    mov r26, r22
    mov r22, r23
    mov r23, r24
    mov r24, r25
    ldi r25, 127 + 31
    rjmp 4f
2:  ldi r25, 127 + 23
3:  tst r24
    brne 4f
    mov r24, r23
    mov r23, r22
    clr r22
    subi r25, 8
    brmi 3b
    clr r25 ; all three bytes were zero
    ret
4:  tst r24
    brmi 6f
5:  dec r25
    double_significand
    brpl 5b
6:  rjmp __float_round
end __floatsisf
