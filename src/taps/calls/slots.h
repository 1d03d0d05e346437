/* Putting stubs into the slots where modules keep functions' addresses. For one thread at a time. */
#ifndef STINT_TAPS_CALLS_SLOTS_H
#define STINT_TAPS_CALLS_SLOTS_H

#include <stdbool.h>

struct link_map;

/* Whether slots_fill has dealt with the module since it was loaded. */
bool slots_are_filled(const struct link_map *module);
/* For all modules that are new. It needs images_hold, and a large stack. */
void slots_fill(void);

/* Whether a function of this name gets a stub. Where choice_is_mangled, these two need a large stack. */
bool slots_want(const char *symbol);
/* What stands for the address of a symbol: a stub, or the address itself. */
const void *slots_address_for(const char *symbol, const void *address);

#endif
