#include "os/loader/binding.h"

#include <sched.h>

enum { MOST_CPUS = 8192 };

void thread_bind_to_cpus(const int *cpus, size_t count) {
    cpu_set_t set[MOST_CPUS / CPU_SETSIZE] = {0};
    for (size_t i = 0; i < count; i++)
        CPU_SET_S((size_t)cpus[i], sizeof set, set);
    sched_setaffinity(0, sizeof set, set);
}
