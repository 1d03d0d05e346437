/* Which addresses of its own a module has as values, found by a search of its code and data. For one thread at a time.
 */
#ifndef STINT_TAPS_CALLS_REFERENCES_H
#define STINT_TAPS_CALLS_REFERENCES_H

#include <stdbool.h>

struct link_map;

/*
 * For a function, whether the module takes its address by way of no symbol. For a slot of the GOT, whether it does more
 * than call through it. In doubt the answer is true.
 */
bool references_have(const struct link_map *module, const void *address);
/* For a module that is new, since it may lie where another did. */
void references_forget(const struct link_map *module);

#endif
