#include "process/process.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/control/child.h"
#include "process/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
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
/* A command that is shorter is never disturbed by a sample. After that, samples are at most LOOK_EVERY_NS apart. */
static const double FIRST_SAMPLE_NS = 4e6, SAMPLE_SPACING = 1.5;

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
        process->cpu_wait.process = spec->measures_cpu_wait ? process->pid : 0;
        process->sample_due_ns = spec->measures_cpu_wait ? process->started_ns + FIRST_SAMPLE_NS : INFINITY;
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

static void sample_if_due(struct process *process) {
    double now = process_clock_ns();
    if (now < process->sample_due_ns)
        return;
    cpu_wait_sample(&process->cpu_wait);
    process->sample_due_ns = now + fmin((now - process->started_ns) * (SAMPLE_SPACING - 1), LOOK_EVERY_NS);
}

/* 1 if it has ended, 0 if not, or a negative errno. */
static int reap(struct process *process, int flags, struct process_result *result) {
    /* It is left a zombie at first, since its waiting for a CPU cannot be read afterwards. */
    siginfo_t change = {0};
    struct rusage usage = {0};
    bool is_apart = process->mode == PROCESS_APART;
    if (child_peek(process->pid, flags | (is_apart ? WSTOPPED : 0), &change, &usage) < 0)
        return errno == EINTR ? 0 : -errno;
    double wall_ns = process_clock_ns() - process->started_ns;
    if (!change.si_pid) {
        sample_if_due(process);
        return 0;
    }
    if (change.si_code == CLD_STOPPED) {
        waitid(P_PID, (id_t)process->pid, &(siginfo_t){0}, WSTOPPED | WNOHANG); /* or it would be reported again */
        result->wanted_terminal = change.si_status == SIGTTIN || change.si_status == SIGTTOU;
        if (result->wanted_terminal)
            process_signal(process, SIGKILL);
        return 0;
    }
    if (process->cpu_wait.process)
        result->cpu_wait_ns =
            cpu_wait_finish(&process->cpu_wait, nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime), wall_ns);
    if (wait4(process->pid, &result->status, 0, &usage) < 0)
        return -errno;
    result->wall_ns = wall_ns;
    result->user_ns = nanoseconds(usage.ru_utime);
    result->system_ns = nanoseconds(usage.ru_stime);
    result->max_rss_bytes = child_peak_bytes(&usage);
    result->left_running = is_apart && kill(signal_target(process), 0) == 0;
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

/* The pipe that a child prints to, and where its content goes. */
struct outlet {
    int pipe;          /* -1 for none */
    struct text *text; /* or else it goes to `null` */
    int null;
};

/* Takes what the pipe holds now and no more, since a background job may write for ever. */
static bool drain(const struct outlet *outlet) {
    if (!outlet->text)
        return child_discard_output(outlet->pipe, outlet->null);
    char bytes[1 << 16];
    int waiting = 0;
    ioctl(outlet->pipe, FIONREAD, &waiting);
    for (ssize_t left = waiting, length; left > 0 && (length = read(outlet->pipe, bytes, sizeof bytes)) > 0;
         left -= length)
        text_add_bytes(outlet->text, bytes, (size_t)length);
    return waiting > 0;
}

/* Like `reap`, and 0 once the time is up. */
static int watch(struct process *process, double timeout_ns, const struct outlet *outlet,
                 struct process_result *result) {
    struct pollfd watched[] = {{child_open_exit_descriptor(process->pid), POLLIN, 0}, {outlet->pipe, POLLIN, 0}};
    /* Before Linux 5.3 a plain run still works, with no samples but the last. */
    if (watched[0].fd < 0)
        return timeout_ns > 0 || outlet->pipe >= 0 ? -errno : 0;
    double now = process_clock_ns(), deadline = timeout_ns > 0 ? now + timeout_ns : INFINITY;
    int state = 0;
    while (state == 0 && !(result->timed_out = now >= deadline)) {
        double due = fmin(fmin(deadline, process->sample_due_ns), now + LOOK_EVERY_NS);
        struct timespec pause = {.tv_nsec = (long)fmax(due - now, 0)};
        bool has_output = ppoll(watched, COUNT_OF(watched), &pause, NULL) > 0 && !watched[0].revents;
        if (has_output && !drain(outlet))
            watched[1].fd = -1;
        now = process_clock_ns();
        if (!has_output || now >= due)
            state = reap(process, WNOHANG, result);
    }
    close(watched[0].fd);
    return state;
}

static int finish(struct process *process, double timeout_ns, const struct outlet *outlet,
                  struct process_result *result, struct error *error) {
    *result = (struct process_result){0};
    int watched = watch(process, timeout_ns, outlet, result);
    if (watched < 0 || result->timed_out)
        process_signal(process, SIGKILL);
    int state = watched == 1;
    while (state == 0)
        state = reap(process, 0, result);
    if (outlet->text)
        drain(outlet);
    if (watched < 0 || state < 0)
        return error_system(error, watched < 0 ? -watched : -state, "cannot wait for a child process");
    return 0;
}

int process_wait(struct process *process, double timeout_ns, struct process_result *result, struct error *error) {
    return finish(process, timeout_ns, &(struct outlet){.pipe = -1}, result, error);
}

static int run_piped(struct process_spec spec, double timeout_ns, struct outlet outlet, struct process_result *result,
                     struct error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_system(error, errno, "cannot make a pipe");
    outlet.pipe = ends[0];
    spec.descriptors[spec.descriptor_count++] = (struct process_descriptor){ends[1], STDOUT_FILENO};
    if (outlet.text)
        spec.descriptors[spec.descriptor_count++] = (struct process_descriptor){ends[1], STDERR_FILENO};
    struct process process;
    int status = process_start(&process, &spec, error);
    close(ends[1]);
    if (status == 0)
        status = finish(&process, timeout_ns, &outlet, result, error);
    close(ends[0]);
    return status;
}

int process_run(const struct process_spec *spec, double timeout_ns, struct text *output, struct process_result *result,
                struct error *error) {
    if (output)
        return run_piped(*spec, timeout_ns, (struct outlet){.text = output}, result, error);
    struct process process;
    int status = process_start(&process, spec, error);
    return status < 0 ? status : process_wait(&process, timeout_ns, result, error);
}

int process_run_into_pipe(const struct process_spec *spec, double timeout_ns, struct process_result *result,
                          struct error *error) {
    int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (null < 0)
        return error_system(error, errno, "cannot open /dev/null");
    int status = run_piped(*spec, timeout_ns, (struct outlet){.null = null}, result, error);
    close(null);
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
    else if (signal_name(WTERMSIG(result->status)))
        text_printf(out, "was killed by %s", signal_name(WTERMSIG(result->status)));
    else
        text_printf(out, "was killed by signal %d", WTERMSIG(result->status));
}
