/* Runs the models "one" and "two" on fixed inputs, and prints a hash of each
 * one's output. With THREADS, it runs them from several threads at once. */

#include "one.h"
#include "two.h"

#include <stdio.h>

typedef struct {
  _Alignas(one_WORKSPACE_ALIGNMENT) char one[one_WORKSPACE_SIZE];
  _Alignas(two_WORKSPACE_ALIGNMENT) char two[two_WORKSPACE_SIZE];
  unsigned long hashes[2];
} Job;

static unsigned long hash(const void *data, size_t size) {
  uint32_t sum = 0;
  for (size_t i = 0; i < size; ++i)
    sum = sum * 31 + ((const unsigned char *)data)[i];
  return sum;
}

static void *runBoth(void *argument) {
  Job *job = argument;
  one_INPUT0_TYPE first[one_INPUT0_COUNT];
  two_INPUT0_TYPE second[two_INPUT0_COUNT];
  for (int i = 0; i < one_INPUT0_COUNT; ++i)
    first[i] = (one_INPUT0_TYPE)(i * 37 % 251 - 125);
  for (int i = 0; i < two_INPUT0_COUNT; ++i)
    second[i] = (two_INPUT0_TYPE)(i * 37 % 251 - 125);
  one_OUTPUT0_TYPE firstResult[one_OUTPUT0_COUNT];
  two_OUTPUT0_TYPE secondResult[two_OUTPUT0_COUNT];
  for (int round = 0; round < 20; ++round)
    if (one_invoke(first, firstResult, job->one) != one_OK ||
        two_invoke(second, secondResult, job->two) != two_OK)
      return NULL;
  job->hashes[0] = hash(firstResult, sizeof firstResult);
  job->hashes[1] = hash(secondResult, sizeof secondResult);
  return job;
}

#ifdef THREADS
#include <pthread.h>

static int agreesOnThreads(const Job *alone) {
  static Job jobs[THREADS];
  pthread_t threads[THREADS];
  int agrees = 1;
  for (int i = 0; i < THREADS; ++i)
    pthread_create(&threads[i], NULL, runBoth, &jobs[i]);
  for (int i = 0; i < THREADS; ++i) {
    pthread_join(threads[i], NULL);
    agrees &= jobs[i].hashes[0] == alone->hashes[0] &&
              jobs[i].hashes[1] == alone->hashes[1];
  }
  return agrees;
}
#endif

int main(void) {
  static Job job;
  if (!one_cpu_supported() || !two_cpu_supported()) {
    puts("this CPU lacks one of: " one_CPU_FEATURES);
    return 0;
  }
  if (!runBoth(&job))
    return 1;
  printf("%lx %lx\n", job.hashes[0], job.hashes[1]);
#ifdef THREADS
  return !agreesOnThreads(&job);
#endif
}
