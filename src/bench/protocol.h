/*
 * The messages between a controller, which decides what to measure, and a worker, which runs the benchmarks. The
 * controller is the benchmark program's first process, or `stint compare --run`.
 *
 * The worker first sends its registry. Then it answers each request once, until the controller disconnects.
 */
#ifndef STINT_BENCH_PROTOCOL_H
#define STINT_BENCH_PROTOCOL_H

#include "bench/registry.h"
#include "os/control/channel.h"

/*
 * Makes a benchmark program a worker. The value is "fd:NUMBER" for an inherited channel, "duet:NAME" for a paired run,
 * or "probe:NAME" to connect and exit. Released programs read these words, so they cannot change.
 */
#define BENCH_CHANNEL_VARIABLE "STINT_BENCH_CHANNEL"

enum { BENCH_BATCH_LIMIT = 64, BENCH_ANY_CPU = -1 };

enum request_kind {
    REQUEST_WARM,   /* spin for `ns`, or if that is negative until the speed is steady; answered with ANSWER_READY */
    REQUEST_ENTER,  /* call a function; answered with ANSWER_READY once it is at its loop */
    REQUEST_SAMPLE, /* answered with ANSWER_SAMPLES */
    REQUEST_LEAVE,  /* end the loop; answered with ANSWER_RETURNED */
    REQUEST_CYCLE,  /* answered with ANSWER_CYCLE */
};

struct request {
    uint32_t kind;
    int32_t cpu;                /* where to run from now on */
    uint64_t benchmark, size;   /* REQUEST_ENTER */
    uint64_t count, iterations; /* REQUEST_SAMPLE: so many samples of so many iterations */
    double ns;
};

/* The last three end a function's call, and may come in answer to any request within it. */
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
    uint16_t parallel; /* ANSWER_SAMPLES: other threads or processes may be doing the work */
    uint16_t counted;  /* ANSWER_CYCLE: by the kernel, not estimated. ANSWER_SAMPLES: it has `waited`, as old workers do
                          not. ANSWER_RETURNED: it has `allocations` */
    union {
        double cycle_ns;
        double allocations; /* in one iteration on one thread */
    };
    double items, bytes; /* ANSWER_RETURNED */
    union {
        char reason[256];
        float
            waited[BENCH_BATCH_LIMIT]; /* the share of each sample's time for which the machine kept it from running */
    };
    struct bench_sample samples[BENCH_BATCH_LIMIT];
};

/* Each returns 0, -EPIPE if the other end has gone, -ETIMEDOUT, or -EPROTO if it has another version. */
int request_send(int channel, const struct request *request);
int request_receive(int channel, struct request *request);
int answer_send(int channel, const struct answer *answer);
int answer_receive(int channel, struct answer *answer);
int registry_send(int channel, const struct registry *registry);
int registry_receive(int channel, struct registry *registry);

#endif
