/*
 * Usage: cost CASE... Prints for each case: its cost in multiples of two clock reads, and those reads' ns.
 * A case and the bare reads take turns in short bursts, and the median of the ratios counts.
 */
#include "os/counter.h"

#include <stint/stint.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#ifdef WITH_HDR_HISTOGRAM
#include <hdr/hdr_histogram.h>
#endif

enum { BURST = 30000, ROUNDS = 101, SITES = 1000, PARENTS = 100, ORDER_LENGTH = 1 << 20 };

#define NOINLINE __attribute__((noinline))
#define USE(value) __asm__ volatile("" ::"r"(value) : "memory")
#define CASE(name, calls, ...)                           \
    static NOINLINE void name(void) {                    \
        for (unsigned i = 0; i < BURST / (calls); i++) { \
            __VA_ARGS__;                                 \
            USE(i);                                      \
        }                                                \
    }

static inline void read_twice(void) {
    uint64_t start = counter_read();
    USE(counter_read() - start);
}

CASE(bare, 1, read_twice())
CASE(zone, 1, STINT_ZONE("zone"))
CASE(begin_end, 1, STINT_BEGIN("begin"); STINT_END())
CASE(nested, 3, STINT_ZONE("outer"); STINT_ZONE("middle"); STINT_ZONE("inner"))
CASE(hot, 1, STINT_HOT("hot"))
CASE(count, 1, STINT_COUNT("count", i))
CASE(value, 1, STINT_VALUE("value", i & 63))
CASE(tagged_zone, 1, STINT_ZONE("tagged zone"); STINT_TAG(i))
CASE(tag_steps, 1, STINT_TAG(i))
CASE(tag_text_steps, 1, stint_tag("123e4567-e89b-12d3-a456-426614174000"))
CASE(next_steps, 2, STINT_NEXT("one"); STINT_NEXT("other"))

static void next(void) {
    STINT_BEGIN("other");
    next_steps();
    STINT_END();
}

static void tag(void) {
    STINT_ZONE("tagged");
    tag_steps();
}

static void tag_text(void) {
    STINT_ZONE("tagged");
    tag_text_steps();
}

static char names[PARENTS][24];
CASE(runtime, 1, stint_begin(names[i & 7]); stint_end())

// clang-format off
#define TEN(each, n) \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) \
    each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define HUNDRED(each, n) \
    TEN(each, n##0) TEN(each, n##1) TEN(each, n##2) TEN(each, n##3) TEN(each, n##4) \
    TEN(each, n##5) TEN(each, n##6) TEN(each, n##7) TEN(each, n##8) TEN(each, n##9)
#define THOUSAND(each) \
    HUNDRED(each, 0) HUNDRED(each, 1) HUNDRED(each, 2) HUNDRED(each, 3) HUNDRED(each, 4) \
    HUNDRED(each, 5) HUNDRED(each, 6) HUNDRED(each, 7) HUNDRED(each, 8) HUNDRED(each, 9)
// clang-format on

/* The number keeps the compiler from folding the bare functions into one. */
#define DEFINE_SITE(n)                         \
    static NOINLINE void site_##n(void) {      \
        STINT_ZONE("site " #n);                \
    }                                          \
    static NOINLINE void bare_site_##n(void) { \
        USE(1##n);                             \
        read_twice();                          \
    }
#define LIST_SITE(n) site_##n,
#define LIST_BARE_SITE(n) bare_site_##n,
THOUSAND(DEFINE_SITE)
static void (*const sites[])(void) = {THOUSAND(LIST_SITE)};
static void (*const bare_sites[])(void) = {THOUSAND(LIST_BARE_SITE)};

/* Too long for a branch predictor to learn. */
static uint16_t order[ORDER_LENGTH];
static unsigned position;
CASE(siblings, 1, sites[order[position++ % ORDER_LENGTH]]())
CASE(bare_siblings, 1, bare_sites[order[position++ % ORDER_LENGTH]]())

static NOINLINE void shared_site(void) {
    STINT_ZONE("shared");
}

#define CALL_UNDER_PARENT(n)      \
    {                             \
        STINT_ZONE("parent " #n); \
        shared_site();            \
    }
// NOLINTNEXTLINE(readability-function-size)
CASE(parents, 2 * PARENTS, HUNDRED(CALL_UNDER_PARENT, 0))

#ifdef WITH_HDR_HISTOGRAM
static struct hdr_histogram *histograms[SITES];

static inline void record_in_hdr(size_t site) {
    uint64_t start = counter_read();
    hdr_record_value(histograms[site], (int64_t)(counter_read() - start));
}

#define DEFINE_HDR_SITE(n)                    \
    static NOINLINE void hdr_site_##n(void) { \
        record_in_hdr(1##n - SITES);          \
    }
#define LIST_HDR_SITE(n) hdr_site_##n,
THOUSAND(DEFINE_HDR_SITE)
static void (*const hdr_sites[])(void) = {THOUSAND(LIST_HDR_SITE)};

CASE(hdr, 1, record_in_hdr(0))
CASE(hdr_siblings, 1, hdr_sites[order[position++ % ORDER_LENGTH]]())
#endif

struct contest {
    const char *name;
    void (*run)(void);
    void (*same_without_zones)(void); /* what it adds to the bare reads is taken off */
    double ratio, bare_ns;
};

static double burst_ns(void (*run)(void)) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    run();
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}

static int by_value(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static double median(double *values) {
    qsort(values, ROUNDS, sizeof *values, by_value);
    return values[ROUNDS / 2];
}

static void *hold(void *argument) {
    struct contest *contest = argument;
    double ratios[ROUNDS], bare_ns[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double reads = burst_ns(bare);
        double scaffold = contest->same_without_zones ? burst_ns(contest->same_without_zones) - reads : 0;
        ratios[round] = (burst_ns(contest->run) - scaffold) / reads;
        bare_ns[round] = reads / BURST;
    }
    contest->ratio = median(ratios);
    contest->bare_ns = median(bare_ns);
    return NULL;
}

static void hold_on_two_threads(struct contest *contest) {
    struct contest other = *contest;
    pthread_t thread;
    if (pthread_create(&thread, NULL, hold, &other) != 0)
        abort();
    hold(contest);
    pthread_join(thread, NULL);
    contest->ratio = other.ratio > contest->ratio ? other.ratio : contest->ratio;
}

int main(int argc, char **argv) {
    struct contest contests[] = {
#ifdef WITH_HDR_HISTOGRAM
        {.name = "hdr", .run = hdr},
        {.name = "hdr_siblings", .run = hdr_siblings, .same_without_zones = bare_siblings},
#endif
        {.name = "zone", .run = zone},
        {.name = "begin", .run = begin_end},
        {.name = "nested", .run = nested},
        {.name = "siblings", .run = siblings, .same_without_zones = bare_siblings},
        {.name = "parents", .run = parents},
        {.name = "threads", .run = zone},
        {.name = "next", .run = next},
        {.name = "hot", .run = hot},
        {.name = "count", .run = count},
        {.name = "value", .run = value},
        {.name = "tagged_zone", .run = tagged_zone},
        {.name = "tag", .run = tag},
        {.name = "tag_text", .run = tag_text},
        {.name = "runtime", .run = runtime},
    };
#ifdef WITH_HDR_HISTOGRAM
    for (size_t site = 0; site < SITES; site++)
        hdr_init(1, INT64_C(1) << 43, 2, &histograms[site]);
#endif
    for (size_t i = 0; i < ORDER_LENGTH; i++)
        order[i] = (uint16_t)(lrand48() % SITES);
    for (int i = 0; i < PARENTS; i++)
        snprintf(names[i], sizeof names[i], "run-time name %d", i);
    for (int i = 1; i < argc; i++) {
        for (size_t j = 0; j < sizeof contests / sizeof *contests; j++) {
            if (strcmp(contests[j].name, argv[i]) != 0)
                continue;
            if (strcmp(argv[i], "threads") == 0)
                hold_on_two_threads(&contests[j]);
            else
                hold(&contests[j]);
            printf("%s %.4f %.2f\n", argv[i], contests[j].ratio, contests[j].bare_ns);
        }
    }
    return 0;
}
