/* A family's link.ld gives the regions `flash` and `ram` and __stack_top, and includes this. */
ENTRY(reset_handler)

SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) . = ALIGN(4); } > flash
    .data : ALIGN(4) { __data_start = .; *(.data*) . = ALIGN(4); __data_end = .; } > ram AT > flash
    .bss (NOLOAD) : ALIGN(4) { __bss_start = .; *(.bss*) *(COMMON) . = ALIGN(4); __bss_end = .; } > ram
    __data_load_start = LOADADDR(.data);
    /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) }
}
