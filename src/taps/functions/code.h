/* Which function an address of code lies in, by the unwind tables. */
#ifndef STINT_TAPS_FUNCTIONS_CODE_H
#define STINT_TAPS_FUNCTIONS_CODE_H

#include <stdint.h>

struct code_extent {
    uintptr_t start, size;
};

/* Empty if it is not known. */
struct code_extent code_extent_at(uintptr_t address);

#endif
