#include "bench/thread_group.h"

#include "base/random.h"
#include "bench/arguments.h"
#include "bench/stopwatch.h"
#include "os/control/affinity.h"
#include "os/this_thread.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum thread_group_stage { THREAD_GROUP_BEFORE_LOOP, THREAD_GROUP_IN_LOOP, THREAD_GROUP_AFTER_LOOP };

struct stint_bench {
    _Alignas(128) struct stopwatch watch; /* threads share no cache line while they are timed */
    struct bench_sample sample;
    enum thread_group_stage stage;
    struct thread_group *group;
    unsigned number;
    pthread_t thread;
    ARRAY(void *) buffers;
};

struct thread_group {
    const struct benchmark *benchmark;
    size_t size;
    sample_handler *handler;
    void *context;
    stint_bench *threads; /* the first is the leader, which calls the handler */
    unsigned count;
    atomic_uint at_barrier;
    uint64_t samples;
    double allocations, counted_iterations; /* on all threads */

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t arrived, released;
    unsigned waiting, returned;
    uint64_t generation, iterations;
    bool closed;           /* no sample is to come */
    struct affinity taken; /* the CPUs of the threads that are at the barrier */
    bool shares_cpus;
    struct answer *ending;
};

/* The first reason is kept, except that a failure overrules a skip. */
static void thread_group_end(struct thread_group *group, enum answer_kind kind, const char *reason,
                             const char *detail) {
    pthread_mutex_lock(&group->lock);
    if (kind > group->ending->kind) {
        group->ending->kind = kind;
        snprintf(group->ending->reason, sizeof group->ending->reason, "%s%s", reason ? reason : "", detail);
    }
    pthread_mutex_unlock(&group->lock);
}

/* Latency is each thread's own time. Throughput counts all threads, over the timed share of their common span. */
static struct bench_sample thread_group_pool_samples(const struct thread_group *group) {
    struct bench_sample all = {0};
    uint64_t started = UINT64_MAX, stopped = 0;
    double count = group->count, elapsed = 0;
    for (const stint_bench *thread = group->threads; thread < group->threads + group->count; thread++) {
        all.time += thread->sample.time / count;
        all.cpu += thread->sample.cpu / count;
        elapsed += thread->sample.elapsed;
        started = thread->watch.wall.started < started ? thread->watch.wall.started : started;
        stopped = thread->watch.wall.stopped > stopped ? thread->watch.wall.stopped : stopped;
    }
    all.elapsed = (double)(stopped - started);
    all.period = elapsed > 0 ? all.time * (all.elapsed / elapsed) : 0;
    return all;
}

static void thread_group_release(struct thread_group *group, uint64_t iterations) {
    pthread_mutex_lock(&group->lock);
    /* If the leader has left its loop early, others may still be at the previous barrier. */
    if (iterations > 0) {
        group->at_barrier = 0;
        group->taken = (struct affinity){0};
        group->shares_cpus = false;
    }
    group->waiting = 0;
    group->iterations = iterations;
    group->closed = iterations == 0;
    group->generation++;
    pthread_cond_broadcast(&group->released);
    pthread_mutex_unlock(&group->lock);
}

/* The first sample counts only until there is another, since it has what is allocated just once. */
static void thread_group_count_allocations(struct thread_group *group) {
    if (++group->samples == 2)
        group->allocations = group->counted_iterations = 0;
    for (const stint_bench *thread = group->threads; thread < group->threads + group->count; thread++) {
        group->allocations += (double)thread->watch.allocations.timed;
        group->counted_iterations += (double)thread->watch.iterations;
    }
    group->ending->allocations = group->allocations / group->counted_iterations;
    group->ending->counted = true;
}

static uint64_t thread_group_lead(struct thread_group *group, bool has_sample) {
    pthread_mutex_lock(&group->lock);
    while (group->waiting + group->returned < group->count - 1)
        pthread_cond_wait(&group->arrived, &group->lock);
    bool goes_on = group->ending->kind == ANSWER_RETURNED;
    if (goes_on && has_sample && stopwatch_counts_allocations())
        thread_group_count_allocations(group);
    pthread_mutex_unlock(&group->lock);
    struct bench_sample sample = thread_group_pool_samples(group);
    double off_cpu_ns = 0;
    for (unsigned i = 0; i < group->count; i++)
        off_cpu_ns += group->threads[i].watch.off_cpu_ns / group->count;
    uint64_t iterations = goes_on ? group->handler(group->context, has_sample ? &sample : NULL, off_cpu_ns) : 0;
    thread_group_release(group, iterations);
    return iterations;
}

static uint64_t thread_group_follow(struct thread_group *group) {
    pthread_mutex_lock(&group->lock);
    group->waiting++;
    pthread_cond_signal(&group->arrived);
    for (uint64_t generation = group->generation; generation == group->generation && !group->closed;)
        pthread_cond_wait(&group->released, &group->lock);
    uint64_t iterations = group->iterations;
    pthread_mutex_unlock(&group->lock);
    return iterations;
}

/*
 * Threads wake at very different times, and on a busy machine often on one CPU, where they would run their samples in
 * turn and never contend. So each finds a CPU of its own. Then they meet once more without yielding, which would give
 * the CPU to another program just as the rest start.
 */
static void thread_group_meet(struct thread_group *group) {
    pthread_mutex_lock(&group->lock);
    group->shares_cpus |= !affinity_take_own_cpu(&group->taken);
    pthread_mutex_unlock(&group->lock);
    for (group->at_barrier++; group->at_barrier < group->count;)
        thread_yield();
    if (group->shares_cpus)
        return;
    for (group->at_barrier++; group->at_barrier < 2 * group->count;) {
    }
}

uint64_t stint_bench_next_sample(stint_bench *b) {
    struct thread_group *group = b->group;
    bool has_sample = b->stage == THREAD_GROUP_IN_LOOP;
    if (has_sample)
        b->sample = stopwatch_stop(&b->watch);
    if (b->stage == THREAD_GROUP_AFTER_LOOP) {
        thread_group_end(group, ANSWER_FAILED, "it has more than one STINT_LOOP", "");
        return 0;
    }
    uint64_t iterations = b->number == 0 ? thread_group_lead(group, has_sample) : thread_group_follow(group);
    b->stage = iterations ? THREAD_GROUP_IN_LOOP : THREAD_GROUP_AFTER_LOOP;
    if (iterations == 0)
        return 0;
    if (group->count > 1)
        thread_group_meet(group);
    stopwatch_start(&b->watch, iterations);
    return iterations;
}

static void *thread_group_call(void *thread) {
    stint_bench *b = thread;
    struct thread_group *group = b->group;
    group->benchmark->function(b);
    pthread_mutex_lock(&group->lock);
    if (b->stage != THREAD_GROUP_AFTER_LOOP && group->ending->kind == ANSWER_RETURNED) {
        group->ending->kind = ANSWER_FAILED;
        snprintf(group->ending->reason, sizeof group->ending->reason, "it %s",
                 b->stage == THREAD_GROUP_IN_LOOP ? "left STINT_LOOP before its end" : "returned without a STINT_LOOP");
    }
    group->returned++;
    pthread_cond_signal(&group->arrived);
    pthread_mutex_unlock(&group->lock);
    return NULL;
}

static void thread_group_start_and_join(struct thread_group *group) {
    clockid_t cpu_clock = group->count > 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID;
    for (unsigned i = 0; i < group->count; i++)
        group->threads[i] = (stint_bench){.watch.cpu_clock = cpu_clock, .group = group, .number = i};
    unsigned started = 1;
    while (started < group->count &&
           pthread_create(&group->threads[started].thread, NULL, thread_group_call, &group->threads[started]) == 0)
        started++;
    if (started == group->count)
        thread_group_call(&group->threads[0]);
    else
        thread_group_end(group, ANSWER_FAILED, "its threads could not be started", "");
    thread_group_release(group, 0);
    for (unsigned i = 1; i < started; i++)
        pthread_join(group->threads[i].thread, NULL);
    for (stint_bench *b = group->threads; b < group->threads + group->count; b++) {
        for (size_t i = 0; i < b->buffers.count; i++)
            free(b->buffers.items[i]);
        free(b->buffers.items);
    }
}

void thread_group_run(const struct benchmark *benchmark, size_t size, sample_handler *handler, void *context,
                      struct answer *ending) {
    *ending = (struct answer){.kind = ANSWER_RETURNED};
    struct thread_group group = {.benchmark = benchmark,
                                 .size = size,
                                 .handler = handler,
                                 .context = context,
                                 .count = benchmark->threads ? benchmark->threads : 1,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .arrived = PTHREAD_COND_INITIALIZER,
                                 .released = PTHREAD_COND_INITIALIZER,
                                 .ending = ending};
    group.threads = aligned_alloc(_Alignof(stint_bench), group.count * sizeof *group.threads);
    if (group.threads)
        thread_group_start_and_join(&group);
    else
        thread_group_end(&group, ANSWER_FAILED, "out of memory", "");
    free(group.threads);
}

void stint_bench_pause(stint_bench *b) {
    stopwatch_pause(&b->watch);
}

void stint_bench_resume(stint_bench *b) {
    stopwatch_resume(&b->watch);
}

void stint_bench_skip(stint_bench *b, const char *reason) {
    thread_group_end(b->group, ANSWER_SKIPPED, reason, "");
}

void stint_bench_fail(stint_bench *b, const char *reason) {
    thread_group_end(b->group, ANSWER_FAILED, reason, "");
}

void *stint_bench_context(const stint_bench *b) {
    return b->group->benchmark->context;
}

size_t stint_bench_size(const stint_bench *b) {
    return b->group->size;
}

unsigned stint_bench_thread(const stint_bench *b) {
    return b->number;
}

unsigned stint_bench_threads(const stint_bench *b) {
    return b->group->count;
}

const char *stint_bench_text(stint_bench *b, const char *name) {
    const struct benchmark *benchmark = b->group->benchmark;
    for (size_t i = 0; i < benchmark->label_count; i++)
        if (strcmp(benchmark->labels[i].key, name) == 0)
            return benchmark->labels[i].value;
    thread_group_end(b->group, ANSWER_FAILED, "it has no argument ", name);
    return "";
}

int64_t stint_bench_integer(stint_bench *b, const char *name) {
    int64_t value;
    if (bench_integer_parse(stint_bench_text(b, name), &value))
        return value;
    thread_group_end(b->group, ANSWER_FAILED, "this argument is not an integer: ", name);
    return 0;
}

static void thread_group_declare(struct thread_group *group, double *field, double amount) {
    if (!isfinite(amount) || amount < 0)
        thread_group_end(group, ANSWER_FAILED, "its items or bytes are negative or not a number", "");
    pthread_mutex_lock(&group->lock);
    *field = amount;
    pthread_mutex_unlock(&group->lock);
}

void stint_bench_items(stint_bench *b, double items) {
    thread_group_declare(b->group, &b->group->ending->items, items);
}

void stint_bench_bytes(stint_bench *b, double bytes) {
    thread_group_declare(b->group, &b->group->ending->bytes, bytes);
}

void *stint_bench_buffer(stint_bench *b, size_t size, size_t offset) {
    void *block = NULL;
    size_t total;
    if (__builtin_add_overflow(size, offset, &total) || posix_memalign(&block, 4096, total ? total : 1) != 0 ||
        !ARRAY_PUSH(&b->buffers, block)) {
        free(block);
        thread_group_end(b->group, ANSWER_FAILED, "there is no memory for its buffer", "");
        return NULL;
    }
    /* Writing gives it pages of its own; untouched ones would all be the one page of zeros, and stay in the cache. */
    char *bytes = (char *)block + offset;
    uint64_t state = b->buffers.count, word = random_next(&state);
    size_t filled = 0;
    for (; size - filled >= sizeof word; filled += sizeof word, word = random_next(&state))
        memcpy(bytes + filled, &word, sizeof word);
    memcpy(bytes + filled, &word, size - filled);
    return bytes;
}
