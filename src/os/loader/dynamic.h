/* What the dynamic section of a loaded module says. Nothing here takes a lock of the loader's. */
#ifndef STINT_OS_LOADER_DYNAMIC_H
#define STINT_OS_LOADER_DYNAMIC_H

#include <stdbool.h>
#include <stddef.h>

struct link_map;

/* The function that a call to `name` of this version would reach in the module, or NULL. */
void *dynamic_find_function(const struct link_map *module, const char *name, const char *version);

/* The name of the next library that the module was linked with, or NULL. `*cursor` starts as 0. */
const char *dynamic_next_needed(const struct link_map *module, size_t *cursor);
/* Whether the module was linked with that library. */
bool dynamic_needs(const struct link_map *module, const struct link_map *library);

struct dynamic_import {
    const char *name;
    void *slot, *target; /* where the module keeps its address, and what that is now */
    bool is_function;
};

/* Gives the next of the module's imports, or false. `*cursor` starts as 0. */
bool dynamic_next_import(const struct link_map *module, size_t *cursor, struct dynamic_import *import);

#endif
