#include "os/resident.h"

#include "os/file_io.h"
#include "os/guards.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* getrusage would give the peak of whatever program spawned this one, if that was higher. */
static uint64_t read_peak_bytes(void) {
    GUARDED_IO;
    char status[4096];
    const char *line =
        file_read_start("/proc/thread-self/status", status, sizeof status) ? strstr(status, "\nVmHWM:") : NULL;
    return line ? strtoull(line + strlen("\nVmHWM:"), NULL, 10) * 1024 : 0;
}

/* The kernel's figure can fall a little, since it sums its counters lazily. A forked child has a peak of its own. */
uint64_t resident_peak_bytes(void) {
    static uint64_t most;
    static pid_t owner;
    if (__atomic_exchange_n(&owner, getpid(), __ATOMIC_RELAXED) != getpid())
        __atomic_store_n(&most, 0, __ATOMIC_RELAXED);
    uint64_t peak = read_peak_bytes(), known = __atomic_load_n(&most, __ATOMIC_RELAXED);
    while (peak > known && !__atomic_compare_exchange_n(&most, &known, peak, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return peak > known ? peak : known;
}
