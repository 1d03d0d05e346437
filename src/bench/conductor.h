/* Measures one benchmark in one performer, or in two that take turns. */
#ifndef STINT_BENCH_CONDUCTOR_H
#define STINT_BENCH_CONDUCTOR_H

#include "bench/figures.h"
#include "bench/protocol.h"

/* The samples at one size. Where two performers take turns, those of equal index were taken back to back. */
struct take_track {
    size_t size;
    uint64_t iterations;
    double items, bytes; /* of one iteration, if declared */
    ARRAY(struct bench_sample) samples;
};

enum take_outcome { TAKE_DONE, TAKE_SKIPPED, TAKE_FAILED, TAKE_LOST };

/* One benchmark in one process. The caller fills the first two members and zeroes the rest. */
struct take {
    const struct benchmark *benchmark; /* in that process's catalogue */
    int channel;

    enum take_outcome outcome;
    int loss; /* why the process is lost, as from answer_receive */
    bool in_loop, parallel, cycles_counted;
    char reason[256]; /* why it was skipped or failed */
    double first_ns;  /* the cold first pass */
    double cycle_ns;
    struct take_track tracks[LINE_POINT_LIMIT];
    size_t track_count; /* 1 unless it is a slope */
};

struct take_plan {
    double time_ns;       /* how long each performer is sampled */
    double set_up_share;  /* or, if that is longer, this share of the time that its set-up took */
    double least_samples; /* or the time of so many samples of the usual length */
    uint64_t iterations;  /* if not 0, one sample of so many is taken instead */
    unsigned visits;      /* to each size of a slope */
    bool is_serial;       /* as an earlier take found, so it can be pinned from the start */
    uint64_t *random;
};

/*
 * `count` is 1 or 2; two benchmarks must have the same sizes. The figures hold only if every outcome is TAKE_DONE.
 * Returns 0 or -ENOMEM.
 */
int takes_conduct(struct take *takes, size_t count, const struct take_plan *plan);
void take_free(struct take *take);

/* Has a performer warm its core, as CUE_WARM says. Returns as answer_receive does. */
int conductor_warm(int channel, double ns);

#endif
