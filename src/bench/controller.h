/* Measures one benchmark in one worker, or in two that alternate. */
#ifndef STINT_BENCH_CONTROLLER_H
#define STINT_BENCH_CONTROLLER_H

#include "bench/batches.h"
#include "bench/statistics.h"

/* The samples at one size. With two workers, the samples of equal index were taken back to back. */
struct sample_set {
    size_t size;
    uint64_t iterations; /* of a batch */
    double items, bytes; /* of one iteration, if declared */
    double allocations;  /* of one iteration; NaN unless they were counted */
    ARRAY(struct batch) batches;
    ARRAY(struct bench_sample) samples; /* one batch each, or many where they are uneven */
};

enum measurement_outcome { MEASUREMENT_DONE, MEASUREMENT_SKIPPED, MEASUREMENT_FAILED, MEASUREMENT_LOST };

/* One benchmark in one process. The caller fills the first two members and zeroes the rest. */
struct measurement {
    const struct benchmark *benchmark; /* in that process's registry */
    int channel;

    enum measurement_outcome outcome;
    int loss; /* with MEASUREMENT_LOST: the error from answer_receive */
    bool in_loop, parallel, cycles_counted, waits_counted;
    char reason[256]; /* why it was skipped or failed */
    double first_ns;  /* the cold first pass */
    double cycle_ns;
    struct sample_set sets[LINE_POINT_LIMIT];
    size_t set_count; /* 1 unless it is a slope */
};

/* What a benchmark's measurements have shown so far. It begins as MEASUREMENT_NO_HISTORY. */
struct measurement_history {
    enum { THREADS_UNKNOWN, THREADS_NONE, THREADS_SEEN } threads;
    double watch_ns; /* how long the next one must last in order to meet a rare cost; 0 once there has been none */
    /* Of a batch; 0 if unknown. Batches of another length could hold a frequent cost unevenly where these did not. */
    uint64_t iterations;
    bool warms_slowly; /* after the other side's turn, so the turns must be long */
};
#define MEASUREMENT_NO_HISTORY ((struct measurement_history){THREADS_UNKNOWN, BATCHES_PERIOD_NS, 0, false})

struct measurement_plan {
    double time_ns;                      /* how long each worker is sampled */
    double set_up_share;                 /* or, if that is longer, this share of the time that its set-up took */
    double least_samples;                /* or the time of so many samples of the usual length */
    uint64_t iterations;                 /* if not 0, one sample of so many is taken instead */
    double warm_up_ns;                   /* how long it runs before that */
    unsigned visits;                     /* to each size of a slope */
    struct measurement_history *history; /* read, and brought up to date */
    uint64_t *random;
};

/*
 * `count` is 1 or 2; two benchmarks must have the same sizes. The samples are valid only if every outcome is
 * MEASUREMENT_DONE. Returns 0 or -ENOMEM.
 */
int controller_measure(struct measurement *measurements, size_t count, const struct measurement_plan *plan);
void measurement_free(struct measurement *measurement);

/* Sends REQUEST_WARM and waits for the answer. Returns as answer_receive does. */
int controller_warm(int channel, double ns);

#endif
