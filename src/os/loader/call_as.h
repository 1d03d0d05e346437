/* dlsym and its like go by their return address to tell which module is asking. */
#ifndef STINT_OS_LOADER_CALL_AS_H
#define STINT_OS_LOADER_CALL_AS_H

#include <stdint.h>

struct link_map;

/* Code in the module that only returns, or NULL. */
const void *call_as_find_return(const struct link_map *module);
/*
 * Calls a function of up to three words, which returns by way of that code. A CPU's shadow stack would forbid it. On
 * AArch64, where the function may be the loader's code for a lazy binding, `slot` is what a PLT would pass in x16.
 */
void *call_as(uintptr_t first, uintptr_t second, uintptr_t third, const void *function, const void *by_way_of,
              uintptr_t slot);

#endif
