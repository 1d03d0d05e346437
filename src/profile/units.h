/* The units of the model. Any other unit is text that views show as it is. */
#ifndef STINT_PROFILE_UNITS_H
#define STINT_PROFILE_UNITS_H

#include <stdbool.h>

/* Nanoseconds, because most printed times are whole numbers of them and so add up exactly. */
#define UNIT_TIME "ns"
#define UNIT_BYTES "B"
#define UNIT_NONE ""

#define NS_PER_SECOND 1e9

/* True for "ns", and for a time per something, such as "ns/B". */
bool unit_is_time(const char *unit);

#endif
