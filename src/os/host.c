#include "os/host.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>

/* Not from /proc/cpuinfo, which some kernels take milliseconds to make. */
static void host_read_cpu(struct host *host) {
    unsigned words[13] = {0};
    for (unsigned part = 0; part < 3; part++)
        __cpuid(0x80000002 + part, words[4 * part], words[4 * part + 1], words[4 * part + 2], words[4 * part + 3]);
    const char *brand = (const char *)words;
    brand += strspn(brand, " ");
    size_t length = strlen(brand);
    while (length > 0 && brand[length - 1] == ' ')
        length--;
    memcpy(host->cpu, brand, length);
}
#else
/* Arm has no brand string, but its identification register tells models apart. */
static void host_read_cpu(struct host *host) {
    FILE *file = fopen("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", "re");
    if (!file)
        return;
    char identity[32];
    if (fscanf(file, "%31s", identity) == 1)
        snprintf(host->cpu, sizeof host->cpu, "AArch64 MIDR %s", identity);
    fclose(file);
}
#endif

unsigned host_cores(void) {
    cpu_set_t allowed[8];
    long count = sched_getaffinity(0, sizeof allowed, allowed) == 0 ? CPU_COUNT_S(sizeof allowed, allowed)
                                                                    : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

void host_describe(struct host *host) {
    *host = (struct host){.cores = host_cores()};
    gethostname(host->name, sizeof host->name - 1);
    host_read_cpu(host);
}
