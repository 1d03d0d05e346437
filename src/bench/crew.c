#include "bench/crew.h"

#include "base/random.h"
#include "bench/arguments.h"
#include "bench/stopwatch.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum crew_stage { CREW_BEFORE_LOOP, CREW_IN_LOOP, CREW_AFTER_LOOP };

struct stint_bench {
    _Alignas(128) struct stopwatch watch; /* threads share no cache line while they are timed */
    struct bench_sample sample;
    enum crew_stage stage;
    struct crew *crew;
    unsigned number;
    pthread_t thread;
    ARRAY(void *) buffers;
};

struct crew {
    const struct benchmark *benchmark;
    size_t size;
    crew_director *director;
    void *context;
    stint_bench *members; /* the first one leads */
    unsigned count;
    atomic_uint at_start_line;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t arrived, released;
    unsigned waiting, returned;
    uint64_t generation, iterations;
    bool closed; /* no sample is to come */
    struct answer *ending;
};

/* The first reason stands, except that a failure overrules a skip. */
static void crew_end(struct crew *crew, enum answer_kind kind, const char *reason, const char *detail) {
    pthread_mutex_lock(&crew->lock);
    if (kind > crew->ending->kind) {
        crew->ending->kind = kind;
        snprintf(crew->ending->reason, sizeof crew->ending->reason, "%s%s", reason ? reason : "", detail);
    }
    pthread_mutex_unlock(&crew->lock);
}

/* Latency is each thread's own time. Throughput counts all threads, over the timed share of their common span. */
static struct bench_sample crew_pool_samples(const struct crew *crew) {
    struct bench_sample all = {0};
    uint64_t started = UINT64_MAX, stopped = 0;
    double count = crew->count, elapsed = 0;
    for (const stint_bench *member = crew->members; member < crew->members + crew->count; member++) {
        all.time += member->sample.time / count;
        all.cpu += member->sample.cpu / count;
        elapsed += member->sample.elapsed;
        started = member->watch.wall.started < started ? member->watch.wall.started : started;
        stopped = member->watch.wall.stopped > stopped ? member->watch.wall.stopped : stopped;
    }
    all.elapsed = (double)(stopped - started);
    all.period = elapsed > 0 ? all.time * (all.elapsed / elapsed) : 0;
    return all;
}

static void crew_release(struct crew *crew, uint64_t iterations) {
    pthread_mutex_lock(&crew->lock);
    /* If the leader has left its loop early, others may still be at the last start line. */
    if (iterations > 0)
        crew->at_start_line = 0;
    crew->waiting = 0;
    crew->iterations = iterations;
    crew->closed = iterations == 0;
    crew->generation++;
    pthread_cond_broadcast(&crew->released);
    pthread_mutex_unlock(&crew->lock);
}

static uint64_t crew_lead(struct crew *crew, bool has_sample) {
    pthread_mutex_lock(&crew->lock);
    while (crew->waiting + crew->returned < crew->count - 1)
        pthread_cond_wait(&crew->arrived, &crew->lock);
    bool goes_on = crew->ending->kind == ANSWER_RETURNED;
    pthread_mutex_unlock(&crew->lock);
    struct bench_sample sample = crew_pool_samples(crew);
    uint64_t iterations = goes_on ? crew->director(crew->context, has_sample ? &sample : NULL) : 0;
    crew_release(crew, iterations);
    return iterations;
}

static uint64_t crew_follow(struct crew *crew) {
    pthread_mutex_lock(&crew->lock);
    crew->waiting++;
    pthread_cond_signal(&crew->arrived);
    for (uint64_t generation = crew->generation; generation == crew->generation && !crew->closed;)
        pthread_cond_wait(&crew->released, &crew->lock);
    uint64_t iterations = crew->iterations;
    pthread_mutex_unlock(&crew->lock);
    return iterations;
}

uint64_t stint_bench_next_sample(stint_bench *b) {
    struct crew *crew = b->crew;
    bool has_sample = b->stage == CREW_IN_LOOP;
    if (has_sample)
        b->sample = stopwatch_stop(&b->watch);
    if (b->stage == CREW_AFTER_LOOP) {
        crew_end(crew, ANSWER_FAILED, "it has more than one STINT_LOOP", "");
        return 0;
    }
    uint64_t iterations = b->number == 0 ? crew_lead(crew, has_sample) : crew_follow(crew);
    b->stage = iterations ? CREW_IN_LOOP : CREW_AFTER_LOOP;
    if (iterations == 0)
        return 0;
    /* Sleeping threads wake far apart. */
    for (crew->at_start_line++; crew->at_start_line < crew->count;)
        sched_yield();
    stopwatch_start(&b->watch, iterations);
    return iterations;
}

static void *crew_call(void *member) {
    stint_bench *b = member;
    struct crew *crew = b->crew;
    crew->benchmark->function(b);
    pthread_mutex_lock(&crew->lock);
    if (b->stage != CREW_AFTER_LOOP && crew->ending->kind == ANSWER_RETURNED) {
        crew->ending->kind = ANSWER_FAILED;
        snprintf(crew->ending->reason, sizeof crew->ending->reason, "it %s",
                 b->stage == CREW_IN_LOOP ? "left STINT_LOOP before its end" : "returned without a STINT_LOOP");
    }
    crew->returned++;
    pthread_cond_signal(&crew->arrived);
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static void crew_work(struct crew *crew) {
    clockid_t cpu_clock = crew->count > 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID;
    for (unsigned i = 0; i < crew->count; i++)
        crew->members[i] = (stint_bench){.watch.cpu_clock = cpu_clock, .crew = crew, .number = i};
    unsigned started = 1;
    while (started < crew->count &&
           pthread_create(&crew->members[started].thread, NULL, crew_call, &crew->members[started]) == 0)
        started++;
    if (started == crew->count)
        crew_call(&crew->members[0]);
    else
        crew_end(crew, ANSWER_FAILED, "its threads could not be started", "");
    crew_release(crew, 0);
    for (unsigned i = 1; i < started; i++)
        pthread_join(crew->members[i].thread, NULL);
    for (stint_bench *b = crew->members; b < crew->members + crew->count; b++) {
        for (size_t i = 0; i < b->buffers.count; i++)
            free(b->buffers.items[i]);
        free(b->buffers.items);
    }
}

void crew_run(const struct benchmark *benchmark, size_t size, crew_director *director, void *context,
              struct answer *ending) {
    *ending = (struct answer){.kind = ANSWER_RETURNED};
    struct crew crew = {.benchmark = benchmark,
                        .size = size,
                        .director = director,
                        .context = context,
                        .count = benchmark->threads ? benchmark->threads : 1,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .arrived = PTHREAD_COND_INITIALIZER,
                        .released = PTHREAD_COND_INITIALIZER,
                        .ending = ending};
    crew.members = aligned_alloc(_Alignof(stint_bench), crew.count * sizeof *crew.members);
    if (crew.members)
        crew_work(&crew);
    else
        crew_end(&crew, ANSWER_FAILED, "out of memory", "");
    free(crew.members);
}

void stint_bench_pause(stint_bench *b) {
    stopwatch_pause(&b->watch);
}

void stint_bench_resume(stint_bench *b) {
    stopwatch_resume(&b->watch);
}

void stint_bench_skip(stint_bench *b, const char *reason) {
    crew_end(b->crew, ANSWER_SKIPPED, reason, "");
}

void stint_bench_fail(stint_bench *b, const char *reason) {
    crew_end(b->crew, ANSWER_FAILED, reason, "");
}

void *stint_bench_context(const stint_bench *b) {
    return b->crew->benchmark->context;
}

size_t stint_bench_size(const stint_bench *b) {
    return b->crew->size;
}

unsigned stint_bench_thread(const stint_bench *b) {
    return b->number;
}

unsigned stint_bench_threads(const stint_bench *b) {
    return b->crew->count;
}

const char *stint_bench_text(stint_bench *b, const char *name) {
    const struct benchmark *benchmark = b->crew->benchmark;
    for (size_t i = 0; i < benchmark->label_count; i++)
        if (strcmp(benchmark->labels[i].key, name) == 0)
            return benchmark->labels[i].value;
    crew_end(b->crew, ANSWER_FAILED, "it has no argument ", name);
    return "";
}

int64_t stint_bench_integer(stint_bench *b, const char *name) {
    int64_t value;
    if (bench_integer_parse(stint_bench_text(b, name), &value))
        return value;
    crew_end(b->crew, ANSWER_FAILED, "this argument is not an integer: ", name);
    return 0;
}

static void crew_declare(struct crew *crew, double *field, double amount) {
    if (!isfinite(amount) || amount < 0)
        crew_end(crew, ANSWER_FAILED, "its items or bytes are negative or not a number", "");
    pthread_mutex_lock(&crew->lock);
    *field = amount;
    pthread_mutex_unlock(&crew->lock);
}

void stint_bench_items(stint_bench *b, double items) {
    crew_declare(b->crew, &b->crew->ending->items, items);
}

void stint_bench_bytes(stint_bench *b, double bytes) {
    crew_declare(b->crew, &b->crew->ending->bytes, bytes);
}

void *stint_bench_buffer(stint_bench *b, size_t size, size_t offset) {
    void *block = NULL;
    size_t total;
    if (__builtin_add_overflow(size, offset, &total) || posix_memalign(&block, 4096, total ? total : 1) != 0 ||
        !ARRAY_PUSH(&b->buffers, block)) {
        free(block);
        crew_end(b->crew, ANSWER_FAILED, "there is no memory for its buffer", "");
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
