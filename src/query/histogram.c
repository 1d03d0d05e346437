#include "query/table.h"

#include <math.h>

/* Of max over min. Beyond it, equal widths would leave most bins empty. */
enum { HISTOGRAM_LOGARITHMIC_RANGE = 20 };

static void histogram_find_range(void *context, const struct tally *tallies, size_t count) {
    double *range = context;
    for (size_t i = 0; i < count; i++) {
        range[0] = fmin(range[0], tallies[i].value);
        range[1] = fmax(range[1], tallies[i].value);
    }
}

static void histogram_count(void *context, const struct tally *tallies, size_t count) {
    struct row_histogram *histogram = context;
    for (size_t i = 0; i < count; i++) {
        size_t low = 0, high = histogram->count - 1;
        while (low < high) {
            size_t middle = (low + high + 1) / 2;
            if (tallies[i].value >= histogram->edges[middle])
                low = middle;
            else
                high = middle - 1;
        }
        histogram->samples[low] += tallies[i].count;
    }
}

int row_histogram(struct row *row, size_t bins, struct row_histogram *histogram) {
    const struct distribution *distribution = &row->measures->distribution;
    *histogram = (struct row_histogram){0};
    if (distribution->moments.count == 0 || row_is_counter(row) || row->is_total ||
        row->metric->each == SAMPLE_WEIGHT || bins == 0)
        return 0;
    double range[] = {distribution->min, distribution->max};
    if (distribution->flags & ESTIMATED_SUM) {
        range[0] = INFINITY, range[1] = -INFINITY;
        int status = distribution_visit(distribution, histogram_find_range, range);
        if (status || range[0] > range[1])
            return status;
    }
    bins = bins < HISTOGRAM_BIN_LIMIT ? bins : HISTOGRAM_BIN_LIMIT;
    bins = bins < distribution->moments.count ? bins : (size_t)distribution->moments.count;
    histogram->count = range[0] == range[1] ? 1 : bins;
    histogram->logarithmic = range[0] > 0 && range[1] >= range[0] * HISTOGRAM_LOGARITHMIC_RANGE;
    for (size_t i = 0; i < histogram->count; i++) {
        double part = (double)i / (double)histogram->count;
        histogram->edges[i] = histogram->logarithmic ? range[0] * pow(range[1] / range[0], part)
                                                     : range[0] + (range[1] - range[0]) * part;
    }
    histogram->edges[histogram->count] = range[1];
    return distribution_visit(distribution, histogram_count, histogram);
}
