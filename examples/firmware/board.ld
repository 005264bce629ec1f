/* As small a part of the board as a cheap chip has. */
MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 32K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 8K
}
ENTRY(reset)

SECTIONS {
  .vectors : { LONG(ORIGIN(RAM) + LENGTH(RAM)) KEEP(*(.vectors)) } > FLASH
  /* These could go to another memory. The rule must come before .rodata's. */
  .weights : { *(.rodata.weights.*) } > FLASH
  .text : { *(.text* .rodata*) } > FLASH
  /* Nothing here needs an initial value. */
  .bss (NOLOAD) : { *(.bss*) } > RAM
  /DISCARD/ : { *(.ARM.exidx*) }
}
