/* For clang's linker. The regions are larger than any chip's: labkit checks the sizes and names what is large. */
MEMORY {
    flash (rx) : ORIGIN = 0, LENGTH = 4M
    ram (rw) : ORIGIN = 0x800100, LENGTH = 4M
}

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.progmem*) . = ALIGN(2); *(.text*) } > flash
    .data : { __data_start = .; *(.data*) *(.rodata*) __data_end = .; } > ram AT > flash
    .bss (NOLOAD) : { *(.bss*) *(COMMON) __bss_end = .; } > ram
    __data_load_start = LOADADDR(.data);
    /* clang asks for these two by name; startup.S does their work. */
    __do_copy_data = 0;
    __do_clear_bss = 0;
}
