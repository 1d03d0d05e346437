/* Measures one benchmark in one worker, or in two that alternate. */
#ifndef STINT_BENCH_CONTROLLER_H
#define STINT_BENCH_CONTROLLER_H

#include "bench/protocol.h"
#include "bench/statistics.h"

/* The samples at one size. With two workers, the samples of equal index were taken back to back. */
struct sample_set {
    size_t size;
    uint64_t iterations;
    double items, bytes; /* of one iteration, if declared */
    ARRAY(struct bench_sample) samples;
};

enum measurement_outcome { MEASUREMENT_DONE, MEASUREMENT_SKIPPED, MEASUREMENT_FAILED, MEASUREMENT_LOST };

/* One benchmark in one process. The caller fills the first two members and zeroes the rest. */
struct measurement {
    const struct benchmark *benchmark; /* in that process's registry */
    int channel;

    enum measurement_outcome outcome;
    int loss; /* with MEASUREMENT_LOST: the error from answer_receive */
    bool in_loop, parallel, cycles_counted;
    char reason[256]; /* why it was skipped or failed */
    double first_ns;  /* the cold first pass */
    double cycle_ns;
    struct sample_set sets[LINE_POINT_LIMIT];
    size_t set_count; /* 1 unless it is a slope */
};

struct measurement_plan {
    double time_ns;       /* how long each worker is sampled */
    double set_up_share;  /* or, if that is longer, this share of the time that its set-up took */
    double least_samples; /* or the time of so many samples of the usual length */
    uint64_t iterations;  /* if not 0, one sample of so many is taken instead */
    unsigned visits;      /* to each size of a slope */
    bool is_serial;       /* an earlier measurement found no threads, so it is pinned from the start */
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
