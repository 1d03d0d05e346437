#include "table/layout.h"

#include <errno.h>
#include <math.h>

enum {
    HISTOGRAM_LOGARITHMIC_RANGE = 20, /* of max over min, from which equal widths would leave most bins empty */
    HISTOGRAM_TEXT_BINS = 12,
    HISTOGRAM_TEXT_WIDTH = 40,
};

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
    if (distribution->moments.count == 0 || row_is_counter(row) || row->is_total || bins == 0)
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

/* A bin that holds anything has a bar, since the rare slow calls are what one looks for. */
static const char *histogram_bar(struct sheet *sheet, uint64_t samples, uint64_t most, size_t width, bool utf8) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    size_t steps = utf8 ? 8 : 1, length = (size_t)ceil((double)samples / (double)most * (double)(width * steps));
    struct text bar = {0};
    text_repeat(&bar, utf8 ? "█" : "#", length / steps);
    text_add(&bar, eighths[length % steps]);
    const char *kept = sheet_keep(sheet, text_string(&bar));
    sheet->failure = text_finish(&bar) ? -ENOMEM : sheet->failure;
    return kept;
}

int histogram_fill_sheet(struct sheet *sheet, struct row *row, const struct terminal *terminal) {
    struct row_histogram histogram;
    int status = row_histogram(row, HISTOGRAM_TEXT_BINS, &histogram);
    if (status || histogram.count == 0)
        return status;
    static const char *const headers[] = {"from", "to", "count", ""};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        sheet_add_column(sheet, (struct sheet_column){.header = headers[i]});
    uint64_t most = 1;
    for (size_t i = 0; i < histogram.count; i++)
        most = histogram.samples[i] > most ? histogram.samples[i] : most;
    bool is_narrow = terminal->columns && terminal->columns < 2 * HISTOGRAM_TEXT_WIDTH;
    for (size_t i = 0; i < histogram.count; i++) {
        for (size_t edge = i; edge <= i + 1; edge++)
            sheet_add(sheet, (struct cell){CELL_QUANTITY, .number = histogram.edges[edge], .unit = row->metric->unit});
        sheet_add(sheet, (struct cell){CELL_COUNT, .estimated = row->sum_estimated, .count = histogram.samples[i]});
        const char *bar = histogram_bar(sheet, histogram.samples[i], most,
                                        is_narrow ? terminal->columns / 3 : HISTOGRAM_TEXT_WIDTH, terminal->utf8);
        sheet_add(sheet, (struct cell){CELL_TEXT, .text = bar});
    }
    return 0;
}
