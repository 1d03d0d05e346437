#include "os/counter.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A point is good to about 10 ns, so this long a base gives the tick within 0.05%. */
enum { SHORTEST_BASE_NS = 50000, LONGEST_UNNOTICED_SLEEP_NS = 1000000 };

#if defined(__x86_64__)
const char counter_name[] = "tsc";
const char counter_cycle_kind[] = "reference cycles of the time-stamp counter, not core cycles";

/* Linux lists the counter only while it finds it steady and in step across cores. */
bool counter_is_trusted(void) {
    char sources[256] = " ";
    int file = open("/sys/devices/system/clocksource/clocksource0/available_clocksource", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, sources + 1, sizeof sources - 2);
    close(file);
    return length > 0 && strstr(sources, " tsc ");
}
#elif defined(__aarch64__)
const char counter_name[] = "cntvct";
const char counter_cycle_kind[] = "ticks of the generic timer, not core cycles";

/* The architecture requires one fixed-rate counter for the whole system. */
bool counter_is_trusted(void) {
    return true;
}
#else
const char counter_name[] = "CLOCK_MONOTONIC";
const char counter_cycle_kind[] = "nanoseconds";

bool counter_is_trusted(void) {
    return false;
}
#endif

/* The tightest of a few tries, since any one may be interrupted. */
struct clock_point clock_point_now(void) {
    struct clock_point point = {0};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 5; attempt++) {
        uint64_t before = counter_read(), ns = clock_read_ns(CLOCK_MONOTONIC), after = counter_read();
        uint64_t since_boot = clock_read_ns(CLOCK_BOOTTIME), spent = counter_read() - before;
        if (spent < tightest) {
            tightest = spent;
            point = (struct clock_point){before + (after - before) / 2, ns, since_boot - ns};
        }
    }
    return point;
}

double counter_tick_ns(struct clock_point origin) {
    struct clock_point now = clock_point_now();
    bool slept = (int64_t)(now.suspended_ns - origin.suspended_ns) > LONGEST_UNNOTICED_SLEEP_NS;
    if (slept || now.ticks < origin.ticks || now.ns < origin.ns)
        origin = now;
    while (now.ns - origin.ns < SHORTEST_BASE_NS)
        now = clock_point_now();
    return (double)(now.ns - origin.ns) / (double)(now.ticks - origin.ticks);
}
