/* The regions are larger than the chip's: labkit checks the sizes and names what is large. */
MEMORY {
    flash (rx) : ORIGIN = 0x2000, LENGTH = 4M /* above the bootloader */
    ram (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}

/* The last word of RAM tells the bootloader whether to stay after a reset, so the stack keeps off it. */
__stack_top = 0x20008000 - 8;

INCLUDE sections.ld
