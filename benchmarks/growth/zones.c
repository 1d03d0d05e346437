/* Usage: zones SHAPE SIZE. Records in a shape whose cost should be proportional to SIZE. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <stint/stint.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *numbered(long number, int width) {
    static _Thread_local char name[4096];
    snprintf(name, sizeof name, "zone %0*ld", width, number);
    return name;
}

static void siblings(long size, int width) {
    for (long number = 0; number < size; number++) {
        stint_begin(numbered(number, width));
        stint_end();
    }
}

static void names(long size) {
    siblings(size, 1);
}

static void long_names(long size) {
    siblings(size, 4000);
}

static void deep(long size) {
    for (long tree = 0; tree < size; tree++) {
        for (long depth = 0; depth < 1000; depth++)
            stint_begin(numbered(tree + depth % 7, 1));
        for (long depth = 0; depth < 1000; depth++)
            stint_end();
    }
}

static void calls(long size) {
    for (long call = 0; call < size; call++) {
        STINT_ZONE("call");
        STINT_VALUE("value", (double)call * 1.0001);
    }
}

static void counters(long size) {
    STINT_ZONE("outer");
    for (long number = 0; number < size; number++)
        stint_count(numbered(number, 1), 1);
}

static void counted_zones(long size) {
    for (long number = 0; number < size; number++) {
        stint_begin(numbered(number, 1));
        stint_count(numbered(number, 1), 1);
        stint_end();
    }
}

static void marks(long size) {
    for (long number = 0; number < size; number++)
        stint_mark(numbered(number, 1));
}

static void spans(long size) {
    uint64_t start = stint_now();
    for (long number = 0; number < size; number++)
        stint_record(numbered(number % 100, 1), start);
}

static void *work(void *unused) {
    names(200);
    return unused;
}

static void threads(long size) {
    pthread_t started[256];
    for (long left = size; left > 0; left -= 256) {
        long count = left < 256 ? left : 256;
        for (long index = 0; index < count; index++)
            if (pthread_create(&started[index], NULL, work, NULL))
                exit(1);
        for (long index = 0; index < count; index++)
            pthread_join(started[index], NULL);
    }
}

static void processes(long size) {
    for (long index = 0; index < size; index++) {
        if (fork() == 0) {
            names(20);
            exit(0);
        }
        if (wait(NULL) < 0)
            exit(1);
    }
}

/* Lasts long enough to be cut into intervals. */
static void server(long size) {
    for (long tick = 0; tick < size; tick++) {
        names(200);
        usleep(1000);
    }
}

static void *volatile block;
static volatile int latest;

typedef void step(long number);
static step *const steps[16][2];

/* The bits of a number choose its callers, so each allocates on a stack of its own. Recursion would be folded. */
#define DESCEND(level, number) \
    ((level) < 16 ? steps[(level) % 16][(number) >> (level)&1](number) : free(block = malloc(16)))

/* The store makes each function different, and its call no jump. */
#define STEP(level, bit)                            \
    static void step_##level##_##bit(long number) { \
        DESCEND((level) + 1, number);               \
        latest = 2 * (level) + (bit);               \
    }
#define DEFINE_STEPS(level) STEP(level, 0) STEP(level, 1)
#define LIST_STEPS(level) {step_##level##_0, step_##level##_1},
#define LEVELS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
LEVELS(DEFINE_STEPS)
static step *const steps[16][2] = {LEVELS(LIST_STEPS)};

static void stacks(long size) {
    for (long number = 0; number < size; number++)
        DESCEND(0, number);
}

int main(int count, char **words) {
    static const struct {
        const char *name;
        void (*record)(long size);
    } shapes[] = {{"names", names},       {"long-names", long_names},       {"deep", deep},     {"calls", calls},
                  {"counters", counters}, {"counted-zones", counted_zones}, {"marks", marks},   {"spans", spans},
                  {"threads", threads},   {"processes", processes},         {"server", server}, {"stacks", stacks}};
    for (size_t index = 0; count == 3 && index < sizeof shapes / sizeof *shapes; index++)
        if (strcmp(words[1], shapes[index].name) == 0) {
            shapes[index].record(strtol(words[2], NULL, 10));
            return 0;
        }
    return 2;
}
