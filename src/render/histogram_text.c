/* A row's histogram as bars of text. */
#include "render/layout.h"

#include <errno.h>
#include <math.h>

enum { HISTOGRAM_TEXT_BINS = 12, HISTOGRAM_TEXT_WIDTH = 40 };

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
