/*
 * What numbers mean. A source declares it, and every view obeys: none looks at a metric's name or at who made it.
 * Each _WORDS has the values of its enum, in order, as files and options spell them.
 */
#ifndef STINT_PROFILE_METRIC_H
#define STINT_PROFILE_METRIC_H

#include "profile/units.h"

#include <stddef.h>

enum better { BETTER_NEITHER, BETTER_LOWER, BETTER_HIGHER };
#define BETTER_WORDS "neither|lower|higher"

enum combination {
    COMBINE_LEVEL, /* a rate, a slope or a queue's length: a sum of them means nothing */
    COMBINE_SUM,   /* it has totals and shares */
    COMBINE_PEAK,  /* the largest stands for them all */
};
#define COMBINE_WORDS "level|sum|peak"

/* What one sample is. */
enum sample_kind {
    SAMPLE_VALUE,    /* a number that was logged or recorded; a run may hold any number of them */
    SAMPLE_CALL,     /* a call, of which the run has all, so a run without the row spent nothing in it */
    SAMPLE_INTERVAL, /* the stretch of a whole process since the previous mark */
    SAMPLE_RUN,      /* a whole run of a command; rows are alternatives, and no parts of anything */
    SAMPLE_BATCH,    /* one iteration of a benchmark, as the mean over a batch of them */
    SAMPLE_WEIGHT,   /* an amount with no calls behind it, so only sums mean anything */
};
#define SAMPLE_WORDS "value|call|interval|run|batch|weight"

/* The one statistic that stands for a run, in verdicts, speedups and plots. */
enum figure { FIGURE_MEDIAN, FIGURE_MEAN, FIGURE_SUM, FIGURE_WALL, FIGURE_MAX };
#define FIGURE_WORDS "median|mean|sum|wall|max"

/* For the views that have a fixed place for a quantity, as hyperfine's JSON has for the time in the kernel. */
enum metric_role {
    ROLE_NONE,
    ROLE_TIME, /* elapsed time, which a table need not name */
    ROLE_CPU,  /* of all threads together */
    ROLE_USER_CPU,
    ROLE_SYSTEM_CPU,
    ROLE_EXIT_CODE,
    ROLE_ITERATIONS,
    ROLE_SLOPE,
    ROLE_SLOPE_LOW,
    ROLE_SLOPE_HIGH,
    ROLE_INTERCEPT,
    ROLE_POINT,        /* of a slope. It has the slope's labels and POINT_LABEL, whose value is the size */
    ROLE_PAIRED_RATIO, /* new/old for two samples that were taken back to back */
    ROLE_MISSED,       /* counts parallel regions that were not recorded */
    ROLE_BETWEEN,      /* over a thread's paths of CONSTRUCT_CALL, it adds up to the time between its calls */
    ROLE_ON_CPU,       /* a sampler's stacks: the time that a thread ran there */
    ROLE_OFF_CPU,      /* the same for the rest of its life. Each innermost name says what it waited for */
    ROLE_BY_LINE,      /* the main metric of stacks that has its unit, with each source line within its function */
    ROLE_ALLOCATIONS,  /* the stacks that called an allocator: how often they did */
    ROLE_ALLOCATED,    /* the bytes that they asked for */
    ROLE_HEAP_PEAK,    /* the bytes that they held when their process's heap was largest */
    ROLE_LEAKED,       /* the bytes that they held at the end */
    ROLE_UNEXPLAINED,  /* by how much a process's peak of resident memory exceeded that of its heap */
};
#define ROLE_WORDS                                                                                                  \
    "none|time|cpu|user|system|exit_code|iterations|slope|slope_low|slope_high|intercept|point|paired_ratio|missed" \
    "|between|on_cpu|off_cpu|by_line|allocations|allocated|heap_peak|leaked|unexplained"

#define POINT_LABEL "point_size"

/* All that it declares identifies it, so numbers with different meanings are never pooled. */
struct metric {
    const char *name;
    const char *unit;
    enum better better;
    enum combination combine;
    enum sample_kind each;
    enum figure figure;
    enum metric_role role;
    const char *noun; /* NULL, or what the summary calls one of the things that it counts */
    bool main;        /* what its source is about: it leads tables and gates verdicts */
    bool auxiliary;   /* data for pictures and summaries, which a table shows only when --metric names it */
    bool rounded;     /* its samples move in coarse steps, as printed ones do, so equal ones may differ by a step */
    bool derived;     /* the main metric over again, so it needs no verdict of its own */
    bool exact;       /* a count that no noise moves, so it gates, and by as little as one */
    size_t index;     /* in profile.metrics */
};

/* The time of calls, as zones have it. */
extern const struct metric metric_call_time;
/* What is known of a whole run of a command. */
extern const struct metric metric_run_time, metric_run_user, metric_run_system, metric_run_peak, metric_run_exit_code;
/* The time of one iteration of a benchmark. */
extern const struct metric metric_batch_time;

/* Whether two metrics of one profile measure the same thing, as the time of a command and that of its zones do. */
static inline bool metrics_are_comparable(const struct metric *one, const struct metric *other) {
    return one->name == other->name && one->unit == other->unit;
}

/* Whether a row is one of several things that could be run, as a command or a benchmark is. */
static inline bool metric_has_alternatives(const struct metric *metric) {
    return metric->each == SAMPLE_RUN || metric->each == SAMPLE_BATCH;
}

static inline bool metric_is_sampled(const struct metric *metric) {
    return metric->role == ROLE_ON_CPU || metric->role == ROLE_OFF_CPU;
}

static inline bool metric_is_of_heap(const struct metric *metric) {
    return metric->role >= ROLE_ALLOCATIONS && metric->role <= ROLE_UNEXPLAINED;
}

/* Its paths are stacks of functions, under the zones that were open. */
static inline bool metric_has_stacks(const struct metric *metric) {
    return metric_is_sampled(metric) || metric_is_of_heap(metric);
}

/* For a source that has only a name to go by, such as `requests/s` or `fps`. `name` may be NULL. */
bool name_says_rate(const char *name);
/* The same for the key of a label, such as `threads` or `jobs`. */
bool name_says_threads(const char *name);

enum category { CATEGORY_WORK, CATEGORY_WAITING, CATEGORY_COMMUNICATION, CATEGORY_OVERHEAD };
#define CATEGORY_WORDS "work|waiting|communication|overhead"

/* A path's part in a parallel program. */
enum construct {
    CONSTRUCT_NONE,
    CONSTRUCT_SERIAL, /* the thread that starts regions is in none */
    CONSTRUCT_REGION, /* a team of threads runs it */
    CONSTRUCT_LOOP,   /* a team divides its iterations */
    CONSTRUCT_LOCK,   /* as work, a lock is held; as waiting, it is wanted. The path's detail says which lock */
    CONSTRUCT_IDLE,   /* a worker is between regions */
    CONSTRUCT_CALL,   /* a rank is in the library that joins it to the others; as overhead, that starts or ends */
};
#define CONSTRUCT_WORDS "none|serial|region|loop|lock|idle|call"

/* What a thread is doing in a path, and in all paths below it that declare nothing else. */
struct path_state {
    enum category category;
    enum construct construct;
    const char *runtime; /* NULL, or whose state it is, such as "OpenMP" */
};

#endif
