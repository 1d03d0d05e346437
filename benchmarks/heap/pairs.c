/*
 * pairs THREADS PATHS FILE writes the nanoseconds that a thread takes for a malloc and its free, 20 frames deep. With
 * one path every stack is the same. With two they take turns, and have none of those 20 frames in common.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PAIRS = 400000, MOST_THREADS = 2 };

#define FRAME(name, callee)                                   \
    static __attribute__((noinline)) void name(size_t size) { \
        callee(size);                                         \
        __asm__ volatile("# " #name);                         \
    }
#define FIVE(name, callee) \
    FRAME(name##1, callee) FRAME(name##2, name##1) FRAME(name##3, name##2) FRAME(name##4, name##3) FRAME(name, name##4)
#define TWENTY(name) FIVE(name##a, PAIR) FIVE(name##b, name##a) FIVE(name##c, name##b) FIVE(name, name##c)
#define PAIR(size) free(malloc(size))
TWENTY(one)
TWENTY(other)

static long paths;
static pthread_barrier_t start;

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void *run(void *ns) {
    pthread_barrier_wait(&start);
    double began = now_ns();
    for (size_t i = 0; i < PAIRS; i++)
        (paths > 1 && i % 2 ? other : one)(16 + i % 8 * 16);
    *(double *)ns = (now_ns() - began) / PAIRS;
    return NULL;
}

int main(int argc, char **argv) {
    long count = argc == 4 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    paths = strtol(argv[2], NULL, 10);
    pthread_barrier_init(&start, NULL, (unsigned)count);
    pthread_t second;
    double ns[MOST_THREADS] = {0};
    if (count > 1 && pthread_create(&second, NULL, run, &ns[1]) != 0)
        return 1;
    run(&ns[0]);
    if (count > 1)
        pthread_join(second, NULL);
    FILE *file = fopen(argv[3], "w");
    return !file || fprintf(file, "%g\n", (ns[0] + ns[1]) / (double)count) < 0 || fclose(file) != 0;
}
