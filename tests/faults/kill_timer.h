#ifndef STINT_TESTS_KILL_TIMER_H
#define STINT_TESTS_KILL_TIMER_H

#include <signal.h>
#include <time.h>
#include <unistd.h>

/* A timer's interrupt lands on any instruction, which a kill from another process on the same core would not. */
static inline void kill_within(long ns) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 ||
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = ns}, NULL) != 0)
        _exit(1);
}

#endif
