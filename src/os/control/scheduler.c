#include "os/control/scheduler.h"

#include "os/control/cpu_wait.h"
#include "os/control/self.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

int scheduler_open(void) {
    return open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
}

/* The file has the time on a CPU, the time on a run queue, and the number of turns. */
static int64_t scheduler_read_wait(int descriptor) {
    char line[80] = "";
    const char *second = pread(descriptor, line, sizeof line - 1, 0) > 0 ? strchr(line, ' ') : NULL;
    return second ? strtoll(second, NULL, 10) : 0;
}

static long scheduler_count_blocks(int who) {
    struct rusage usage = {0};
    getrusage(who, &usage);
    return usage.ru_nvcsw;
}

struct scheduler_counts scheduler_count_thread(int descriptor) {
    return (struct scheduler_counts){scheduler_read_wait(descriptor), scheduler_count_blocks(RUSAGE_THREAD)};
}

static void scheduler_add_wait(void *sum, pid_t thread) {
    struct thread_times times;
    if (thread_times_read(thread, &times))
        *(int64_t *)sum += (int64_t)times.waiting_ns;
}

struct scheduler_counts scheduler_count_process(void) {
    struct scheduler_counts counts = {.blocks = scheduler_count_blocks(RUSAGE_SELF)};
    self_visit_threads(scheduler_add_wait, &counts.waited_ns);
    return counts;
}
