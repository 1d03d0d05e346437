/* Whether saved runs are of this sweep, and how far they got. */
#ifndef STINT_EXPERIMENT_RESUME_H
#define STINT_EXPERIMENT_RESUME_H

#include "experiment/runner.h"

/* Three hashes, of the commands, the parameters and the other options, so that a refusal can say which differs. */
struct sweep_id {
    char text[3 * sizeof "01234567"];
};

/*
 * Hashes those options of a valid command line that `matters` accepts, whatever their spelling and order. Most settings
 * cannot be compared once they are parsed, since only their own module knows them.
 */
int resume_hash_options(const struct option_group *groups, int argc, char **argv,
                        bool (*matters)(const struct option_group *, const struct option_spec *), uint64_t *hash,
                        struct error *error);

struct sweep_id resume_identify(const struct runner *runner, const char *const *commands, size_t count,
                                uint64_t options);

/*
 * Sets each job's `runs`, `spent_ns` and `failed` from the runs of `profile`, and refuses those of another sweep than
 * the runner's. `path` is for messages.
 */
int resume_jobs(struct runner *runner, struct profile *profile, const char *path, struct error *error);

#endif
