/*
 * killed TIMES NS: that many children record until SIGKILL, which comes within NS. Prints each one's id, and the zones
 * that it knew finished.
 */
#include "kill_timer.h"

#include <stint/stint.h>

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

struct finished {
    volatile long outer, inner;
};

static _Noreturn void record_until_killed(struct finished *finished, long ns) {
    kill_within(ns);
    for (;;) {
        STINT_BEGIN("outer");
        STINT_BEGIN("inner");
        STINT_ITEMS(3);
        STINT_VALUE("queue", (double)(finished->inner % 7));
        STINT_END();
        finished->inner++;
        STINT_END();
        finished->outer++;
    }
}

int main(int argc, char **argv) {
    struct finished *finished = mmap(NULL, sizeof *finished, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (argc != 3 || finished == MAP_FAILED)
        return 2;
    unsigned seed = 1;
    for (int times = atoi(argv[1]); times > 0; times--) {
        *finished = (struct finished){0};
        long ns = 1 + rand_r(&seed) % atol(argv[2]);
        pid_t child = fork();
        if (child == 0)
            record_until_killed(finished, ns);
        int status = 0;
        if (child < 0 || waitpid(child, &status, 0) != child || !WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL)
            return 1;
        printf("%d %ld %ld\n", child, finished->outer, finished->inner);
    }
    return 0;
}
