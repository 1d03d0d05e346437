/* What a sampler needs to know of the process that it runs in. A signal handler may call the first two. */
#ifndef STINT_OS_SAMPLING_OWN_PROCESS_H
#define STINT_OS_SAMPLING_OWN_PROCESS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Sends a signal again, as nearly as it came. */
void own_signal_resend(const siginfo_t *signal);

/* On CLOCK_MONOTONIC, whatever stands in for the C library's clocks. */
uint64_t own_time_ns(void);

/* An address above all frames of the calling thread's own stack. */
uintptr_t own_stack_top(void);

/* The calling thread's id in /proc, which differs from its own in a container; 0 if it is unknown. */
pid_t own_thread_in_proc(void);

bool own_program_is_go(void);

/* Whether that option of prctl may be followed by a filter that kills the process for a system call. */
bool own_option_confines(int option);

#endif
