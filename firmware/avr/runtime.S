; The multiply, divide and memory helpers that compiled code calls. avr-gcc brings its own.
; Arguments and results are where the AVR calling convention puts them. The 8- and 16-bit divisions
; have a convention of their own, and may change only the registers that each one lists.
#include "macros.h"

; r25:r22 = r25:r22 * r21:r18, from the ten byte products that reach the low 32 bits.
helper __mulsi3
    mul r22, r18
    movw r26, r0
    mul r23, r19
    movw r30, r0
    mul r22, r20
    add r30, r0
    adc r31, r1
    mul r24, r18
    add r30, r0
    adc r31, r1
    mul r22, r21
    add r31, r0
    mul r23, r20
    add r31, r0
    mul r24, r19
    add r31, r0
    mul r25, r18
    add r31, r0
    clr r25
    mul r22, r19
    add r27, r0
    adc r30, r1
    adc r31, r25
    mul r23, r18
    add r27, r0
    adc r30, r1
    adc r31, r25
    movw r22, r26
    movw r24, r30
    clr r1
    ret
end __mulsi3

; r25:r22 = the upper half of r25:r22 * r21:r18. The columns are summed in r26, r27 and r30 by turns.
helper __umulsi3_high
    clr r30
    clr r31
    mul r22, r18
    mov r26, r1
    clr r27
    accumulate r22, r19, r30, r27, r26, r31
    accumulate r23, r18, r30, r27, r26, r31
    clr r26
    accumulate r22, r20, r26, r30, r27, r31
    accumulate r23, r19, r26, r30, r27, r31
    accumulate r24, r18, r26, r30, r27, r31
    clr r27
    accumulate r22, r21, r27, r26, r30, r31
    accumulate r23, r20, r27, r26, r30, r31
    accumulate r24, r19, r27, r26, r30, r31
    accumulate r25, r18, r27, r26, r30, r31
    clr r30
    accumulate r23, r21, r30, r27, r26, r31
    accumulate r24, r20, r30, r27, r26, r31
    accumulate r25, r19, r30, r27, r26, r31
    accumulate r24, r21, r31, r30, r27, r31
    clr r22
    accumulate r25, r20, r31, r30, r27, r22
    mul r25, r21
    add r30, r0
    adc r31, r1
    movw r22, r26
    movw r24, r30
    clr r1
    ret
end __umulsi3_high

.macro push_each a, b, c, d
    .irp byte, \a, \b, \c, \d
    push \byte
    .endr
.endm

.macro add_popped
    clc
    .irp byte, r22, r23, r24, r25
    pop r0
    adc \byte, r0
    .endr
.endm

; r25:r18 = r25:r18 * r17:r10. The upper halves are usually zero.
helper __muldi3
    mov r0, r14
    .irp byte, r15, r16, r17, r22, r23, r24, r25
    or r0, \byte
    .endr
    breq .Llower_halves
    push_each r18, r19, r20, r21
    movw r18, r10
    movw r20, r12
    rcall __mulsi3
    .irp byte, r21, r20, r19, r18
    pop \byte
    .endr
    push_each r25, r24, r23, r22
    movw r22, r14
    movw r24, r16
    rcall __mulsi3
    add_popped
    push_each r25, r24, r23, r22
    rcall .Llower_halves
    add_popped
    ret
.Llower_halves: ; column by column, into r25:r22:r31:r30:r27:r26
    clr r30
    clr r31
    movw r22, r30
    movw r24, r30
    mul r18, r10
    movw r26, r0
    accumulate r18, r11, r31, r30, r27, r25
    accumulate r19, r10, r31, r30, r27, r25
    accumulate r18, r12, r22, r31, r30, r25
    accumulate r19, r11, r22, r31, r30, r25
    accumulate r20, r10, r22, r31, r30, r25
    accumulate r18, r13, r23, r22, r31, r25
    accumulate r19, r12, r23, r22, r31, r25
    accumulate r20, r11, r23, r22, r31, r25
    accumulate r21, r10, r23, r22, r31, r25
    accumulate r19, r13, r24, r23, r22, r25
    accumulate r20, r12, r24, r23, r22, r25
    accumulate r21, r11, r24, r23, r22, r25
    clr r18
    accumulate r20, r13, r25, r24, r23, r18
    accumulate r21, r12, r25, r24, r23, r18
    mul r21, r13
    add r24, r0
    adc r25, r1
    movw r18, r26
    movw r20, r30
    clr r1
    ret
end __muldi3

; r24 / r22: quotient in r24, remainder in r25. Changes r23.
helper __udivmodqi4
    clr r25
    ldi r23, 8
1:  lsl r24
    rol r25
    brcs 2f
    cp r25, r22
    brlo 3f
2:  sub r25, r22
    inc r24
3:  dec r23
    brne 1b
    ret
end __udivmodqi4

; The same, signed. Also changes r22 and r0. T holds the remainder's sign, and r0 the quotient's.
helper __divmodqi4
    bst r24, 7
    mov r0, r24
    eor r0, r22
    sbrc r24, 7
    neg r24
    sbrc r22, 7
    neg r22
    rcall __udivmodqi4
    brtc 1f
    neg r25
1:  sbrc r0, 7
    neg r24
    ret
end __divmodqi4

; r25:r24 / r23:r22: quotient in r23:r22, remainder in r25:r24. Changes r21, r26 and r27.
; In each step a bit of the quotient takes the place of one of the dividend's in r24.
helper __udivmodhi4
    clr r27
    mov r26, r25
    cp r25, r22
    cpc r27, r23
    brsh 3f
    clr r25 ; the quotient has one byte
    cpse r23, r1
    rjmp 6f
    rjmp 4f
3:  clr r26 ; two passes, the high byte first
    mov r21, r24
    mov r24, r25
    inc r23
4:  .rept 8
    lsl r24
    rol r26
    brcs 1f
    cp r26, r22
    brlo 2f
1:  sub r26, r22
    inc r24
2:
    .endr
    sbrs r23, 0
    rjmp 5f
    mov r25, r24
    mov r24, r21
    clr r23
    rjmp 4b
6:  .rept 8 ; a divisor of two bytes
    lsl r24
    rol r26
    rol r27
    cp r26, r22
    cpc r27, r23
    brlo 2f
    sub r26, r22
    sbc r27, r23
    inc r24
2:
    .endr
5:  movw r22, r24
    movw r24, r26
    ret
end __udivmodhi4

helper __divmodhi4
    bst r25, 7
    mov r0, r25
    eor r0, r23
    brtc 1f
    negate16 r25, r24
1:  tst r23
    brpl 2f
    negate16 r23, r22
2:  rcall __udivmodhi4
    brtc 3f
    negate16 r25, r24
3:  sbrs r0, 7
    ret
    negate16 r23, r22
    ret
end __divmodhi4

; r25:r22 / r21:r18: quotient in r21:r18, remainder in r25:r22. Bytes of the quotient that are zero
; take one step in place of eight, and a divisor of 16 bits takes shorter steps.
helper __udivmodsi4
    clr r26
    clr r27
    movw r30, r26
    .rept 4
    rcall .Lquotient_byte
    .endr
    movw r18, r22
    movw r20, r24
    movw r22, r26
    movw r24, r30
    ret
.Lquotient_byte: ; the remainder so far is in r31:r30:r27:r26
    mov r0, r25
    mov r25, r24
    mov r24, r23
    mov r23, r22
    cp r0, r18
    cpc r26, r19
    cpc r27, r20
    cpc r30, r21
    brsh 1f
    mov r31, r30
    mov r30, r27
    mov r27, r26
    mov r26, r0
    clr r22
    ret
1:  mov r22, r0
    cp r20, r1
    cpc r21, r1
    breq 2f
    rjmp 5f
2:  .rept 8
    lsl r22
    rol r26
    rol r27
    brcs 3f
    cp r26, r18
    cpc r27, r19
    brlo 4f
3:  sub r26, r18
    sbc r27, r19
    inc r22
4:
    .endr
    ret
5:  inc r1 ; this bit is shifted out after eight steps
6:  lsl r22
    rol r26
    rol r27
    rol r30
    rol r31
    cp r26, r18
    cpc r27, r19
    cpc r30, r20
    cpc r31, r21
    brlo 7f
    sub r26, r18
    sbc r27, r19
    sbc r30, r20
    sbc r31, r21
    inc r22
7:  lsl r1
    brne 6b
    ret
end __udivmodsi4

helper __divmodsi4
    bst r25, 7
    mov r0, r25
    eor r0, r21
    brtc 1f
    negate32 r25, r24, r23, r22
1:  tst r21
    brpl 2f
    negate32 r21, r20, r19, r18
2:  push r0
    rcall __udivmodsi4
    pop r0
    brtc 3f
    negate32 r25, r24, r23, r22
3:  sbrs r0, 7
    ret
    negate32 r21, r20, r19, r18
    ret
end __divmodsi4

; memset(r25:r24, r22, r21:r20), four bytes to a pass once the count is a multiple of four.
helper memset
    movw r26, r24
    sbrc r20, 0
    st X+, r22
    sbrs r20, 1
    rjmp 2f
    rjmp 3f
1:  st X+, r22
    st X+, r22
3:  st X+, r22
    st X+, r22
2:  subi r20, 4
    sbci r21, 0
    brcc 1b
    ret
end memset

; Copying upwards is right for memmove too: chip values are either the same object or apart.
helper memcpy
alias memmove
    movw r26, r24
    movw r30, r22
    rjmp 2f
1:  ld r0, Z+
    st X+, r0
2:  subi r20, 1
    sbci r21, 0
    brcc 1b
    ret
end memcpy
