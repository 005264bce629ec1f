/* All that the program needs of Arm's MPS2 board. */

#ifndef BOARD_H
#define BOARD_H

void print(const char *text);

/* The program. The board restarts when it returns. */
void run(void);

void reset(void);

#endif
