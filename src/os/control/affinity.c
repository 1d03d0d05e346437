#include "os/control/affinity.h"

#include "os/thread_times.h"

bool affinity_get(struct affinity *affinity) {
    return sched_getaffinity(0, sizeof affinity->cpus, &affinity->cpus) == 0;
}

bool affinity_set(const struct affinity *affinity) {
    return sched_setaffinity(0, sizeof affinity->cpus, &affinity->cpus) == 0;
}

int affinity_current_cpu(void) {
    return sched_getcpu();
}

bool affinity_take_own_cpu(struct affinity *taken) {
    int cpu = affinity_current_cpu();
    struct affinity allowed, untaken;
    if (cpu >= 0 && CPU_ISSET((size_t)cpu, &taken->cpus) && affinity_get(&allowed)) {
        CPU_AND(&untaken.cpus, &allowed.cpus, &taken->cpus);
        CPU_XOR(&untaken.cpus, &allowed.cpus, &untaken.cpus);
        if (!CPU_COUNT(&untaken.cpus) || !affinity_set(&untaken))
            return false;
        cpu = affinity_current_cpu();
        affinity_set(&allowed);
    }
    if (cpu < 0 || CPU_ISSET((size_t)cpu, &taken->cpus))
        return false;
    CPU_SET((size_t)cpu, &taken->cpus);
    return true;
}

static void affinity_release_thread(void *context, pid_t thread) {
    const struct affinity_pin *pin = context;
    cpu_set_t cpus;
    if (sched_getaffinity(thread, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) == 1 &&
        CPU_ISSET((size_t)pin->cpu, &cpus))
        sched_setaffinity(thread, sizeof pin->before.cpus, &pin->before.cpus);
}

void affinity_release_threads(struct affinity_pin *pin) {
    if (pin->held)
        self_visit_threads(affinity_release_thread, pin);
    affinity_pin(pin, -1);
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
