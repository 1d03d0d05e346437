/* The memory that this process has in RAM. */
#ifndef STINT_OS_RESIDENT_H
#define STINT_OS_RESIDENT_H

#include <stdint.h>

/* The most so far; 0 if unknown. Keeps errno. */
uint64_t resident_peak_bytes(void);

#endif
