/* Calls a compiled model:
 *
 *   quant-compile digits.tflite -o digits.o
 *   cc classify.c digits.o -I. -o classify
 *   ./classify digit.npy
 */

#include "digits.h"

#include <stdio.h>

enum { Side = 8, Classes = digits_OUTPUT0_COUNT };

static _Alignas(
    digits_WORKSPACE_ALIGNMENT) char workspace[digits_WORKSPACE_SIZE];

/* The pixels are the last bytes of the .npy file, after its header. */
static int readImage(const char *path, float image[Side][Side]) {
  FILE *file = fopen(path, "rb");
  if (!file)
    return 0;
  size_t bytes = sizeof(float) * Side * Side;
  int isRead = fseek(file, -(long)bytes, SEEK_END) == 0 &&
               fread(image, bytes, 1, file) == 1;
  fclose(file);
  return isRead;
}

static void drawImage(float image[Side][Side]) {
  for (int y = 0; y < Side; ++y) {
    for (int x = 0; x < Side; ++x) {
      float ink = image[y][x];
      fputs(ink > 0.5F ? "##" : (ink > 0 ? ".." : "  "), stdout);
    }
    putchar('\n');
  }
}

int main(int argc, char **argv) {
  float image[Side][Side];
  if (argc != 2 || !readImage(argv[1], image)) {
    fputs("usage: classify IMAGE.npy (8x8 float32 pixels from 0 to 1)\n",
          stderr);
    return 1;
  }

  if (!digits_cpu_supported()) {
    fputs("error: this CPU lacks one of " digits_CPU_FEATURES "\n", stderr);
    return 1;
  }

  float probabilities[Classes];
  int status = digits_invoke(&image[0][0], probabilities, workspace);
  if (status != digits_OK) {
    fprintf(stderr, "error: %s\n", digits_error_text(status));
    return 1;
  }

  int best = 0;
  for (int digit = 1; digit < Classes; ++digit)
    if (probabilities[digit] > probabilities[best])
      best = digit;
  drawImage(image);
  printf("prediction: %d (probability %.3f)\n", best, probabilities[best]);
  return 0;
}
