/* Streams audio through a model that has state, a frame at a time, and says
 * when a sound starts and stops:
 *
 *   quant-compile listen.mlir -o listen.o
 *   cc stream.c listen.o -I. -o stream
 *   arecord -t raw -f S16_LE -r 16000 | ./stream
 */

#include "listen.h"

#include <stdio.h>

enum { SamplesPerSecond = 16000, FrameSamples = listen_INPUT0_COUNT };
static const float leastPower = 0.001F;

/* Each stream needs a state of its own. Those that take turns may share the
 * workspace, which holds nothing between runs. */
static _Alignas(listen_WORKSPACE_ALIGNMENT) char state[listen_STATE_SIZE];
static _Alignas(
    listen_WORKSPACE_ALIGNMENT) char workspace[listen_WORKSPACE_SIZE];

static int readFrame(float frame[FrameSamples]) {
  int16_t samples[FrameSamples];
  if (fread(samples, sizeof(samples), 1, stdin) != 1)
    return 0;
  for (int i = 0; i < FrameSamples; ++i)
    frame[i] = (float)samples[i] / 32768;
  return 1;
}

int main(void) {
  listen_reset_state(state);
  float frame[FrameSamples];
  int wasLoud = 0;
  for (long count = 0; readFrame(frame); ++count) {
    float power = 0;
    int status = listen_invoke(frame, &power, state, workspace);
    if (status != listen_OK) {
      fprintf(stderr, "error: %s\n", listen_error_text(status));
      return 1;
    }
    int isLoud = power >= leastPower;
    if (isLoud != wasLoud)
      printf("%.2f s: %s\n", (double)count * FrameSamples / SamplesPerSecond,
             isLoud ? "sound" : "silence");
    wasLoud = isLoud;
  }
  return 0;
}
