/* Threads that work and wait in different ways. Each prints its name, and the seconds from its creation to its end. */
#include "common.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { MILLISECOND = 1000000, ROUNDS = 100 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void work(void) {
    spin_until(now() + 5 * MILLISECOND);
}

static void rest(void) {
    usleep(8000);
}

static void alternate(void) {
    spin_until(now() + MILLISECOND / 2);
    usleep(2000);
}

static void contend(void) {
    pthread_mutex_lock(&lock);
    spin_until(now() + 2 * MILLISECOND);
    pthread_mutex_unlock(&lock);
}

static void work_briefly(void) {
    spin_until(now() + MILLISECOND / 2);
}

static struct thread {
    const char *name;
    void (*round)(void);
    pthread_t handle;
    int64_t start, end;
} threads[] = {{.name = "working", .round = work},          {.name = "sleeping", .round = rest},
               {.name = "alternating", .round = alternate}, {.name = "locking_a", .round = contend},
               {.name = "locking_b", .round = contend},     {.name = "brief", .round = work_briefly}};

static void *live(void *context) {
    struct thread *thread = context;
    pthread_setname_np(pthread_self(), thread->name);
    for (int i = 0; i < ROUNDS; i++)
        thread->round();
    thread->end = now();
    return NULL;
}

int main(void) {
    int64_t start = now();
    struct thread *end = threads + sizeof threads / sizeof *threads;
    for (struct thread *thread = threads; thread < end; thread++) {
        thread->start = now();
        if (pthread_create(&thread->handle, NULL, live, thread) != 0)
            return 1;
    }
    for (struct thread *thread = threads; thread < end; thread++) {
        pthread_join(thread->handle, NULL);
        printf("%s %f\n", thread->name, (double)(thread->end - thread->start) / 1e9);
    }
    printf("main %f\n", (double)(now() - start) / 1e9);
    return 0;
}
