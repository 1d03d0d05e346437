/* An old and a new command that take turns. */
#ifndef STINT_EXPERIMENT_TURNS_H
#define STINT_EXPERIMENT_TURNS_H

#include "experiment/duet.h"
#include "experiment/runner.h"

/* The name of the series of both whole commands. */
#define TURNS_COMMAND_NAME "(command)"

struct turns {
    struct runner runner;
    struct duet *duet;
    bool benchmarks; /* both are benchmark programs, which trade samples */
    bool set_up;
    uint64_t pairs, random;
    double longest_ns; /* of the runs so far */
    size_t first;      /* the side that began the last pair */
};

/* Sets up and warms up. Call turns_close whether or not this succeeds. A side that fails is an error, here and below.
 */
int turns_open(struct turns *turns, const struct runner_settings *settings, const char *const commands[2],
               struct error *error);

/*
 * Adds one run of each side to its profile, unless it is interrupted. `wanted` and its `context` are as in a duet's
 * round.
 */
int turns_play(struct turns *turns, struct profile profiles[2],
               bool (*wanted)(void *context, const struct path *path, const struct label_set *labels), void *context,
               struct error *error);

/* Cleans up. Returns `status` if that is a failure already. */
int turns_close(struct turns *turns, int status, struct error *error);

#endif
