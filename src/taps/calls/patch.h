/* When modules get their stubs, and how the threads take turns at that. Each function keeps errno. */
#ifndef STINT_TAPS_CALLS_PATCH_H
#define STINT_TAPS_CALLS_PATCH_H

#include <stdbool.h>

struct link_map;

/* If the module is new, gives all new modules their stubs. */
void patch_library(const struct link_map *module);
/* As slots_want and slots_address_for. */
bool patch_wants(const char *symbol);
const void *patch_address(const char *symbol, const void *address);

#endif
