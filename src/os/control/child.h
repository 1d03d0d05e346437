/* Making child processes and watching them. */
#ifndef STINT_OS_CONTROL_CHILD_H
#define STINT_OS_CONTROL_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

/*
 * Calls `start` in a new child of this process's parent, which shares this process's memory. Returns its ID once it has
 * executed a program or ended, or -1 and errno. qemu-user refuses with EINVAL.
 */
pid_t child_start_sibling(int (*start)(void *unused));

/* A descriptor that becomes readable when the child ends, or -1 and errno. */
int child_open_exit_descriptor(pid_t pid);

/* As waitid with these `options`, but leaves an ended child a zombie, and gives its usage. `change` must be zeros. */
int child_peek(pid_t pid, int options, siginfo_t *change, struct rusage *usage);

/* Moves what a pipe holds to `null`, which is /dev/null, without copying it. False at the pipe's end. */
bool child_discard_output(int pipe, int null);

double child_peak_bytes(const struct rusage *usage);

/* Whether the kernel sent it, as it does for a terminal, and not a process. */
bool signal_is_from_kernel(const siginfo_t *signal);
/* Such as "SIGTERM". NULL for a real-time signal, and for one that cannot kill. */
const char *signal_name(int signal);

#endif
