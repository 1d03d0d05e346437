/* What all threads count during a phase, or between two marks. */
#include "record/counters.h"

#include "record/nodes.h"
#include "record/recorder.h"

enum { IDLE_EPOCHS = 2, WATCHED_BATCH = 16 };

static int64_t counter_look(struct counter *counter) {
    int64_t tally = LOAD(counter->node.head.tally);
    if (tally != counter->seen)
        counter->changed_epoch = recorder->watches.epoch;
    return counter->seen = tally;
}

static void watch_add(struct watch *watch, struct counter *counter) {
    struct watched **spare = &recorder->watches.spare;
    if (!*spare && (*spare = arena_allocate(&recorder->arena, WATCHED_BATCH * sizeof **spare)))
        for (size_t i = 1; i < WATCHED_BATCH; i++)
            (*spare)[i - 1].next = &(*spare)[i];
    struct watched *watched = *spare;
    if (!watched)
        return;
    *spare = watched->next;
    *watched = (struct watched){watch->counters, counter, counter->seen};
    watch->counters = watched;
}

/* A watch that began before the counter fell asleep has it already. */
void counter_wake_locked(struct counter *counter) {
    counter->changed_epoch = recorder->watches.epoch;
    counter->next = recorder->watches.awake;
    recorder->watches.awake = counter;
    for (struct watch *watch = &recorder->watches.marks; watch; watch = watch->next)
        if (watch->epoch >= counter->slept_epoch)
            watch_add(watch, counter);
}

void counters_put_to_sleep(struct thread *thread) {
    if (!(LOAD(thread->head.state) & STATE_SLEEP_DUE) || !lock_take(&recorder->lock))
        return;
    for (struct counter *counter = NULL; (counter = thread->idle_counters);) {
        thread->idle_counters = counter->next;
        /* The thread may have been in the middle of a count. */
        if (counter->node.head.tally != counter->seen)
            counter_wake_locked(counter);
        else
            node_hide(&counter->node);
    }
    __atomic_fetch_and(&thread->head.state, ~(uint32_t)STATE_SLEEP_DUE, __ATOMIC_RELEASE);
    lock_release(&recorder->lock);
}

static void watch_fill(struct watch *watch, bool looks) {
    watch->epoch = ++recorder->watches.epoch;
    for (struct counter **link = &recorder->watches.awake, *counter = NULL; (counter = *link);) {
        if (looks)
            counter_look(counter);
        if (watch->epoch - counter->changed_epoch <= IDLE_EPOCHS) {
            watch_add(watch, counter);
            link = &counter->next;
            continue;
        }
        *link = counter->next;
        counter->slept_epoch = watch->epoch;
        counter->next = counter->thread->idle_counters;
        counter->thread->idle_counters = counter;
        __atomic_fetch_or(&counter->thread->head.state, STATE_SLEEP_DUE, __ATOMIC_RELEASE);
    }
}

void watch_begin(struct watch *watch) {
    if (watch->epoch)
        watch_release(watch_end(watch));
    if (!lock_take(&recorder->lock))
        return;
    watch_fill(watch, true);
    watch->next = recorder->watches.marks.next;
    recorder->watches.marks.next = watch;
    lock_release(&recorder->lock);
}

struct watched *watch_end(struct watch *watch) {
    if (!lock_take(&recorder->lock))
        return NULL;
    struct watched *counters = watch->counters;
    for (struct watched *each = counters; each; each = each->next) {
        /* A phase leaves `seen` alone, so that what a sleeping counter gained still reaches the marks. */
        int64_t tally =
            watch == &recorder->watches.marks ? counter_look(each->counter) : LOAD(each->counter->node.head.tally);
        each->amount = (int64_t)((uint64_t)tally - (uint64_t)each->amount);
    }
    watch->counters = NULL;
    watch->epoch = 0;
    for (struct watch *before = &recorder->watches.marks; before; before = before->next)
        if (before->next == watch)
            before->next = watch->next;
    if (watch == &recorder->watches.marks)
        watch_fill(watch, false);
    lock_release(&recorder->lock);
    return counters;
}

void watch_release(struct watched *counters) {
    if (!counters || !lock_take(&recorder->lock))
        return;
    struct watched *last = counters;
    while (last->next)
        last = last->next;
    last->next = recorder->watches.spare;
    recorder->watches.spare = counters;
    lock_release(&recorder->lock);
}
