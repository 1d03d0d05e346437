/* The tests that only a comparison needs, beside those that it shares with the views. */
#ifndef STINT_COMPARE_STATISTICS_H
#define STINT_COMPARE_STATISTICS_H

#include "query/inference/change.h"

/* Fisher's exact test: the chance that `hits` or more of the `marked` among `all` fall among the `drawn`. */
double hypergeometric_tail(size_t hits, size_t marked, size_t drawn, size_t all);

#endif
