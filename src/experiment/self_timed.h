/*
 * Benchmark programs of other kinds than stint's. Such a program chooses how long it runs, so its run time means
 * nothing and the timings that it prints are compared instead. It is recognised by its output.
 */
#ifndef STINT_EXPERIMENT_SELF_TIMED_H
#define STINT_EXPERIMENT_SELF_TIMED_H

#include "experiment/runner.h"

#include <stdio.h>

enum { SELF_TIMED_OVERLAP = 512 };

struct self_timed {
    bool echo;                                /* passes the output on to stint's own */
    const struct signature *signature;        /* NULL unless one was seen */
    size_t matches;                           /* of its first mark, and of other signatures */
    bool mixed;                               /* programs of several kinds printed */
    bool go_tests_passed;                     /* as a Go test binary says it */
    bool matched_nothing;                     /* a program said so of its filter */
    char window[SELF_TIMED_OVERLAP + BUFSIZ]; /* the end of what was searched, and then what is new */
    size_t searched;
    uint64_t hash; /* of all the output */
};

/* A stream for a command's output, which keeps none of it. `watch` is complete after fclose. NULL without memory. */
FILE *self_timed_open(struct self_timed *watch);

/*
 * Before the watched run: asks Google Benchmark, through the environment, for short measurements and for a copy of its
 * results in `results_file`. Returns 0 or -ENOMEM.
 */
int self_timed_prepare(struct job *job, const char *results_file, struct pool *pool);

/* A Go test binary runs no benchmark unless it is asked. Returns 1 if the job was one and now asks, 0 or -ENOMEM. */
int self_timed_ask_go(struct job *job, const struct self_timed *watch, struct pool *pool);

/* After a watched run that had a signature: makes the job report its timings, or says why it cannot. */
int self_timed_adopt(struct runner *runner, struct job *job, const struct self_timed *watch, struct error *error);

/* After a watched run that had no signature: refuses a benchmark program that ran no benchmark. */
int self_timed_check_idle(const struct job *job, const struct self_timed *watch, struct error *error);

/* Refuses output in which different benchmarks have come to share a series. Those from `first` on are the output's. */
int self_timed_check_names(const struct job *job, FILE *printed, const struct profile *profile, size_t first,
                           struct error *error);

#endif
