/* The kernel's random numbers. */
#ifndef STINT_OS_ENTROPY_H
#define STINT_OS_ENTROPY_H

#include <stdbool.h>
#include <stdint.h>

/* Never waits. It fails early in boot, or under a filter of system calls. */
bool entropy_read(uint64_t *word);

#endif
