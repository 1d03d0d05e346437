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

/* getrusage would give the peak of whatever program spawned this one, if that was higher. */
struct resident resident_read(void) {
    GUARDED_IO;
    char status[4096];
    if (!file_read_start("/proc/thread-self/status", status, sizeof status))
        return (struct resident){0};
    return (struct resident){bytes_after(status, "\nVmRSS:"), bytes_after(status, "\nVmHWM:")};
}
