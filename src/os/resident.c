#include "os/resident.h"

#include "os/file_io.h"
#include "os/guards.h"

#include <stdlib.h>
#include <string.h>

/* getrusage would give the peak of whatever program spawned this one, if that was higher. */
uint64_t resident_peak_bytes(void) {
    GUARDED_IO;
    char status[4096];
    const char *line =
        file_read_start("/proc/thread-self/status", status, sizeof status) ? strstr(status, "\nVmHWM:") : NULL;
    return line ? strtoull(line + strlen("\nVmHWM:"), NULL, 10) * 1024 : 0;
}
