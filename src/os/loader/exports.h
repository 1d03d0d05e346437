/* Which functions the loader finds in the program, and in a preloaded module. */
#ifndef STINT_OS_LOADER_EXPORTS_H
#define STINT_OS_LOADER_EXPORTS_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the program defines it, so that no module gets its calls. */
bool program_exports(const char *name);

/*
 * The loader no longer finds these functions in this module, so a library that comes later gets the ones that it would
 * have got without it. The module must be linked with `-z separate-code`, and no other thread may be in the loader.
 */
void exports_withdraw(const char *const *names, size_t count);

#endif
