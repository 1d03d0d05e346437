#include "os/control/affinity.h"

bool affinity_get(struct affinity *affinity) {
    return sched_getaffinity(0, sizeof affinity->cpus, &affinity->cpus) == 0;
}

bool affinity_set(const struct affinity *affinity) {
    return sched_setaffinity(0, sizeof affinity->cpus, &affinity->cpus) == 0;
}

int affinity_current_cpu(void) {
    return sched_getcpu();
}

void affinity_pin(struct affinity_pin *pin, int cpu) {
    if (pin->held && pin->cpu == cpu)
        return;
    if (pin->held)
        affinity_set(&pin->before);
    pin->held = false;
    if (cpu < 0 || !affinity_get(&pin->before) || !CPU_ISSET((size_t)cpu, &pin->before.cpus))
        return;
    struct affinity only = {0};
    CPU_SET((size_t)cpu, &only.cpus);
    pin->held = affinity_set(&only);
    pin->cpu = cpu;
}
