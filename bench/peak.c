//===- peak.c - The machine's multiply-add rate ---------------------------===//
//
// Prints, for each exact 8-bit product that this CPU has, its name and its rate
// in GMAC/s on one core. Build it with -march=native.
//
//===----------------------------------------------------------------------===//

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { Iterations = 2000000, Chains = 12, Attempts = 15 };

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// STEP adds to the register `\r`, and there are enough of those to hide its
// latency. The median is what a model can expect on a shared machine.
#define MEASURE(NAME, PRODUCTS, STEP)                                          \
  do {                                                                         \
    double seconds[Attempts];                                                  \
    for (int attempt = 0; attempt < Attempts; ++attempt) {                     \
      double start = now();                                                    \
      for (int i = 0; i < Iterations; ++i)                                     \
        __asm__ volatile(".irp r,0,1,2,3,4,5,6,7,8,9,10,11\n" STEP "\n.endr"   \
                         :                                                     \
                         :                                                     \
                         : CLOBBERED);                                         \
      seconds[attempt] = now() - start;                                        \
    }                                                                          \
    qsort(seconds, Attempts, sizeof(double), compare);                         \
    printf("%s\t%.1f\n", NAME,                                                 \
           1e-9 * Iterations * Chains * (PRODUCTS) / seconds[Attempts / 2]);   \
  } while (0)

#ifdef __aarch64__
#define CLOBBERED                                                              \
  "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11"
#else
#define CLOBBERED                                                              \
  "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",      \
      "xmm9", "xmm10", "xmm11", "xmm12"
#endif

static int compare(const void *a, const void *b) {
  double difference = *(const double *)a - *(const double *)b;
  return (difference > 0) - (difference < 0);
}

int main(void) {
#ifdef __AVX2__
  MEASURE(
      "vpmaddwd and vpaddd, 256 bits", 16,
      "vpmaddwd %%ymm14, %%ymm15, %%ymm12\nvpaddd %%ymm12, %%ymm\\r, %%ymm\\r");
#endif
#ifdef __AVX512BW__
  MEASURE(
      "vpmaddwd and vpaddd, 512 bits", 32,
      "vpmaddwd %%zmm14, %%zmm15, %%zmm12\nvpaddd %%zmm12, %%zmm\\r, %%zmm\\r");
#endif
#ifdef __AVXVNNI__
  MEASURE("vpdpbusd, 256 bits", 32,
          "%{vex%} vpdpbusd %%ymm14, %%ymm15, %%ymm\\r");
#endif
#ifdef __AVX512VNNI__
  MEASURE("vpdpbusd, 512 bits", 64, "vpdpbusd %%zmm14, %%zmm15, %%zmm\\r");
#endif
#ifdef __ARM_FEATURE_DOTPROD
  MEASURE("sdot", 16, "sdot v\\r\\().4s, v14.16b, v15.16b");
#endif
  return 0;
}
