#include "process/supervise.h"

#include "base/memory.h"
#include "os/control/child.h"
#include "os/control/self.h"
#include "profile/units.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* Stopping is left alone, so that job control holds stint and the program together. */
static sigset_t supervised_signals(void) {
    static const int numbers[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2,
                                  SIGALRM, SIGPIPE, SIGABRT, SIGXCPU, SIGXFSZ, SIGWINCH};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&signals, numbers[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&signals, number);
    return signals;
}

void supervise_begin(void) {
    sigset_t signals = supervised_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
}

/* A terminal signals the whole group, so the program has that one already; but its hang-up reaches only the leader. */
static bool is_for_program(const siginfo_t *signal, const struct process *process) {
    if (signal_is_from_kernel(signal))
        return signal->si_signo == SIGHUP && getsid(0) == getpid();
    return signal->si_signo != SIGCHLD && signal->si_pid != process->pid && signal->si_pid != getpid();
}

bool supervise_wait(struct process *process, double timeout_ns, struct process_result *result) {
    sigset_t signals = supervised_signals();
    timeout_ns = fmin(timeout_ns, process->sample_due_ns - process_clock_ns());
    double seconds = floor(fmin(fmax(timeout_ns, 0) / NS_PER_SECOND, 1e6));
    struct timespec timeout = {(time_t)seconds, (long)fmin(fmax(timeout_ns, 0) - seconds * NS_PER_SECOND, 999999999)};
    siginfo_t signal;
    if (sigtimedwait(&signals, &signal, &timeout) > 0 && is_for_program(&signal, process))
        process_signal(process, signal.si_signo);
    return process_poll(process, result);
}

int supervise_pass_on(const struct process_result *result) {
    if (!WIFSIGNALED(result->status))
        return WEXITSTATUS(result->status);
    int number = WTERMSIG(result->status);
    /* The core that matters is the program's. */
    self_disable_core_dump();
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}
