; The multiply, divide and memory helpers that clang calls. avr-gcc brings its own.
; Arguments and results are where the AVR calling convention puts them. The 8- and 16-bit divisions
; have a convention of their own, and may change only the registers that each one lists.

.macro helper name
    .section .text.\name, "ax", @progbits
    .global \name
    .type \name, @function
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
    call __udivmodqi4
    brtc 1f
    neg r25
1:  sbrc r0, 7
    neg r24
    ret
end __divmodqi4

; r25:r24 / r23:r22: quotient in r23:r22, remainder in r25:r24. Changes r21, r26 and r27.
helper __udivmodhi4
    clr r26
    clr r27
    ldi r21, 16
1:  lsl r24
    rol r25
    rol r26
    rol r27
    brcs 2f
    cp r26, r22
    cpc r27, r23
    brlo 3f
2:  sub r26, r22
    sbc r27, r23
    inc r24
3:  dec r21
    brne 1b
    movw r22, r24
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
2:  call __udivmodhi4
    brtc 3f
    negate16 r25, r24
3:  sbrs r0, 7
    ret
    negate16 r23, r22
    ret
end __divmodhi4

; r25:r22 / r21:r18: quotient in r21:r18, remainder in r25:r22. r1 counts the bits, and so ends at zero.
helper __udivmodsi4
    ldi r26, 32
    mov r1, r26
    clr r26
    clr r27
    movw r30, r26
1:  lsl r22
    rol r23
    rol r24
    rol r25
    rol r26
    rol r27
    rol r30
    rol r31
    brcs 2f
    cp r26, r18
    cpc r27, r19
    cpc r30, r20
    cpc r31, r21
    brlo 3f
2:  sub r26, r18
    sbc r27, r19
    sbc r30, r20
    sbc r31, r21
    inc r22
3:  dec r1
    brne 1b
    movw r18, r22
    movw r20, r24
    movw r22, r26
    movw r24, r30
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
2:  call __udivmodsi4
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
.global memmove
memmove:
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
