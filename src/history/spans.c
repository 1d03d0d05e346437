#include "history/spans.h"

#include <errno.h>
#include <stdlib.h>

const struct comparison_row *span_row(const struct history_span *span, const struct comparison_row *like) {
    return span->rows.count ? bsearch(like, span->rows.items, span->rows.count, sizeof *like, history_order_rows)
                            : NULL;
}

/* Figures that never vary would otherwise weigh infinitely much. */
struct log_change log_change_of(const struct comparison_row *row, double threshold) {
    const double errors_in_interval = 4, least_error = fmax(threshold / 100, 1e-5);
    if (!row || !(row->old > 0 && row->new > 0))
        return (struct log_change){NAN, NAN};
    double error = (row->high - row->low) / (1 + row->change) / errors_in_interval;
    return (struct log_change){log1p(row->change), error * error + least_error * least_error};
}

static int order_history_rows(const void *left, const void *right) {
    return history_order_rows(((const struct history_row *)left)->row, ((const struct history_row *)right)->row);
}

int history_list_rows(struct history *history) {
    history->rows.count = 0;
    for (size_t i = 0; i < history->spans.count; i++)
        for (size_t k = 0; k < history->spans.items[i]->rows.count; k++)
            if (!ARRAY_PUSH(&history->rows, (struct history_row){&history->spans.items[i]->rows.items[k], NULL}))
                return -ENOMEM;
    struct history_row *rows = history->rows.items;
    array_sort(rows, history->rows.count, sizeof *rows, order_history_rows);
    size_t kept = 0;
    for (size_t i = 0; i < history->rows.count; i++)
        if (kept == 0 || order_history_rows(&rows[kept - 1], &rows[i]) != 0)
            rows[kept++] = rows[i];
    history->rows.count = kept;
    return 0;
}

void history_free(struct history *history) {
    for (size_t i = 0; i < history->spans.count; i++) {
        free(history->spans.items[i]->rows.items);
        free(history->spans.items[i]->warnings.items);
    }
    free(history->spans.items);
    free(history->path.items);
    free(history->changes.items);
    free(history->rows.items);
    free(history->commits.items);
    profile_free(&history->profile);
}
