/* calls SHAPE ROUNDS prints the nanoseconds per call of functions that do next to nothing, in the median batch. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CALLED __attribute__((noinline))
#define UNSEEN __attribute__((no_instrument_function))

enum { BATCH = 30000, MOST_ROUNDS = 1000, KINDS = 1000 };

static volatile unsigned sink;

CALLED static void leaf(void) {
    sink = 1;
}

CALLED static void middle(void) {
    leaf();
    sink = 2;
}

CALLED static void outer(void) {
    middle();
    sink = 3;
}

// clang-format off
#define TEN(each, n) each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) \
                     each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define HUNDRED(each, n) TEN(each, n##0) TEN(each, n##1) TEN(each, n##2) TEN(each, n##3) TEN(each, n##4) \
                         TEN(each, n##5) TEN(each, n##6) TEN(each, n##7) TEN(each, n##8) TEN(each, n##9)
#define THOUSAND(each) HUNDRED(each, 10) HUNDRED(each, 11) HUNDRED(each, 12) HUNDRED(each, 13) HUNDRED(each, 14) \
                       HUNDRED(each, 15) HUNDRED(each, 16) HUNDRED(each, 17) HUNDRED(each, 18) HUNDRED(each, 19)
#define DEFINE(n) CALLED static void kind_##n(void) { sink = n; }
#define LIST(n) kind_##n,
THOUSAND(DEFINE)
static void (*const kinds[KINDS])(void) = {THOUSAND(LIST)};
// clang-format on

static void one(void) {
    for (int i = 0; i < BATCH; i++)
        leaf();
}

static void nested(void) {
    for (int i = 0; i < BATCH / 3; i++)
        outer();
}

static void many(void) {
    for (int i = 0; i < BATCH; i++)
        kinds[i * 7 % KINDS]();
}

UNSEEN static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

UNSEEN static int compare(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

int main(int count, char **arguments) {
    size_t rounds = count == 3 ? strtoul(arguments[2], NULL, 10) : 0;
    if (rounds < 1 || rounds > MOST_ROUNDS)
        return 2;
    void (*batch)(void) = strcmp(arguments[1], "one") == 0 ? one : strcmp(arguments[1], "nested") == 0 ? nested : many;
    double times[MOST_ROUNDS];
    for (size_t i = 0; i < rounds; i++) {
        double start = now_ns();
        batch();
        times[i] = (now_ns() - start) / BATCH;
    }
    qsort(times, rounds, sizeof *times, compare);
    printf("%f\n", times[rounds / 2]);
    return 0;
}
