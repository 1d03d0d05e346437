/* A module may test by a weak reference whether a function exists, and a preloaded stand-in makes that always true. */
#ifndef STINT_OS_LOADER_WEAK_IMPORTS_H
#define STINT_OS_LOADER_WEAK_IMPORTS_H

#include <stdbool.h>

/*
 * Sets each module's imports to NULL where `is_missing` says that their target stands in for nothing. It does so only
 * if a module has been loaded since the previous call.
 */
void weak_imports_clear(bool (*is_missing)(const void *target));

#endif
