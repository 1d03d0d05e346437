#include "os/resident.h"

#include "os/file_io.h"
#include "os/guards.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int64_t bytes_after(const char *status, const char *key) {
    const char *line = strstr(status, key);
    return line ? strtoll(line + strlen(key), NULL, 10) * 1024 : 0;
}

/* The kernel's figure can fall a little, since it sums its counters lazily. A forked child has a peak of its own. */
static int64_t highest_so_far(int64_t peak) {
    static int64_t most;
    static pid_t owner;
    if (__atomic_exchange_n(&owner, getpid(), __ATOMIC_RELAXED) != getpid())
        __atomic_store_n(&most, 0, __ATOMIC_RELAXED);
    int64_t known = __atomic_load_n(&most, __ATOMIC_RELAXED);
    while (peak > known && !__atomic_compare_exchange_n(&most, &known, peak, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return peak > known ? peak : known;
}

/* getrusage would give the peak of whatever program spawned this one, if that was higher. */
struct resident resident_read(void) {
    GUARDED_IO;
    char status[4096];
    if (!file_read_start("/proc/thread-self/status", status, sizeof status))
        *status = '\0';
    return (struct resident){bytes_after(status, "\nVmRSS:"), highest_so_far(bytes_after(status, "\nVmHWM:"))};
}
