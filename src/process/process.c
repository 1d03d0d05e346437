#include "process/process.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/control/child.h"
#include "process/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { GRACE_SECONDS = 2 };
/* A stop wakes no poll, so it is looked for this often. */
static const double LOOK_EVERY_NS = 0.25e9;

static volatile sig_atomic_t interruption;
static volatile sig_atomic_t running[16]; /* what kill(2) takes to reach each child; 0 in a free slot */

double process_clock_ns(void) {
    return (double)clock_read_ns(CLOCK_MONOTONIC);
}

static pid_t signal_target(const struct process *process) {
    return process->mode == PROCESS_APART ? -process->pid : process->pid;
}

static void replace_running(pid_t old, pid_t new) {
    for (size_t i = 0; i < COUNT_OF(running); i++)
        if (running[i] == old) {
            running[i] = new;
            return;
        }
}

static bool any_running(void) {
    for (size_t i = 0; i < COUNT_OF(running); i++)
        if (running[i])
            return true;
    return false;
}

static void on_interrupt(int number) {
    int saved_errno = errno;
    for (size_t i = 0; i < COUNT_OF(running); i++)
        if (running[i])
            kill(running[i], interruption ? SIGKILL : number);
    if (!interruption) {
        interruption = number;
        alarm(GRACE_SECONDS);
    }
    errno = saved_errno;
}

void process_catch_interrupts(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGALRM};
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, old;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(numbers[i], &action, NULL);
}

int process_interrupted(void) {
    return interruption;
}

void process_signal(const struct process *process, int signal) {
    if (process->pid)
        kill(signal_target(process), signal);
}

int process_start(struct process *process, const struct process_spec *spec, struct error *error) {
    /* No handler may run in the child, or here before the child is known to it. */
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    int status = spawn(process, spec, error);
    if (status == 0) {
        replace_running(0, signal_target(process));
    } else if (process->pid) {
        waitpid(process->pid, NULL, 0);
        process->pid = 0;
    }
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return status;
}

static double nanoseconds(struct timeval time) {
    return (double)time.tv_sec * 1e9 + (double)time.tv_usec * 1e3;
}

/* 1 if it has ended, 0 if not, or a negative errno. */
static int reap(struct process *process, int flags, struct process_result *result) {
    struct rusage usage;
    pid_t pid = wait4(process->pid, &result->status, flags | (process->mode == PROCESS_APART ? WUNTRACED : 0), &usage);
    double now = process_clock_ns();
    if (pid <= 0)
        return pid == 0 || errno == EINTR ? 0 : -errno;
    if (WIFSTOPPED(result->status)) {
        result->wanted_terminal = WSTOPSIG(result->status) == SIGTTIN || WSTOPSIG(result->status) == SIGTTOU;
        if (result->wanted_terminal)
            process_signal(process, SIGKILL);
        return 0;
    }
    result->wall_ns = now - process->started_ns;
    result->user_ns = nanoseconds(usage.ru_utime);
    result->system_ns = nanoseconds(usage.ru_stime);
    result->max_rss_bytes = child_peak_bytes(&usage);
    if (interruption && process->mode == PROCESS_APART)
        process_signal(process, SIGKILL); /* a shell's background jobs ignore SIGINT */
    replace_running(signal_target(process), 0);
    process->pid = 0;
    if (interruption && !any_running())
        alarm(0); /* cleaning up may take its time */
    return 1;
}

bool process_poll(struct process *process, struct process_result *result) {
    *result = (struct process_result){0};
    return reap(process, WNOHANG, result) == 1;
}

/* Takes what the pipe holds now and no more, since a background job may write for ever. */
static bool drain(int pipe, struct text *output) {
    char bytes[1 << 16];
    int waiting = 0;
    ioctl(pipe, FIONREAD, &waiting);
    for (ssize_t left = waiting, length; left > 0 && (length = read(pipe, bytes, sizeof bytes)) > 0; left -= length)
        text_add_bytes(output, bytes, (size_t)length);
    return waiting > 0;
}

/* Like `reap`, and 0 once the time is up. */
static int watch(struct process *process, double timeout_ns, int pipe, struct text *output,
                 struct process_result *result) {
    struct pollfd watched[] = {{child_open_exit_descriptor(process->pid), POLLIN, 0}, {pipe, POLLIN, 0}};
    if (watched[0].fd < 0)
        return -errno;
    double deadline = process_clock_ns() + timeout_ns;
    int state;
    while ((state = reap(process, WNOHANG, result)) == 0) {
        double left = timeout_ns > 0 ? deadline - process_clock_ns() : LOOK_EVERY_NS;
        if ((result->timed_out = left <= 0))
            break;
        struct timespec pause = {.tv_nsec = (long)(left < LOOK_EVERY_NS ? left : LOOK_EVERY_NS)};
        if (ppoll(watched, COUNT_OF(watched), &pause, NULL) > 0 && watched[1].revents && !drain(pipe, output))
            watched[1].fd = -1;
    }
    close(watched[0].fd);
    return state;
}

static int finish(struct process *process, double timeout_ns, int pipe, struct text *output,
                  struct process_result *result, struct error *error) {
    *result = (struct process_result){0};
    int watched = timeout_ns > 0 || output ? watch(process, timeout_ns, pipe, output, result) : 0;
    if (watched < 0 || result->timed_out)
        process_signal(process, SIGKILL);
    int state = watched == 1;
    while (state == 0)
        state = reap(process, 0, result);
    if (output)
        drain(pipe, output);
    if (watched < 0 || state < 0)
        return error_system(error, watched < 0 ? -watched : -state, "cannot wait for a child process");
    return 0;
}

int process_wait(struct process *process, double timeout_ns, struct process_result *result, struct error *error) {
    return finish(process, timeout_ns, -1, NULL, result, error);
}

int process_run(const struct process_spec *spec, double timeout_ns, struct text *output, struct process_result *result,
                struct error *error) {
    struct process process;
    if (!output) {
        int status = process_start(&process, spec, error);
        return status < 0 ? status : process_wait(&process, timeout_ns, result, error);
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_system(error, errno, "cannot make a pipe");
    struct process_spec piped = *spec;
    piped.descriptors[piped.descriptor_count++] = (struct process_descriptor){ends[1], STDOUT_FILENO};
    piped.descriptors[piped.descriptor_count++] = (struct process_descriptor){ends[1], STDERR_FILENO};
    int status = process_start(&process, &piped, error);
    close(ends[1]);
    if (status == 0)
        status = finish(&process, timeout_ns, ends[0], output, result, error);
    close(ends[0]);
    return status;
}

bool process_succeeded(const struct process_result *result) {
    return !result->timed_out && WIFEXITED(result->status) && WEXITSTATUS(result->status) == 0;
}

void process_describe_end(struct text *out, const struct process_result *result) {
    if (result->timed_out)
        text_add(out, "timed out");
    else if (result->wanted_terminal)
        text_add(out, "tried to use the terminal");
    else if (WIFEXITED(result->status))
        text_printf(out, "exited with status %d", WEXITSTATUS(result->status));
    else if (sigabbrev_np(WTERMSIG(result->status)))
        text_printf(out, "was killed by SIG%s", sigabbrev_np(WTERMSIG(result->status)));
    else
        text_printf(out, "was killed by signal %d", WTERMSIG(result->status));
}
