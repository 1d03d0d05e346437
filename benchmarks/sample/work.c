/* Usage: work compute|thread|process  Prints the seconds that one piece of that work takes. */
#include "common.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The table fills a part of the caches, so that what a sampler evicts counts too. */
enum { DEPTH = 20, TABLE_SIZE = 1 << 14, STEPS = 40000000 };

static uint32_t table[TABLE_SIZE];

static OWN_FRAME uint32_t descend(int depth) {
    uint32_t value = 1;
    if (depth)
        value = descend(depth - 1);
    for (uint32_t i = 0; !depth && i < STEPS; i++)
        value = table[value >> 18] += value * 0x9e3779b1U + i;
    __asm__ volatile("" : "+r"(value));
    return value;
}

static bool compute(void) {
    descend(DEPTH);
    return true;
}

static void *do_nothing(void *context) {
    return context;
}

static bool start_thread(void) {
    pthread_t thread;
    return pthread_create(&thread, NULL, do_nothing, NULL) == 0 && pthread_join(thread, NULL) == 0;
}

static bool start_process(void) {
    pid_t child = fork();
    if (child == 0) {
        execl("/bin/true", "true", NULL);
        _exit(1);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static int time_work(bool (*work)(void), int count) {
    int64_t start = now();
    for (int i = 0; i < count; i++)
        if (!work())
            return 1;
    printf("%.9f\n", (double)(now() - start) / 1e9 / count);
    return 0;
}

int main(int argc, char **argv) {
    return argc != 2                         ? 1
           : strcmp(argv[1], "thread") == 0  ? time_work(start_thread, 1000)
           : strcmp(argv[1], "process") == 0 ? time_work(start_process, 100)
                                             : time_work(compute, 1);
}
