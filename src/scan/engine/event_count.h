/* A number that only rises, and that threads can wait for. */
#ifndef STINT_SCAN_ENGINE_EVENT_COUNT_H
#define STINT_SCAN_ENGINE_EVENT_COUNT_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

struct event_count {
    _Atomic uint64_t value;
    pthread_mutex_t lock;
    pthread_cond_t risen;
};

#define EVENT_COUNT_ZERO \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .risen = PTHREAD_COND_INITIALIZER }

void event_count_raise(struct event_count *counter, uint64_t value);
void event_count_await(struct event_count *counter, uint64_t at_least);

#endif
