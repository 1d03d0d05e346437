/* A benchmark that goes wrong in the way that FAULT names, between two sound ones. */
#include "fake_clock.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int fault_is(const char *name) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static void spin(stint_bench *b) {
    STINT_LOOP(b) {
        spend(1000);
    }
}

static void go_wrong_inside(stint_bench *b) {
    if (fault_is("crash")) {
        fputs("the index is damaged\n", stderr);
        raise(SIGKILL);
    }
    if (fault_is("exit"))
        _exit(0);
    while (fault_is("hang"))
        pause();
    if (fault_is("fail"))
        stint_bench_fail(b, "wrong answer");
}

STINT_BENCH(before, b) {
    spin(b);
}

STINT_BENCH(subject, b) {
    if (fault_is("no loop"))
        return;
    if (fault_is("skip"))
        stint_bench_skip(b, "no such device");
    if (fault_is("argument"))
        stint_bench_integer(b, "size");
    if (fault_is("buffer"))
        stint_bench_buffer(b, SIZE_MAX, 1);
    unsigned count = 0;
    STINT_LOOP(b) {
        spend(1000);
        if (++count == 150)
            go_wrong_inside(b);
        if (count == 150 && fault_is("break"))
            break;
    }
    if (fault_is("two loops"))
        spin(b);
}

STINT_BENCH_THREADS(crowd, b, "3") {
    fake_ns = 0;
    if (stint_bench_thread(b) == 2 && fault_is("one thread skips")) {
        stint_bench_skip(b, "too few cores");
        return;
    }
    STINT_LOOP(b) {
        spend(500000);
        if (stint_bench_thread(b) == 0 ? fault_is("first thread breaks") : fault_is("other threads break"))
            break;
    }
}

STINT_BENCH(after, b) {
    spin(b);
}

int main(int argc, char **argv) {
    int is_fresh = getenv("STINT_BENCH_CHANNEL") != NULL;
    if (is_fresh && fault_is("start"))
        return 7;
    int status = stint_bench_main(argc, argv);
    return is_fresh && fault_is("end") ? 9 : status;
}
