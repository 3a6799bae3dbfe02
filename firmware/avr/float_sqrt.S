; The square root of a float, a bit at a time. float.S describes the registers.
#include "macros.h"

; The bits of a root that fall in one byte. The root is r21.r20:r18 and the remainder r25.r24:r22.
; r26 is half of the bit on trial, and the bytes below it are still zero.
.macro root_bits count, root, above
1:  or \root, r26
    .if \count == 1
    cp r24, r20
    .elseif \count == 2
    cp r23, r19
    cpc r24, r20
    .else
    cp r22, r18
    cpc r23, r19
    cpc r24, r20
    .endif
    cpc r25, r21
    brlo 2f
    .if \count == 3
    sbc r22, r18
    .endif
    .if \count >= 2
    sbc r23, r19
    .endif
    sbc r24, r20
    sbc r25, r21
    add \root, r26
    .if \count >= 2
    adc \above, r1
    .endif
    rjmp 3f
2:  eor \root, r26
3:  lsl r22
    rol r23
    rol r24
    rol r25
    lsr r26
    brne 1b
    ror r26
.endm

helper sqrtf
    bst r25, 7
    lsl r24
    rol r25
    rcall __float_unpack
    cpi r26, ZERO
    breq 2f
    brtc 1f
    ldi r26, NOT_A_NUMBER
1:  tst r26
    breq 3f
2:  rjmp __float_special
3:  subi r25, -127
    sbci r30, -1
    lsr r30
    ror r25
    mov r0, r25
    ldi r25, 0
    brcc 4f
    lsl r22 ; an odd power of two goes into the significand
    rol r23
    rol r24
    rol r25
4:  lsl r22
    rol r23
    rol r24
    rol r25
    dec r25
    clr r18
    clr r19
    clr r20
    ldi r21, 1
    ldi r26, 0x40
    root_bits 1, r20, r21
    root_bits 2, r19, r20
    root_bits 3, r18, r19
    cp r18, r22 ; a root is never half way between two floats
    cpc r19, r23
    cpc r20, r24
    cpc r21, r25
    sbc r26, r26
    movw r22, r18
    mov r24, r20
    mov r25, r0
    lsr r24
    ror r23
    ror r22
    rjmp __float_round
end sqrtf
