#include "os/control/child.h"

#include "os/loader/newer_system.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILD_STACK_SIZE = 64 << 10 };

pid_t child_start_sibling(int (*start)(void *unused)) {
    _Alignas(16) char stack[CHILD_STACK_SIZE];
    return clone(start, stack + sizeof stack, CLONE_VM | CLONE_VFORK | CLONE_PARENT | SIGCHLD, NULL);
}

int child_open_exit_descriptor(pid_t pid) {
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

int child_peek(pid_t pid, int options, siginfo_t *change, struct rusage *usage) {
    return (int)syscall(SYS_waitid, P_PID, pid, change, options | WEXITED | WNOWAIT, usage);
}

bool child_discard_output(int pipe, int null) {
    return splice(pipe, NULL, null, NULL, INT_MAX, SPLICE_F_NONBLOCK) > 0;
}

double child_peak_bytes(const struct rusage *usage) {
    return (double)usage->ru_maxrss * 1024;
}

bool signal_is_from_kernel(const siginfo_t *signal) {
    return signal->si_code == SI_KERNEL;
}

/* sigabbrev_np would need glibc 2.32. */
const char *signal_name(int signal) {
#define NAME(name) [name] = #name
    static const char *const names[] = {
        NAME(SIGHUP),    NAME(SIGINT),  NAME(SIGQUIT), NAME(SIGILL),    NAME(SIGTRAP), NAME(SIGABRT),
        NAME(SIGBUS),    NAME(SIGFPE),  NAME(SIGKILL), NAME(SIGUSR1),   NAME(SIGSEGV), NAME(SIGUSR2),
        NAME(SIGPIPE),   NAME(SIGALRM), NAME(SIGTERM), NAME(SIGSTKFLT), NAME(SIGXCPU), NAME(SIGXFSZ),
        NAME(SIGVTALRM), NAME(SIGPROF), NAME(SIGPOLL), NAME(SIGPWR),    NAME(SIGSYS),
    };
    return (size_t)signal < sizeof names / sizeof *names ? names[signal] : NULL;
}
