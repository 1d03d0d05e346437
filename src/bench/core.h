/* The speed of the processor core that a benchmark runs on. */
#ifndef STINT_BENCH_CORE_H
#define STINT_BENCH_CORE_H

#include <stdbool.h>

/* The length of a core cycle now. `counted` says whether the kernel's counter gave it. */
double core_cycle_ns(bool *counted);

/* Keeps the core busy for `ns`, or if that is negative until it has stopped getting faster, for a second at most. */
void core_warm(double ns);

#endif
