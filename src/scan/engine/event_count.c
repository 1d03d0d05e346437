#include "scan/engine/event_count.h"

#include "os/this_thread.h"

enum { TRIES_BEFORE_SLEEP = 1000 };

void event_count_raise(struct event_count *counter, uint64_t value) {
    pthread_mutex_lock(&counter->lock);
    if (value > counter->value)
        counter->value = value;
    pthread_mutex_unlock(&counter->lock);
    pthread_cond_broadcast(&counter->risen);
}

/* The wait is usually shorter than it takes to sleep and wake. */
void event_count_await(struct event_count *counter, uint64_t at_least) {
    for (int tries = 0; tries < TRIES_BEFORE_SLEEP; tries++) {
        if (counter->value >= at_least)
            return;
        thread_yield();
    }
    pthread_mutex_lock(&counter->lock);
    while (counter->value < at_least)
        pthread_cond_wait(&counter->risen, &counter->lock);
    pthread_mutex_unlock(&counter->lock);
}
