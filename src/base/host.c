#include "base/host.h"

#include "base/memory.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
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

void host_describe(struct host *host) {
    *host = (struct host){0};
    gethostname(host->name, sizeof host->name - 1);
    host_read_cpu(host);
    cpu_set_t allowed[8];
    if (sched_getaffinity(0, sizeof allowed, allowed) == 0)
        host->cores = (unsigned)CPU_COUNT_S(sizeof allowed, allowed);
    else
        host->cores = (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
}

long host_rank(void) {
    /* Slurm comes last: under mpirun inside a job, every rank inherits the same SLURM_PROCID. */
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"};
    for (size_t index = 0; index < COUNT_OF(variables); index++) {
        const char *value = getenv(variables[index]);
        size_t digits = value ? strspn(value, "0123456789") : 0;
        if (digits > 0 && digits < 10 && value[digits] == '\0')
            return strtol(value, NULL, 10);
    }
    return -1;
}
