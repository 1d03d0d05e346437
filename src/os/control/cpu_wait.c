#include "os/control/cpu_wait.h"

#include "os/file_io.h"
#include "os/host.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Bounds the cost of a sample on a machine that starts processes very fast. */
enum { NEW_ID_LIMIT = 4096 };
/* Samples that cover less CPU time than this say little about the rest, as those of a shell say of its children. */
static const double TELLING_NS = 5e6;
/* About what it takes to wake a CPU. Leaving it out spares a short command on an idle machine the cost of a sample. */
static const double NEGLIGIBLE_NS = 100e3;

/* False once the thread is gone. */
static bool sample_thread(struct cpu_wait *wait, struct sampled_thread *thread) {
    struct thread_times now;
    if (!thread_times_read(thread->id, &now) || now.running_ns < thread->times.running_ns)
        return false;
    wait->seen.running_ns += now.running_ns - thread->times.running_ns;
    wait->seen.waiting_ns += now.waiting_ns - thread->times.waiting_ns;
    thread->times = now;
    return true;
}

static bool is_known(const struct cpu_wait *wait, long id) {
    for (size_t i = 0; i < wait->count; i++)
        if (wait->others[i].id == id)
            return true;
    return id == wait->process;
}

static bool field_is_known(const struct cpu_wait *wait, const char *status, const char *key) {
    const char *field = strstr(status, key);
    return field && is_known(wait, strtol(field + strlen(key), NULL, 10));
}

static bool is_descendant(const struct cpu_wait *wait, pid_t id) {
    char path[64], status[256];
    snprintf(path, sizeof path, "/proc/%d/status", id);
    /* Most IDs are of threads that have ended, and getpgid is the quickest way to tell. */
    return getpgid(id) >= 0 && file_read_start(path, status, sizeof status) &&
           (field_is_known(wait, status, "\nTgid:") || field_is_known(wait, status, "\nPPid:"));
}

/* Not every kernel lists a process's children. But IDs are given out in order, so a parent is found before its child.
 */
static void find_new_threads(struct cpu_wait *wait) {
    char load[128];
    const char *last_field = file_read_start("/proc/loadavg", load, sizeof load) ? strrchr(load, ' ') : NULL;
    if (!last_field)
        return;
    pid_t newest = (pid_t)strtol(last_field, NULL, 10), id = wait->last_id ? wait->last_id : wait->process;
    if (newest < id) /* they have wrapped around */
        id = 0;
    if (newest - id > NEW_ID_LIMIT)
        id = newest - NEW_ID_LIMIT;
    while (++id <= newest && wait->count < CPU_WAIT_THREAD_LIMIT)
        if (!is_known(wait, id) && is_descendant(wait, id))
            wait->others[wait->count++] = (struct sampled_thread){.id = id};
    wait->last_id = newest;
}

static void sample_first_thread(struct cpu_wait *wait) {
    wait->first.id = wait->process;
    sample_thread(wait, &wait->first);
}

void cpu_wait_sample(struct cpu_wait *wait) {
    sample_first_thread(wait);
    find_new_threads(wait);
    size_t alive = 0;
    for (size_t i = 0; i < wait->count; i++)
        if (sample_thread(wait, &wait->others[i]))
            wait->others[alive++] = wait->others[i];
    wait->count = alive;
    wait->most = alive > wait->most ? alive : wait->most;
}

double cpu_wait_finish(struct cpu_wait *wait, double busy_ns, double elapsed_ns) {
    /* Other work can have taken only the time that the process left on the CPUs that it could use. */
    double cpus = wait->most ? fmin((double)wait->most + 1, host_cores()) : 1, left_ns = cpus * elapsed_ns - busy_ns;
    if (left_ns < NEGLIGIBLE_NS)
        return 0;
    sample_first_thread(wait);
    double unseen_ns = fmax(busy_ns - wait->seen.running_ns, 0);
    return fmin(wait->seen.waiting_ns * (1 + unseen_ns / (wait->seen.running_ns + TELLING_NS)), left_ns);
}
