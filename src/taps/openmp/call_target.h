/* Where a call in this process's code leads. */
#ifndef STINT_OPENMP_CALL_TARGET_H
#define STINT_OPENMP_CALL_TARGET_H

#include <stdint.h>

/* The function that the instruction before the address calls, past any stub of the PLT. 0 if a register decides it. */
uintptr_t call_target_before(uintptr_t return_address);

#endif
