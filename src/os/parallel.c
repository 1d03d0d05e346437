#include "os/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

enum { STACK_SIZE = 1 << 20 };

struct thread {
    pthread_t handle;
    void (*job)(void *item);
    void *item;
    const cpu_set_t *allowed; /* NULL if unknown */
};

static void *start(void *argument) {
    const struct thread *thread = argument;
    if (thread->allowed)
        sched_setaffinity(0, sizeof *thread->allowed, thread->allowed);
    thread->job(thread->item);
    return NULL;
}

/* Linux may start a thread on its creator's core, and leave it there for longer than a short job takes. */
static bool start_elsewhere(pthread_attr_t *attributes, cpu_set_t *allowed) {
    int own = sched_getcpu();
    if (own < 0 || sched_getaffinity(0, sizeof *allowed, allowed) || CPU_COUNT(allowed) < 2)
        return false;
    cpu_set_t others = *allowed;
    CPU_CLR((size_t)own, &others);
    return pthread_attr_setaffinity_np(attributes, sizeof others, &others) == 0;
}

void threads_run(void (*job)(void *item), void *items, size_t count, size_t size) {
    struct thread threads[THREAD_LIMIT];
    cpu_set_t allowed;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool placed = count > 1 && start_elsewhere(&attributes, &allowed);
    size_t started = 1;
    for (; started < count; started++) {
        struct thread *thread = &threads[started];
        *thread =
            (struct thread){.job = job, .item = (char *)items + started * size, .allowed = placed ? &allowed : NULL};
        if (pthread_create(&thread->handle, &attributes, start, thread))
            break;
    }
    pthread_attr_destroy(&attributes);
    job(items);
    for (size_t index = 1; index < count; index++)
        if (index < started)
            pthread_join(threads[index].handle, NULL);
        else
            job((char *)items + index * size);
}
