/*
 * Signals the calling thread as it uses CPU time, and never while it is blocked. A perf event does so at any rate, but
 * only in the program's own code. A CPU timer does so only at the kernel's ticks. It takes the time in the kernel, and
 * all the rest where perf events are denied.
 */
#ifndef STINT_OS_SAMPLING_SAMPLE_CLOCK_H
#define STINT_OS_SAMPLING_SAMPLE_CLOCK_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Set the first four, and leave the rest at zero. */
struct sample_clock {
    int signal;
    uint64_t period_ns;
    void *event_page; /* a mapped page that it may replace; NULL to use no perf event */
    uint64_t random;

    int timer, event; /* the second is the descriptor that the event had */
    bool has_timer, has_event;
    uint64_t tick_ns, event_ns;
    uint64_t event_cpu_ns, ticked_ns, ticked_user_ns; /* the thread's clocks at the latest signals */
};

/* False if it has neither a timer nor an event. */
bool sample_clock_start(struct sample_clock *clock);
void sample_clock_stop(struct sample_clock *clock);
/* Goes on with the timer alone. */
void sample_clock_end_event(struct sample_clock *clock);
/* For a child after fork, which has neither. */
void sample_clock_disown(struct sample_clock *clock);

/* Whether a sample clock sent the signal. `clock` may be NULL. Unless it may be the program's, an event's counts as
 * ours. */
bool sample_clock_has_sent(const struct sample_clock *clock, const siginfo_t *signal, bool may_be_programs);

/* The CPU time that a sample stands for, which may be none, and the steps in which that is known. */
struct sample_weight {
    uint64_t ns, step_ns;
    uint64_t cpu_ns; /* the thread's so far; 0 if it was not read */
};

/* For the signal's handler. Without `may_renew`, it opens no more events, and goes on with the timer. */
struct sample_weight sample_clock_take(struct sample_clock *clock, const siginfo_t *signal, bool may_renew);

/* Of the calling thread. */
uint64_t sample_clock_cpu_ns(void);

/*
 * Opens an event that sends nothing, and gives its descriptor or -1. The first event on a machine takes some
 * milliseconds to open, which a program is spared while this one exists.
 */
int sample_clock_hold_event(void);

/* Whether events cannot get this process killed, given that one was opened under so many seccomp filters. */
bool sample_clock_events_are_safe(int tried_filters);
/* Whether the limit on pending signals is a reason why they are not. */
bool sample_clock_queue_is_short(void);
/* Whether a new limit for that resource may change the answer. */
bool sample_clock_events_depend_on(int resource);

#endif
