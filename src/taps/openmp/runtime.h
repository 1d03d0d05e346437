/* The OpenMP runtimes that the process has, and the start of recording once one is in use. */
#ifndef STINT_OPENMP_RUNTIME_H
#define STINT_OPENMP_RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

/* Any thread may call it, any number of times. False if nothing can be recorded. */
bool runtime_start_recording(void);

/* `address` lies in the runtime that has started the tool. */
void runtime_identify(uintptr_t address);
/* Whether an address lies in that runtime or in this module, and so says nothing about the program. */
bool runtime_holds(uintptr_t address);
/* Whether the instruction before the address calls that runtime or this module. */
bool runtime_is_called_before(uintptr_t return_address);

#endif
