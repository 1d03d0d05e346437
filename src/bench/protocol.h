/*
 * What a conductor, which decides what to measure, and a performer, the process that runs the benchmarks, say to each
 * other over a local socket. The conductor is the benchmark program's first process, or `stint compare --run`.
 *
 * The performer begins with its catalogue. Then each cue gets one answer, until the conductor hangs up.
 */
#ifndef STINT_BENCH_PROTOCOL_H
#define STINT_BENCH_PROTOCOL_H

#include "bench/catalogue.h"

/* Makes a benchmark program a performer: "fd:NUMBER", "duet:SOCKET", or "probe:SOCKET" to connect and leave. */
#define BENCH_CHANNEL_VARIABLE "STINT_BENCH_CHANNEL"

enum { BENCH_BATCH_LIMIT = 64, BENCH_ANY_CPU = -1 };

enum cue_kind {
    CUE_WARM,   /* spin for `ns`, or if that is negative until the speed is steady; answered with ANSWER_READY */
    CUE_ENTER,  /* call a function; answered with ANSWER_READY once it is at its loop */
    CUE_SAMPLE, /* answered with ANSWER_SAMPLES */
    CUE_LEAVE,  /* end the loop; answered with ANSWER_RETURNED */
    CUE_CYCLE,  /* answered with ANSWER_CYCLE */
};

struct cue {
    uint32_t kind;
    int32_t cpu;                /* where to run from now on */
    uint64_t benchmark, size;   /* CUE_ENTER */
    uint64_t count, iterations; /* CUE_SAMPLE: so many samples of so many iterations */
    double ns;
};

/* The last three end a function's call, and may come in answer to any cue within it. */
enum answer_kind { ANSWER_READY, ANSWER_SAMPLES, ANSWER_CYCLE, ANSWER_RETURNED, ANSWER_SKIPPED, ANSWER_FAILED };

/* In nanoseconds. */
struct bench_sample {
    double time, cpu; /* of one iteration on one thread */
    double period;    /* from one iteration's end to the next, on any thread */
    double elapsed;   /* the whole sample, with its untimed parts */
};

struct answer {
    uint32_t kind;
    uint32_t count;    /* of samples */
    int32_t cpu;       /* ANSWER_SAMPLES: where they ended */
    uint16_t parallel; /* ANSWER_SAMPLES, if not pinned: other threads or processes may be doing the work */
    uint16_t counted;  /* ANSWER_CYCLE: by the kernel, not estimated */
    double cycle_ns;
    double items, bytes; /* ANSWER_RETURNED */
    char reason[256];
    struct bench_sample samples[BENCH_BATCH_LIMIT];
};

/* Each returns 0, -EPIPE if the other end has gone, -ETIMEDOUT, or -EPROTO if it speaks another version. */
int cue_send(int channel, const struct cue *cue);
int cue_receive(int channel, struct cue *cue);
int answer_send(int channel, const struct answer *answer);
int answer_receive(int channel, struct answer *answer);
int catalogue_send(int channel, const struct catalogue *catalogue);
int catalogue_receive(int channel, struct catalogue *catalogue);

/* Makes receiving give up after so long; 0 for never. */
void channel_set_timeout(int channel, double timeout_ns);

#endif
