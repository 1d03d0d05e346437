/*
 * Noticing a copy of stint 0.1.0, which hands nothing over. It is given an arena of its own layout that is marked as
 * closed. So it prints its own table, and leaves a process record there if it has any zones.
 */
#ifndef STINT_RECORDING_FIRST_RELEASE_H
#define STINT_RECORDING_FIRST_RELEASE_H

#include "arena/arena.h"
#include "profile/profile.h"

#define FIRST_RELEASE_VARIABLE "STINT_ARENA" /* TOKEN:PATH */
#define FIRST_RELEASE_FILE_NAME "stint-0.1.0"

/* That arena, with the size, token and origin of `like`. Returns a descriptor or a negative errno. */
int first_release_create(const struct arena *like);

/* Both accept a negative `file`. */
bool first_release_has_recorded(int file);
/* If it has, adds a warning and returns -RECORDING_LACKS_ZONES. Else returns 0. May return -ENOMEM. */
int first_release_explain(int file, struct profile *profile, struct error *error);

#endif
