/*
 * killed_slow TIMES NS: that many children record until SIGKILL, which comes within NS. Each call is the slowest so
 * far, so a child spends much of its time in replacing a kept one. Call n starts at n ms, lasts 20 + n µs, and has n
 * written all over its tag.
 */
#include "kill_timer.h"

#include <stint/stint.h>

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static uint64_t now_ns;

static uint64_t fake_clock(void) {
    return now_ns;
}

static _Noreturn void record_until_killed(long ns) {
    for (uint64_t n = 1;; n++) {
        char tag[56] = "";
        memset(tag, 'a' + (int)(n % 26), sizeof tag - 1);
        now_ns = n * 1000000;
        STINT_ZONE("call");
        stint_tag(tag);
        now_ns += (20 + n) * 1000;
        if (n == 10)
            kill_within(ns);
    }
}

int main(int argc, char **argv) {
    if (argc != 3 || stint_set_clock(fake_clock) != 0)
        return 2;
    unsigned seed = 1;
    for (int times = atoi(argv[1]); times > 0; times--) {
        long ns = 1 + rand_r(&seed) % atol(argv[2]);
        pid_t child = fork();
        if (child == 0)
            record_until_killed(ns);
        if (child < 0 || waitpid(child, NULL, 0) != child)
            return 1;
    }
    return 0;
}
