/* What the sampled programs share. */
#ifndef STINT_TESTS_SAMPLE_PROGRAM_H
#define STINT_TESTS_SAMPLE_PROGRAM_H

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A function that keeps its name and its frame. */
#ifdef __clang__
#define FRAME __attribute__((noinline, unused)) static
#else
#define FRAME __attribute__((noipa, unused)) static
#endif

#define CHECK(condition) check(condition, #condition, __LINE__)
#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline void check(bool holds, const char *condition, int line) {
    if (holds)
        return;
    fprintf(stderr, "line %d: %s is false, with errno %d\n", line, condition, errno);
    _exit(1);
}

static inline double ms_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline double cpu_ms(void) {
    return ms_on(CLOCK_THREAD_CPUTIME_ID);
}

/*
 * Repeats a statement for so much CPU time. It seldom reads the CPU clock, because on a busy machine that lets the
 * kernel switch threads between its ticks, where timers miss them.
 */
#define FOR_CPU_MS(ms)                                                         \
    for (double end_ = cpu_ms() + (ms), left_; (left_ = end_ - cpu_ms()) > 0;) \
        for (double due_ = ms_on(CLOCK_MONOTONIC) + left_; ms_on(CLOCK_MONOTONIC) < due_;)

FRAME void burn(double ms) {
    FOR_CPU_MS(ms)
        for (volatile int i = 0; i < 30000; i++)
            continue;
}

static inline pthread_t start_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}

static inline int status_of(pid_t child) {
    int status = 0;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    return status;
}

struct scene {
    const char *name;
    void (*play)(void);
};

#define SCENE(name) \
    { #name, name }

static char **arguments;

/* Plays the scene that the first argument names. */
static inline int play(const struct scene *scenes, size_t count, char **argv) {
    arguments = argv;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; argv[1] && i < count; i++) {
        if (strcmp(scenes[i].name, argv[1]) == 0) {
            scenes[i].play();
            return 0;
        }
    }
    return 2;
}

static inline void exec_scene(const char *name) {
    execl(arguments[0], arguments[0], name, NULL);
    CHECK(false);
}

#endif
