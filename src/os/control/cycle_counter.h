/* The kernel's count of the core cycles that this thread spends in its own code. */
#ifndef STINT_OS_CONTROL_CYCLE_COUNTER_H
#define STINT_OS_CONTROL_CYCLE_COUNTER_H

#include <stdint.h>

/* A descriptor to close afterwards, or -1 where the hardware or the system does not allow counting. */
int cycle_counter_open(void);
/* 0 on failure, and for a `counter` of -1. */
uint64_t cycle_counter_read(int counter);

#endif
