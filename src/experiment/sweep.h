/* Every command in every cell of a grid, many times over. */
#ifndef STINT_EXPERIMENT_SWEEP_H
#define STINT_EXPERIMENT_SWEEP_H

#include "experiment/runner.h"

/*
 * Adds a run to `profile` for each execution, and counts the cells that failed. After an interrupt it returns 0 with
 * what was measured.
 */
int sweep(struct profile *profile, const struct runner_settings *settings, const struct grid *grid,
          const char *const *commands, size_t count, size_t *failures, struct error *error);

#endif
