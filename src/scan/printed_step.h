/* How finely a value was printed, which the value itself does not tell: 3 s may have been `3s` or `3.000s`. */
#ifndef STINT_SCAN_PRINTED_STEP_H
#define STINT_SCAN_PRINTED_STEP_H

#include "scan/value.h"

/*
 * The last decimal place of the number on the first line of `text` that is `value` in some decimal unit. The coarsest
 * if several are, and 0 if none is. One look for each series spares the parsers from counting digits on every line.
 */
double printed_step(struct span text, double value, enum decimal_mark mark);

#endif
