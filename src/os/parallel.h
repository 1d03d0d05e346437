/* Running one job on several threads. */
#ifndef STINT_OS_PARALLEL_H
#define STINT_OS_PARALLEL_H

#include <stddef.h>

enum { THREAD_LIMIT = 256 };

/*
 * Calls `job` with each of `count` items of `size` bytes, the first on this thread and the others on their own. Where
 * the system refuses a thread, its item runs here, after the first.
 */
void threads_run(void (*job)(void *item), void *items, size_t count, size_t size);

#endif
