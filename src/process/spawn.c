/*
 * Linux counts the memory that a process had before exec into its peak. So measured children come from the fork server,
 * a copy of stint made while it was still small, which clones them as children of stint itself.
 */
#include "process/spawn.h"

#include "os/control/affinity.h"
#include "os/control/channel.h"
#include "os/control/child.h"
#include "os/control/self.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* More than the 6 MB that the kernel lets arguments and environment have. Only the pages in use take memory. */
enum { PLAN_SPACE = 7 << 20 };
_Static_assert((int)PROCESS_DESCRIPTOR_LIMIT <= CHANNEL_DESCRIPTOR_LIMIT, "one packet carries them all");

/* Shared by stint, the fork server and the child, at one address. */
struct plan {
    struct process_spec spec; /* points into `space`, and holds the whole environment */
    struct affinity affinity; /* stint's own, which may have changed since the fork server started */
    bool has_affinity;
    const char *folder; /* NULL, or in `space` */
    pid_t pid;
    int failure, failure_status;
    double started_ns;
    size_t used;
    void *space[PLAN_SPACE / sizeof(void *)];
};

static struct plan *plan;
static struct {
    pid_t pid;
    int socket;
} fork_server;
static const char *working_folder;
static sigset_t first_mask, first_ignored;

__attribute__((constructor)) static void remember_signals(void) {
    sigprocmask(SIG_SETMASK, NULL, &first_mask);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&first_ignored, number);
    }
}

static void restore_dispositions(void) {
    for (int number = 1; number < NSIG; number++)
        signal(number, sigismember(&first_ignored, number) == 1 ? SIG_IGN : SIG_DFL);
}

static int above_streams(int descriptor) {
    return fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static bool silence_streams(void) {
    int nothing = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (dup2(nothing, stream) < 0)
            return false;
    return nothing <= STDERR_FILENO || close(nothing) == 0;
}

/* By way of high numbers, since one's target may be another's source. */
static bool place_descriptors(const struct process_spec *spec) {
    int moved[PROCESS_DESCRIPTOR_LIMIT];
    size_t count = spec->descriptor_count;
    for (size_t i = 0; i < count; i++)
        if ((moved[i] = above_streams(spec->descriptors[i].ours)) < 0)
            return false;
    if (spec->mode == PROCESS_APART && !silence_streams())
        return false;
    for (size_t i = 0; i < count; i++)
        if (dup2(moved[i], spec->descriptors[i].theirs) < 0)
            return false;
    return true;
}

/* It never returns, so AddressSanitizer would leave poisoned bytes on a stack that the fork server uses again. */
__attribute__((no_sanitize_address)) static int execute_program(void *unused) {
    (void)unused;
    const struct process_spec *spec = &plan->spec;
    if (spec->mode == PROCESS_APART) {
        setpgid(0, 0);
        self_die_with_parent();
    }
    if (place_descriptors(spec) && (!plan->has_affinity || affinity_set(&plan->affinity)) &&
        (!plan->folder || chdir(plan->folder) == 0)) {
        sigprocmask(SIG_SETMASK, &first_mask, NULL);
        environ = (char **)spec->environment;
        plan->started_ns = process_clock_ns();
        execvp(spec->arguments[0], (char *const *)spec->arguments);
        plan->failure_status = errno == ENOENT ? 127 : 126;
    }
    plan->failure = errno;
    return plan->failure_status;
}

static void note_child(pid_t pid) {
    if (pid < 0)
        plan->failure = errno;
    else
        plan->pid = pid;
}

/* Returns when the child has executed its program or given up. */
static void fork_child(void) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0) {
        plan->failure = errno;
        return;
    }
    pid_t pid = fork();
    if (pid == 0) {
        above_streams(ends[1]); /* it must stay open until the exec */
        restore_dispositions();
        _exit(execute_program(NULL));
    }
    note_child(pid);
    close(ends[1]);
    for (char byte; read(ends[0], &byte, 1) > 0;) {
    }
    close(ends[0]);
}

static bool fork_server_serve(int socket) {
    int received[CHANNEL_DESCRIPTOR_LIMIT];
    int count = channel_receive_descriptors(socket, received);
    if (count < 0)
        return false;
    for (int i = 0; i < count; i++)
        plan->spec.descriptors[i].ours = received[i];
    note_child(child_start_sibling(execute_program));
    for (int i = 0; i < count; i++)
        close(received[i]);
    return channel_send(socket, "", 1) == 0;
}

static void fork_server_main(int socket) {
    setpgid(0, 0);
    restore_dispositions();
    self_close_private_descriptors(socket); /* or the reader of a pipe would never see its end */
    while (fork_server_serve(socket)) {
    }
    _exit(0);
}

static void fork_server_close(void) {
    close(fork_server.socket);
    waitpid(fork_server.pid, NULL, 0);
}

static bool plan_map(void) {
    void *memory = plan ? plan : mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    plan = memory == MAP_FAILED ? NULL : memory;
    return plan;
}

static int fork_server_open(void) {
    if (fork_server.pid)
        return 0;
    int ends[2];
    if (channel_pair(ends) < 0)
        return errno;
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        fork_server_main(above_streams(ends[1]));
    }
    int failure = pid < 0 ? errno : 0;
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return failure;
    }
    fork_server.pid = pid;
    fork_server.socket = ends[0];
    atexit(fork_server_close);
    return 0;
}

int process_prepare(struct error *error) {
    int failure = plan_map() ? fork_server_open() : ENOMEM;
    return failure ? error_system(error, failure, "cannot start a process") : 0;
}

static void ask_fork_server(void) {
    if ((plan->failure = fork_server_open()))
        return;
    char byte;
    int descriptors[PROCESS_DESCRIPTOR_LIMIT] = {0};
    for (size_t i = 0; i < plan->spec.descriptor_count; i++)
        descriptors[i] = plan->spec.descriptors[i].ours;
    if (!channel_send_descriptors(fork_server.socket, descriptors, plan->spec.descriptor_count))
        plan->failure = errno;
    else if (read(fork_server.socket, &byte, 1) != 1)
        plan->failure = EPIPE;
}

static void *plan_allocate(size_t size) {
    size_t words = size / sizeof(void *) + 1;
    if (words > sizeof plan->space / sizeof(void *) - plan->used)
        return NULL;
    plan->used += words;
    return &plan->space[plan->used - words];
}

static size_t count_entries(const char *const *list) {
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

static bool is_set_in(const char *entry, const char *const *environment) {
    size_t name_length = strcspn(entry, "=");
    for (; environment && *environment; environment++)
        if (strncmp(*environment, entry, name_length + 1) == 0)
            return true;
    return false;
}

/* Copies those of `entries` whose name is not set again in `later`. */
static bool copy_entries(const char ***next, const char *const *entries, size_t count, const char *const *later) {
    for (size_t i = 0; i < count; i++) {
        if (is_set_in(entries[i], later))
            continue;
        size_t size = strlen(entries[i]) + 1;
        char *copy = plan_allocate(size);
        if (!copy)
            return false;
        *(*next)++ = memcpy(copy, entries[i], size);
    }
    return true;
}

/* The entries of `base` and then of `overrides`, less those whose name a later override has. */
static const char *const *plan_copy(const char *const *base, const char *const *overrides) {
    size_t base_count = count_entries(base);
    const char **list = plan_allocate((base_count + count_entries(overrides) + 1) * sizeof *list), **next = list;
    if (!list || !copy_entries(&next, base, base_count, overrides))
        return NULL;
    for (; overrides && *overrides; overrides++)
        if (!copy_entries(&next, overrides, 1, overrides + 1))
            return NULL;
    *next = NULL;
    return list;
}

void process_set_folder(const char *folder) {
    working_folder = folder;
}

static int plan_fill(const struct process_spec *spec) {
    if (!plan_map())
        return ENOMEM;
    memset(plan, 0, offsetof(struct plan, space));
    plan->failure_status = 125;
    plan->started_ns = process_clock_ns(); /* for a child that is killed before it sets this */
    plan->spec = *spec;
    plan->has_affinity = affinity_get(&plan->affinity);
    plan->spec.arguments = plan_copy(spec->arguments, NULL);
    plan->spec.environment = plan_copy((const char *const *)environ, spec->environment);
    const char *const *folder = plan_copy((const char *[]){working_folder, NULL}, NULL);
    plan->folder = folder ? *folder : NULL;
    return plan->spec.arguments && plan->spec.environment && folder ? 0 : E2BIG;
}

/* Returns 0 or an errno. */
static int start_by(void (*way)(void), struct process *process, const struct process_spec *spec) {
    int failure = plan_fill(spec);
    if (failure)
        return failure;
    way();
    process->pid = plan->pid;
    process->started_ns = plan->started_ns;
    process->failure_status = plan->failure ? plan->failure_status : 0;
    return plan->failure;
}

int spawn(struct process *process, const struct process_spec *spec, struct error *error) {
    *process = (struct process){.mode = spec->mode, .failure_status = 125};
    /* The kernel keeps no status and no figures for a parent that ignores SIGCHLD. */
    struct sigaction action;
    if (sigismember(&first_ignored, SIGCHLD) && sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        signal(SIGCHLD, SIG_DFL);
    int failure = spec->mode == PROCESS_APART ? start_by(ask_fork_server, process, spec) : 0;
    /* qemu-user cannot start a sibling. Under it, a peak includes the emulator's memory in any case. */
    if (spec->mode == PROCESS_ATTACHED || (failure == EINVAL && !process->pid))
        failure = start_by(fork_child, process, spec);
    return failure ? error_system(error, failure, "cannot run %s", spec->arguments[0]) : 0;
}
