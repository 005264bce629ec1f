@ The vector table of a Cortex-M: the first stack pointer, and newlib's start.
  .section .vectors, "a"
  .word 0x20400000
  .word _start
