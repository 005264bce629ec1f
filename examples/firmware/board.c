#include "board.h"

#include <stdint.h>

/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
#define REGISTER(address) (*(volatile uint32_t *)(address))
#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVIDER REGISTER(0x40004010)
#define RESET_CONTROL REGISTER(0xe000ed0c)
#define COPROCESSOR_ACCESS REGISTER(0xe000ed88)

enum { Transmits = 1, IsFull = 1, UsesFpu = 0xf << 20, Restarts = 0x05fa0004 };

void print(const char *text) {
  for (; *text; ++text) {
    while (UART_STATE & IsFull)
      ;
    UART_DATA = (uint8_t)*text;
  }
}

void reset(void) {
  COPROCESSOR_ACCESS = UsesFpu;
  __asm__ volatile("dsb; isb");
  UART_DIVIDER = 217; /* 115,200 baud */
  UART_CONTROL = Transmits;
  run();
  RESET_CONTROL = Restarts;
  for (;;)
    ;
}

__attribute__((used,
               section(".vectors"))) static void (*const entry)(void) = reset;
