#include "compare/statistics.h"

#include <math.h>

static double log_choose(size_t from, size_t taken) {
    return lgamma((double)from + 1) - lgamma((double)taken + 1) - lgamma((double)(from - taken) + 1);
}

double hypergeometric_tail(size_t hits, size_t marked, size_t drawn, size_t all) {
    double sum = 0;
    for (size_t k = hits; k <= marked && k <= drawn; k++)
        if (drawn - k <= all - marked)
            sum += exp(log_choose(marked, k) + log_choose(all - marked, drawn - k) - log_choose(all, drawn));
    return fmin(sum, 1);
}
