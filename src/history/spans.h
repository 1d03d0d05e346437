/* What the comparisons of a history say of a row. */
#ifndef STINT_HISTORY_SPANS_H
#define STINT_HISTORY_SPANS_H

#include "compare/history.h"

/* The span's own form of a row of the same history; NULL if it lacks that. */
const struct comparison_row *span_row(const struct history_span *span, const struct comparison_row *like);

/* A change as a logarithm, and its variance. Both are finite only if the row has a positive figure on both sides. */
struct log_change {
    double centre, variance;
};

struct log_change log_change_of(const struct comparison_row *row, double threshold);

/* Fills history->rows, without their levels, from all spans. Returns 0 or -ENOMEM, as does the next. */
int history_list_rows(struct history *history);
/* Gives each row the levels that agree best with all comparisons. */
int history_fit_levels(struct history *history);

void history_free(struct history *history);

#endif
