#include "base/doubles.h"

#include <math.h>
#include <stdlib.h>

int doubles_compare(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void doubles_sort(double *values, size_t count) {
    if (count > 1)
        qsort(values, count, sizeof *values, doubles_compare);
}

double doubles_median(double *values, size_t count) {
    doubles_sort(values, count);
    return doubles_median_of_sorted(values, count);
}

double doubles_median_of_sorted(const double *values, size_t count) {
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
}
