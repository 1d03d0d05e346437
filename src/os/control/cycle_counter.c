#include "os/control/cycle_counter.h"

#include <sys/syscall.h>
#include <unistd.h>

/* The first published form of perf_event_attr, which every kernel takes. musl comes without the kernel's headers. */
struct perf_event_first_version {
    uint32_t type, size;
    uint64_t config, sample_period, sample_type, read_format;
    uint64_t disabled : 1, inherit : 1, pinned : 1, exclusive : 1, exclude_user : 1, exclude_kernel : 1, exclude_hv : 1;
    uint64_t rest[2];
};

/* Type 0 and config 0 are the hardware's cycles. An unprivileged process may count only its own code. */
int cycle_counter_open(void) {
    enum { CLOSE_ON_EXEC = 1 << 3 };
    struct perf_event_first_version event = {.size = sizeof event, .pinned = 1, .exclude_kernel = 1, .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, (unsigned long)CLOSE_ON_EXEC);
}

uint64_t cycle_counter_read(int counter) {
    uint64_t cycles;
    return counter >= 0 && read(counter, &cycles, sizeof cycles) == sizeof cycles ? cycles : 0;
}
