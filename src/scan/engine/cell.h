/* Values that a field may hold beside those of value.h: `510 MB/s`, `3.6 ± 1.4` and `3.6 ± 1.4 ms`. */
#ifndef STINT_SCAN_ENGINE_CELL_H
#define STINT_SCAN_ENGINE_CELL_H

#include "scan/value.h"

enum { RATE_UNIT_LIMIT = 31 };

struct cell {
    struct span value;     /* for value_parse */
    struct span rate_unit; /* or absent */
    struct unit unit;      /* that follows the spread, or else the one given */
};

/* Any other text is its own value. */
struct cell cell_split(struct span text, struct unit unit);

#endif
