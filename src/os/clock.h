/* The system's clocks. */
#ifndef STINT_OS_CLOCK_H
#define STINT_OS_CLOCK_H

#include <stdint.h>
#include <time.h>

uint64_t clock_read_ns(clockid_t clock);

#endif
