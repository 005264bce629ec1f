/* Embeds each line, at its own length, and says how like the first it is:
 *
 *   quant-compile encoder.onnx -o encoder.o --dim=batch_size=1 \
 *     --dim=sequence_length=1..512
 *   cc sentences.c encoder.o -I. -lm -o sentences
 *   ./tokens.py encode tokenizer.json < lines.txt | ./sentences
 */

#include "encoder.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  MostTokens = encoder_DIM0_MAX,
  Width = encoder_OUTPUT0_COUNT / MostTokens
};

static _Alignas(
    encoder_WORKSPACE_ALIGNMENT) char workspace[encoder_WORKSPACE_SIZE];
static int64_t tokens[MostTokens], mask[MostTokens], segments[MostTokens];
static float states[MostTokens][Width];

/* The mean of the tokens' states, at length 1. */
static void embed(int64_t length, float embedding[Width]) {
  int status =
      encoder_invoke(tokens, mask, segments, &length, states[0], workspace);
  if (status != encoder_OK) {
    fprintf(stderr, "error: %s\n", encoder_error_text(status));
    exit(1);
  }
  float squares = 0;
  for (int i = 0; i < Width; ++i) {
    embedding[i] = 0;
    for (int64_t token = 0; token < length; ++token)
      embedding[i] += states[token][i];
    squares += embedding[i] * embedding[i];
  }
  for (int i = 0; i < Width; ++i)
    embedding[i] /= sqrtf(squares);
}

/* Counts all tokens of a line, and keeps those that fit. */
static int64_t readTokens(const char *line) {
  int64_t length = 0;
  for (char *end = NULL;; line = end, ++length) {
    int64_t token = strtoll(line, &end, 10);
    if (end == line)
      return length;
    if (length < MostTokens) {
      tokens[length] = token;
      mask[length] = 1;
    }
  }
}

int main(void) {
  float first[Width];
  float other[Width];
  char *line = NULL;
  size_t room = 0;
  for (int count = 0; getline(&line, &room, stdin) > 0; ++count) {
    float *embedding = count == 0 ? first : other;
    embed(readTokens(line), embedding);
    float cosine = 0;
    for (int i = 0; i < Width; ++i)
      cosine += first[i] * embedding[i];
    printf("%.3f\n", cosine);
  }
  free(line);
  return 0;
}
