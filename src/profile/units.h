/* The units of the model. Any other unit is text that views show as it is. */
#ifndef STINT_PROFILE_UNITS_H
#define STINT_PROFILE_UNITS_H

#include <stdbool.h>

/* Nanoseconds, because most printed times are whole numbers of them and so add up exactly. */
#define UNIT_TIME "ns"
#define UNIT_BYTES "B"
#define UNIT_NONE ""

/* What the unit of a time starts with under --unit cycles. */
#define UNIT_CYCLES "cycles"

#define NS_PER_SECOND 1e9

/* The unit in which the user wants to see times. */
enum view_unit { VIEW_UNIT_AUTOMATIC, VIEW_UNIT_NS, VIEW_UNIT_US, VIEW_UNIT_MS, VIEW_UNIT_S, VIEW_UNIT_CYCLES };

/* True for "ns", and for a time per something, such as "ns/B". */
bool unit_is_time(const char *unit);

#endif
