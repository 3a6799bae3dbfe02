/* The regions are larger than the chip's: labkit checks the sizes and names what is large. */
MEMORY {
    flash (rx) : ORIGIN = 0x08000000, LENGTH = 4M
    ram (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}

INCLUDE sections.ld

/* The upper 64 KB of RAM costs a cycle more for each access, so the stack stays below it while there is room. */
__stack_top = __bss_end <= 0x20008000 ? 0x20010000 : 0x20020000;
