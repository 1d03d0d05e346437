/* Finds the literal text without which a regex cannot match. */
#ifndef STINT_SCAN_ENGINE_REGEX_LITERAL_H
#define STINT_SCAN_ENGINE_REGEX_LITERAL_H

#include "scan/engine/filter.h"

/*
 * Adds to `filter` the longest literal of each alternative of a valid `pattern`, or lets all lines through where it
 * cannot be sure. The literals are written to `storage`, which is as long as the pattern.
 */
void regex_find_literals(const char *pattern, char *storage, struct filter *filter);

#endif
