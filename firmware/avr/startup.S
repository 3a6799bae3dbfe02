; From reset to main, for clang. avr-gcc brings its own.
#include "board_config.h"

#define SPL 0x3D
#define SPH 0x3E
#define SREG 0x3F
#define RAMEND 0x8FF

.macro vector number
    .weak __vector_\number
    .set __vector_\number, unexpected_interrupt
    jmp __vector_\number
.endm

.section .vectors, "ax", @progbits
.global __vectors
__vectors:
    jmp reset
.irp number, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25
    vector \number
.endr
#ifdef CHIP_ATMEGA324A
.irp number, 26,27,28,29,30
    vector \number
.endr
#endif

unexpected_interrupt:
reset:
    clr r1
    out SREG, r1
    ldi r28, lo8(RAMEND)
    ldi r29, hi8(RAMEND)
    out SPH, r29
    out SPL, r28

    ldi r26, lo8(__data_start)
    ldi r27, hi8(__data_start)
    ldi r30, lo8(__data_load_start)
    ldi r31, hi8(__data_load_start)
    ldi r24, hi8(__data_end)
    rjmp 2f
1:  lpm r0, Z+
    st X+, r0
2:  cpi r26, lo8(__data_end)
    cpc r27, r24
    brne 1b

    ldi r24, hi8(__bss_end)     ; .bss follows .data
    rjmp 4f
3:  st X+, r1
4:  cpi r26, lo8(__bss_end)
    cpc r27, r24
    brne 3b
    jmp main
