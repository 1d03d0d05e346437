/* Short names for runs, whose ids mean nothing to people. */
#ifndef STINT_PROFILE_RUN_NAMES_H
#define STINT_PROFILE_RUN_NAMES_H

#include "profile/profile.h"

/*
 * Gives a `run_name` to each label set with an id that stint made: "#1" for the earliest, and the date too where the
 * runs lie far apart. With `in_notes`, it also replaces the ids in the notes. Returns 0 or -ENOMEM.
 */
int profile_name_runs(struct profile *profile, bool in_notes);

#endif
