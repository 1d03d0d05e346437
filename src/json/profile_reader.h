/* Reads the profile file, and trusts nothing in it. */
#ifndef STINT_JSON_PROFILE_READER_H
#define STINT_JSON_PROFILE_READER_H

#include "profile/profile.h"
#include "json/json.h"

/* Whether a file that starts with these bytes is a profile, even a damaged one or one of another version. */
bool profile_recognise(const char *head, size_t length);

/*
 * Reads one file and adds it to `profile`; a bad file adds nothing. `name` is for messages. If the source fails, its
 * result is returned and `error` is left to it. A run that `profile` has already is left out, with a warning.
 */
int profile_read(struct profile *profile, const char *name, json_source *source, void *context, struct error *error);

#endif
