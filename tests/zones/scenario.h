/* Programs whose first argument picks a scenario, and whose clock moves only when they say so. */
#ifndef STINT_TESTS_SCENARIO_H
#define STINT_TESTS_SCENARIO_H

#include <stint/stint.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __LINE__))

static _Noreturn void check_failed(const char *condition, int line) {
    fprintf(stderr, "line %d: %s\n", line, condition);
    _exit(99);
}

/* Each thread has its own time, so that threads' figures are exact too. */
static _Thread_local uint64_t fake_ns = 1;
static _Thread_local unsigned long clock_reads;
static const char *argument;

static uint64_t fake_clock(void) {
    clock_reads++;
    return fake_ns;
}

static inline void pass(uint64_t ns) {
    fake_ns += ns;
}

static inline void zone_of(const char *name, uint64_t ns) {
    stint_begin(name);
    pass(ns);
    stint_end();
}

static inline pthread_t start_thread(void *(*work)(void *), void *given) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, given) == 0);
    return thread;
}

static inline void run_thread(void *(*work)(void *), void *given) {
    pthread_join(start_thread(work, given), NULL);
}

struct scenario {
    const char *name;
    void (*run)(void);
};

#define SCENARIO(name) \
    { #name, name }

/* With REAL_CLOCK set the same scenarios go through the fast path, which a replaced clock never takes. */
static int play(const struct scenario *scenarios, int argc, char **argv) {
    if (!getenv("REAL_CLOCK"))
        CHECK(stint_set_clock(fake_clock) == 0);
    CHECK(argc > 1);
    argument = argv[2];
    while (scenarios->name && strcmp(scenarios->name, argv[1]) != 0)
        scenarios++;
    CHECK(scenarios->name);
    scenarios->run();
    return 0;
}

#endif
