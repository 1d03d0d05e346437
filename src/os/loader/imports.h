/* What the modules of this process ask of each other. No library may be loaded or unloaded meanwhile. */
#ifndef STINT_OS_LOADER_IMPORTS_H
#define STINT_OS_LOADER_IMPORTS_H

#include <stdbool.h>

/* Says whether a library, given by its name or its path, is one of those that the caller wants. */
typedef bool library_test(const char *library);

/* The name of the next loaded library that passes, or NULL. `*cursor` starts as NULL. */
const char *libraries_next(library_test *is_wanted, const void **cursor);
/* Whether any module was linked with such a library. One that is only preloaded does not count. */
bool libraries_are_needed(library_test *is_wanted);

/* A symbol of a library that is loaded already, or NULL. */
void *library_find_symbol(const char *library, const char *symbol);

/*
 * A versioned function that some module imports from such a library, and that no library in front of it replaces;
 * otherwise NULL. It passes over the functions that are exempt.
 */
const char *imports_find_unreplaced(library_test *is_wanted, bool (*is_exempt)(const char *function));

#endif
