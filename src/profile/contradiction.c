#include "profile/distribution.h"

#include <math.h>

/* The tolerance lets a script that writes profiles add in plain doubles. */
static bool figures_agree(double given, double computed, double scale) {
    return !(fabs(given - computed) > 1e-9 * scale);
}

const char *distribution_contradiction(const struct distribution *distribution) {
    if (distribution->moments.count == 0 || distribution->flags & (ESTIMATED_SUM | TOTALS_ONLY))
        return NULL;
    if (!(distribution->min <= distribution->max))
        return "\"min\" and \"max\" are missing or out of order";
    if (distribution->flags)
        return NULL;
    const struct tally *tallies = distribution->tallies.items, *last = &tallies[distribution->tallies.count - 1];
    double sum = 0, magnitude = 0, squares = 0;
    for (const struct tally *tally = tallies; tally <= last; tally++) {
        double part = tally->value * (double)tally->count;
        sum += part;
        magnitude += fabs(part);
        squares += part * tally->value;
    }
    if (!figures_agree(distribution->min, tallies->value, fabs(tallies->value)) ||
        !figures_agree(distribution->max, last->value, fabs(last->value)))
        return "\"min\" or \"max\" disagrees with \"values\"";
    if (!figures_agree(distribution->moments.sum.high, sum, magnitude) ||
        !figures_agree(distribution->moments.squares.high, squares, squares + 1e-290))
        return "\"sum\" or \"squares\" disagrees with \"values\"";
    return NULL;
}
