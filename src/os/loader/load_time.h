/* When this process's first code began to run. A preloaded module's constructor comes after all other libraries'. */
#ifndef STINT_OS_LOADER_LOAD_TIME_H
#define STINT_OS_LOADER_LOAD_TIME_H

#include <stdint.h>

/* When the loader relocated this module, on CLOCK_MONOTONIC. For a preloaded one, that is before any constructor. */
uint64_t module_load_ns(void);

#endif
