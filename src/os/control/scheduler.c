#include "os/control/scheduler.h"

#include "os/thread_times.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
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

struct scheduler_counts scheduler_count_process(void) {
    long blocks = scheduler_count_blocks(RUSAGE_SELF);
    return (struct scheduler_counts){(int64_t)thread_times_of_self().waiting_ns, blocks};
}

/* The first version of the kernel's struct sched_attr, which only the newest C libraries declare. */
struct scheduler_attributes {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime_ns, deadline_ns, period_ns;
};

void scheduler_ask_for_short_turns(void) {
    struct scheduler_attributes attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
        return;
    attributes.runtime_ns = 100000;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}
