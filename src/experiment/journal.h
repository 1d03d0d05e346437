/* A profile's file that grows by one run at a time, so that a kill loses only the run in progress. */
#ifndef STINT_EXPERIMENT_JOURNAL_H
#define STINT_EXPERIMENT_JOURNAL_H

#include "profile/profile.h"

#include <sys/types.h>

/* With a NULL `path`, it saves nothing. */
struct journal {
    const char *path;
    off_t size; /* as it was left; 0 until the first run is saved */
    bool failed;
};

/* Adds the runs of the file, if there is one. It may also be a finished profile. */
int journal_load(const struct journal *journal, struct profile *profile, struct error *error);

/* Saves `part`, at a cost that does not depend on `earlier`, which has all that came before it. */
int journal_add(struct journal *journal, const struct profile *earlier, const struct profile *part,
                struct error *error);

#endif
