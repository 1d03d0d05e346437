#include "work.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

long by_side(long old_amount, long new_amount) {
    const char *side = getenv("SIDE");
    return side && strcmp(side, "new") == 0 ? new_amount : old_amount;
}

/* Each step waits for the last, also across calls, so the cost is in proportion to the steps. */
void work_compute(long steps) {
    static _Thread_local uint64_t kept = 3;
    uint64_t state = kept;
    for (long step = 0; step < steps; step++) {
        state *= state | 1;
        __asm__ volatile("" : "+r"(state));
    }
    kept = state;
}

/* The links are those of a linear congruential generator, which visits every line in one cycle. */
void work_miss_cache(long loads) {
    enum { LINES = 1 << 18 };
    static struct { _Alignas(64) uint32_t next; } lines[LINES];
    static uint32_t at;
    if (!lines[0].next)
        for (uint32_t i = 0; i < LINES; i++)
            lines[i].next = (i * 1664525 + 1013904223) % LINES;
    for (long load = 0; load < loads; load++)
        at = lines[at].next;
}

void work_call_kernel(long calls) {
    for (long call = 0; call < calls; call++)
        getppid();
}

void work_fault(long pages) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    for (long i = 0; i < pages; i++) {
        char *memory = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            abort();
        *(volatile char *)memory = 1;
        munmap(memory, page);
    }
}

void work_locked(long steps) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    work_compute(steps);
    pthread_mutex_unlock(&lock);
}

struct job {
    void (*work)(long);
    long amount;
};

static void *job_run(void *context) {
    const struct job *job = context;
    job->work(job->amount);
    return NULL;
}

void work_on_two_threads(void (*work)(long), long here, long there) {
    pthread_t thread;
    struct job job = {work, there};
    if (pthread_create(&thread, NULL, job_run, &job) != 0)
        abort();
    work(here);
    pthread_join(thread, NULL);
}
