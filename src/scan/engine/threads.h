/* Running one job on several threads, and waiting for each other. */
#ifndef STINT_SCAN_ENGINE_THREADS_H
#define STINT_SCAN_ENGINE_THREADS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { THREAD_LIMIT = 256 };

/* The cores that this process may use. */
size_t threads_available(void);

/*
 * Calls `job` with each of `count` items of `size` bytes, the first on this thread and the others on their own. Where
 * the system refuses a thread, its item runs here, after the first.
 */
void threads_run(void (*job)(void *item), void *items, size_t count, size_t size);

/* A number that only rises, and that threads can wait for. */
struct counter {
    _Atomic uint64_t value;
    pthread_mutex_t lock;
    pthread_cond_t risen;
};

#define COUNTER_ZERO \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .risen = PTHREAD_COND_INITIALIZER }

void counter_raise(struct counter *counter, uint64_t value);
void counter_await(struct counter *counter, uint64_t at_least);

#endif
