/* Runs an old and a new command alternately. */
#ifndef STINT_EXPERIMENT_COMMAND_PAIR_H
#define STINT_EXPERIMENT_COMMAND_PAIR_H

#include "experiment/paired_run.h"
#include "experiment/runner.h"

/* The name of the series of both whole commands. */
#define COMMAND_PAIR_COMMAND_NAME "(command)"

struct command_pair {
    struct runner runner;
    struct paired_run *paired;
    bool benchmarks;            /* both are benchmark programs, so their samples alternate */
    const char *const *folders; /* NULL, or where each side runs */
    size_t set_up;              /* how many sides have begun their set-up */
    char *results_file;         /* NULL, or a temporary file for a benchmark program to write */
    uint64_t pairs, random;
    double longest_ns; /* of the runs so far */
    size_t first;      /* the side that began the last pair */
};

/*
 * Runs the set-up and the warm-up. Call command_pair_close whether or not this succeeds. A side that fails is an error,
 * here and below. With `folders`, which are absolute, each side and its hooks run in its own, and each is set up.
 */
int command_pair_open(struct command_pair *pair, const struct runner_settings *settings, const char *const commands[2],
                      const char *const folders[2], struct error *error);

/*
 * Adds one run of each side to its profile, unless it is interrupted. `wanted` and its `context` are as in struct
 * paired_round.
 */
int command_pair_run(struct command_pair *pair, struct profile profiles[2],
                     bool (*wanted)(void *context, const struct path *path, const struct label_set *labels),
                     void *context, struct error *error);

/* Cleans up. Returns `status` if that is a failure already. */
int command_pair_close(struct command_pair *pair, int status, struct error *error);

#endif
