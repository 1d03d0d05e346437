/* The system's clocks. */
#ifndef STINT_BASE_CLOCK_H
#define STINT_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

uint64_t clock_read_ns(clockid_t clock);

#endif
