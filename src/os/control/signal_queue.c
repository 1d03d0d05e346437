#include "os/control/signal_queue.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

int signal_queue_open(void) {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    int queue = signalfd(-1, &blocked, SFD_CLOEXEC | SFD_NONBLOCK);
    return queue < 0 ? -errno : queue;
}

int signal_queue_take(int queue) {
    struct signalfd_siginfo signal;
    return read(queue, &signal, sizeof signal) > 0 ? (int)signal.ssi_signo : 0;
}
