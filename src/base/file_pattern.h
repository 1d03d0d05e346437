/* File names for writers that would otherwise replace each other's results. */
#ifndef STINT_BASE_FILE_PATTERN_H
#define STINT_BASE_FILE_PATTERN_H

#include "base/text.h"

/*
 * Writes `pattern` with `suffix` before its extension, and with the MPI rank too unless %r, or %h with %p, tells
 * ranks apart already. A spawned rank adds its host and process id. A device or a pipe keeps its name.
 */
void file_pattern_set_apart(struct text *out, const char *pattern, const char *suffix);

#endif
