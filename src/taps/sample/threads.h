/* Sampling each thread from its start to its end. */
#ifndef STINT_TAPS_SAMPLE_THREADS_H
#define STINT_TAPS_SAMPLE_THREADS_H

#include <signal.h>
#include <stdbool.h>

/* Starts with the calling thread, at the first call. False if this process is not sampled. */
bool sampler_start(void);

/* For the signal's handler. False if the signal is none of the sampler's. */
bool sampler_take(const siginfo_t *signal, const void *context, bool may_be_programs);

/* These are about the calling thread. A signal handler may call the first. */
void sampler_suspend(void);
void sampler_resume(void);
/* The stack for its signals, if the program gives it none; its size is 0 if the thread is not sampled. */
stack_t sampler_signal_stack(void);

#endif
