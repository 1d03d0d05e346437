/* Every command in every cell of a grid, many times over. */
#ifndef STINT_EXPERIMENT_SWEEP_H
#define STINT_EXPERIMENT_SWEEP_H

#include "experiment/journal.h"
#include "experiment/runner.h"

struct sweep_request {
    const struct runner_settings *settings;
    const struct grid *grid;
    const char *const *commands;
    size_t count;
    struct journal *journal;
    uint64_t options; /* a hash of those that must not change when the sweep is resumed */
    bool resumes;     /* it goes on from the runs in the journal's file */
    bool retries;     /* and runs the cells that failed there again */
    struct text *dry; /* NULL, or where the commands are listed instead of being run */
};

/*
 * Adds a run to `profile` for each execution, and counts the cells that failed. After an interrupt it returns 0 with
 * what was measured. If it refuses to resume, the profile is empty.
 */
int sweep(struct profile *profile, const struct sweep_request *request, size_t *failures, struct error *error);

#endif
