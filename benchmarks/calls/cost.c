/* Prints what a call to a library takes, in nanoseconds and in multiples of two clock reads. Their bursts take turns.
 */
#include "os/counter.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BURST = 30000, ROUNDS = 41 };

__attribute__((visibility("default"))) int empty_call(int number);

static volatile uint64_t sink;

static void calls(void) {
    for (int i = 0; i < BURST; i++)
        empty_call(i);
}

static void reads(void) {
    for (int i = 0; i < BURST; i++) {
        uint64_t start = counter_read();
        sink = counter_read() - start;
    }
}

static double each_ns(void (*burst)(void)) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    burst();
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / (double)BURST;
}

static int by_value(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

int main(void) {
    double figures[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        figures[0][round] = each_ns(calls);
        figures[1][round] = figures[0][round] / each_ns(reads);
    }
    for (size_t i = 0; i < 2; i++) {
        qsort(figures[i], ROUNDS, sizeof **figures, by_value);
        printf("%f\n", figures[i][ROUNDS / 2]);
    }
    return 0;
}
