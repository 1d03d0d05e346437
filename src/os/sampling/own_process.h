/* What a sampler needs to know of the process that it runs in. A signal handler may call the first four. */
#ifndef STINT_OS_SAMPLING_OWN_PROCESS_H
#define STINT_OS_SAMPLING_OWN_PROCESS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Takes a pending signal of that number, which is blocked. False if there is none. */
bool own_signal_take(int number, siginfo_t *signal);
/* Sends a signal again, as nearly as it came. */
void own_signal_resend(const siginfo_t *signal);

/* On CLOCK_MONOTONIC, whatever stands in for the C library's clocks. */
uint64_t own_time_ns(void);

/* A module's name for when the kernel cannot be asked. The loader has none for the program. */
const char *own_module_name(const char *loaders_name);
/* Call it first, while files can still be opened. */
void own_module_names_prepare(void);

/* Of all its threads, also those that have ended, and from before exec. */
uint64_t own_process_cpu_ns(void);

/* An address above all frames of the calling thread's own stack. */
uintptr_t own_stack_top(void);

/* The calling thread's id in /proc, which differs from its own in a container; 0 if it is unknown. */
pid_t own_thread_in_proc(void);

bool own_program_is_go(void);
bool own_process_is_traced(void);
bool own_process_is_under_valgrind(void);

/* How many seccomp filters the calling thread has; -1 if that is unknown. */
int own_filter_count(void);

enum confinement {
    CONFINEMENT_NONE,
    CONFINEMENT_FILTER, /* one may follow, and may kill the process for a system call */
    CONFINEMENT_STRICT, /* the thread may do little but read and write */
};

/* What a call of prctl with those arguments stands for. */
enum confinement own_option_confinement(int option, int argument);

#endif
