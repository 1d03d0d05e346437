/* Seeded random numbers (SplitMix64). Any value is a good seed. */
#ifndef STINT_BASE_RANDOM_H
#define STINT_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Differs between calls, processes and machines. */
uint64_t random_seed(void);

uint64_t random_next(uint64_t *state);
uint64_t random_below(uint64_t *state, uint64_t limit);
/* In [0, 1). */
double random_fraction(uint64_t *state);
void random_shuffle(uint64_t *state, size_t *items, size_t count);

#endif
