/* Assembler macros for the arithmetic helpers. Each has a section, so unused ones are not linked. */
    .syntax unified
    .thumb

    .macro function name
    .section .text.\name, "ax"
    .balign 8 /* a line of the flash cache */
    .global \name
    .type \name, %function
\name:
    .endm

    .macro end name
    .size \name, . - \name
    .endm
