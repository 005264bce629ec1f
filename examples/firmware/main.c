/* Reads a digit with no OS, no heap and no floats. The image goes straight into
 * the workspace, and the scores come out of it. */

#include "board.h"
#include "digits.h"

enum { Side = 8 };

/* clang-format off */
static const char drawing[Side][Side + 1] = {
    " .o##o  ",
    " .#..#o ",
    "    .#. ",
    "   ##o  ",
    "    o#. ",
    "     o# ",
    " .#..#o ",
    "  o##o  ",
};
/* clang-format on */

static _Alignas(
    digits_WORKSPACE_ALIGNMENT) int8_t workspace[digits_WORKSPACE_SIZE];

/* The compiler works out the stored value of each shade. */
#define STORED(ink)                                                            \
  ((int8_t)((int)((ink) / digits_INPUT0_SCALE + 0.5F) +                        \
            digits_INPUT0_ZERO_POINT))

static int8_t getPixel(char shade) {
  switch (shade) {
  case '#':
    return STORED(1.0F);
  case 'o':
    return STORED(0.67F);
  case '.':
    return STORED(0.33F);
  default:
    return STORED(0.0F);
  }
}

void run(void) {
  int8_t *image = workspace + digits_INPUT0_OFFSET;
  int8_t *scores = workspace + digits_OUTPUT0_OFFSET;
  for (int y = 0; y < Side; ++y) {
    for (int x = 0; x < Side; ++x)
      image[y * Side + x] = getPixel(drawing[y][x]);
    print(drawing[y]);
    print("\n");
  }

  int status = digits_invoke(image, scores, workspace);
  if (status != digits_OK) {
    print(digits_error_text(status));
    return;
  }
  char best[] = "0\n";
  for (int digit = 1; digit < digits_OUTPUT0_COUNT; ++digit)
    if (scores[digit] > scores[best[0] - '0'])
      best[0] = (char)('0' + digit);
  print("prediction: ");
  print(best);
}
