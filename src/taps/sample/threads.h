/* Sampling each thread from its start to its end. */
#ifndef STINT_TAPS_SAMPLE_THREADS_H
#define STINT_TAPS_SAMPLE_THREADS_H

#include <signal.h>
#include <stdbool.h>

/* Starts with the calling thread, at the first call. False if this process is not sampled. */
bool sampler_start(void);

/* For the signal's handler. The second takes only a signal that the sampler has sent. */
bool sampler_has_sent(const siginfo_t *signal, bool may_be_programs);
void sampler_take(const siginfo_t *signal, const void *context);

/* These are about the calling thread. A signal handler may call the first. */
void sampler_suspend(void);
void sampler_resume(void);

#endif
