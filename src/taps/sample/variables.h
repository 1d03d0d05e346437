/* How the command passes its options to the module. */
#ifndef STINT_TAPS_SAMPLE_VARIABLES_H
#define STINT_TAPS_SAMPLE_VARIABLES_H

#define RATE_VARIABLE "STINT_SAMPLE_HZ"
/* Set if the command could open a perf event: how many seccomp filters it had. */
#define FILTERS_VARIABLE "STINT_SAMPLE_FILTERS"

enum { USUAL_RATE = 1000, HIGHEST_RATE = 10000 };

#endif
