/* A pthreadpool, as NAME_run_parallel takes it. */

#include <pthreadpool.h>

/* NOLINTBEGIN(misc-use-internal-linkage): threads.py calls these. */
void *createPool(size_t threads) { return pthreadpool_create(threads); }

void parallelFor(void *pool, void (*task)(void *, size_t), void *context,
                 size_t count) {
  pthreadpool_parallelize_1d(pool, task, context, count, 0);
}
/* NOLINTEND(misc-use-internal-linkage) */
