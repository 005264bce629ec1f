/* Continues a text, with one object for the prompt and for each step. The keys
 * and values stay in the state, and each run adds its own to them:
 *
 *   quant-compile decoder.onnx -o decoder.o --cache-in-state \
 *     --dim=batch_size=1 --dim=sequence_length=1..64 \
 *     --dim=past_sequence_length=0..2047 --dim=total_sequence_length=1..2048
 *   cc generate.c decoder.o -I. -o generate
 *   echo "Once upon" | ./tokens.py encode tokenizer.json | ./generate 32 |
 *     ./tokens.py decode tokenizer.json
 */

#include "decoder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  MostNew = decoder_DIM0_MAX,
  MostInAll = decoder_DIM2_MAX,
  Vocabulary = decoder_OUTPUT0_COUNT / MostNew
};

static _Alignas(decoder_WORKSPACE_ALIGNMENT) char state[decoder_STATE_SIZE];
static _Alignas(
    decoder_WORKSPACE_ALIGNMENT) char workspace[decoder_WORKSPACE_SIZE];
static int64_t tokens[MostInAll + 1], mask[MostInAll], positions[MostInAll];
static float logits[MostNew][Vocabulary];

/* Adds `count` tokens to the `past` ones, and gives the likeliest next one. */
static int64_t predict(int64_t past, int64_t count) {
  int64_t dims[decoder_NUM_DIMS];
  dims[decoder_DIM_SEQUENCE_LENGTH] = count;
  dims[decoder_DIM_PAST_SEQUENCE_LENGTH] = past;
  dims[decoder_DIM_TOTAL_SEQUENCE_LENGTH] = past + count;
  int status = decoder_invoke(tokens + past, mask, positions + past, dims,
                              logits[0], state, workspace);
  if (status != decoder_OK) {
    fprintf(stderr, "error: %s\n", decoder_error_text(status));
    exit(1);
  }
  const float *last = logits[count - 1];
  int64_t best = 0;
  for (int64_t token = 1; token < Vocabulary; ++token)
    if (last[token] > last[best])
      best = token;
  return best;
}

int main(int argc, char **argv) {
  long wanted = argc > 1 ? strtol(argv[1], NULL, 10) : 32;
  int64_t length = 0;
  for (char word[24]; length <= MostInAll && scanf("%23s", word) == 1;)
    tokens[length++] = strtoll(word, NULL, 10);
  if (length == 0 || wanted > MostInAll + 1 - length) {
    fprintf(stderr, "error: expected a prompt, and at most %d tokens in all\n",
            MostInAll);
    return 1;
  }
  for (int64_t i = 0; i < MostInAll; ++i) {
    mask[i] = 1;
    positions[i] = i;
  }

  decoder_reset_state(state);
  for (int64_t past = 0; wanted > 0;) {
    int64_t count = length - past < MostNew ? length - past : MostNew;
    int64_t next = predict(past, count);
    past += count;
    if (past < length)
      continue;
    tokens[length++] = next;
    printf("%" PRId64 "%c", next, --wanted == 0 ? '\n' : ' ');
  }
  return 0;
}
