/* `compare --git`: builds two revisions in a temporary folder, and compares them by paired runs. */
#ifndef STINT_HISTORY_REVISIONS_H
#define STINT_HISTORY_REVISIONS_H

#include "experiment/paired_comparison.h"

/* A revision may be ".", the working tree. `build` may be NULL. `paired` lacks only its folders. */
int revisions_compare(const char *const given[SIDE_COUNT], const char *build, struct paired_comparison *paired,
                      struct evidence *evidence, struct error *error);

#endif
