/*
 * Usage: program KIND
 * Runs for about 10 ms. On the new side, the command or one of its zones is 10% to 15% slower, as KIND says.
 */
#include "work.h"

#include <fcntl.h>
#include <stdlib.h>
#include <stint/stint.h>
#include <string.h>
#include <unistd.h>

static void steady(void) {
    work_compute(by_side(8000000, 9100000));
}

/* Every tenth run takes ten times as long. The file RUNS counts them. */
static void rare_run(void) {
    const char *path = getenv("RUNS");
    int runs = path ? open(path, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
    if (runs < 0 || write(runs, "x", 1) != 1)
        abort();
    work_compute(lseek(runs, 0, SEEK_END) % 10 ? 8000000 : by_side(8000000, 80000000));
    close(runs);
}

static void sleeping(void) {
    work_compute(8000000);
    usleep((useconds_t)by_side(1, 1400));
}

static void system_calls(void) {
    work_call_kernel(by_side(40000, 46000));
}

static void page_faults(void) {
    work_fault(by_side(3000, 3450));
}

static void one_thread(void) {
    work_on_two_threads(work_compute, 2000000, by_side(8000000, 9400000));
}

static void lock_waits(void) {
    work_on_two_threads(work_locked, by_side(4000000, 4600000), by_side(4000000, 4600000));
}

static void serve(long calls, long every, long extra) {
    for (long call = 1; call <= calls; call++) {
        STINT_ZONE("request");
        work_compute(call % every ? 20000 : 20000 + extra);
    }
}

/* The command as a whole gets only 0.6% slower. */
static void small_zone(void) {
    serve(20, 1, by_side(0, 2400));
    work_compute(7600000);
}

static void zone_tail(void) {
    serve(400, 100, by_side(0, 240000));
}

static void more_calls(void) {
    serve(by_side(400, 448), 1, 0);
}

static void new_zone(void) {
    serve(400, 1, 0);
    if (by_side(0, 1)) {
        STINT_ZONE("validate");
        work_compute(1100000);
    }
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } kinds[] = {{"steady", steady},           {"rare_run", rare_run},
                 {"sleeping", sleeping},       {"system_calls", system_calls},
                 {"page_faults", page_faults}, {"one_thread", one_thread},
                 {"lock_waits", lock_waits},   {"small_zone", small_zone},
                 {"zone_tail", zone_tail},     {"more_calls", more_calls},
                 {"new_zone", new_zone}};
    for (size_t i = 0; argc == 2 && i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(argv[1], kinds[i].name) == 0) {
            kinds[i].run();
            return 0;
        }
    }
    return 2;
}
