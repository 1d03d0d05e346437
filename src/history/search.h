/* Which commits to compare next. It builds and runs nothing itself; docs/reference/history.md gives its reasons. */
#ifndef STINT_HISTORY_SEARCH_H
#define STINT_HISTORY_SEARCH_H

#include "history/spans.h"

enum { SEARCH_AGAIN = 1 };

/*
 * Adds the rows of a comparison, from fresh runs, to a span that has its commits and its risk. Returns 0, a negative
 * errno, or SEARCH_AGAIN after it has given one of the two commits a `failure`.
 */
typedef int span_measurer(void *context, struct history_span *span, struct error *error);

struct search {
    struct history *history; /* with its commits and its threshold */
    size_t depth;            /* how many commits precede its first, so that ranges which overlap choose the same ones */
    size_t every;            /* the spacing of the first commits to measure; 0 to choose it */
    span_measurer *measure;
    void *context;
};

/* Fills the history's spans, path, changes and rows. */
int search_run(const struct search *search, struct error *error);

/* Whether the row has changed, or probably has, among all rows of its span. `row` may be NULL. */
bool search_is_lead(const struct history *history, const struct history_span *span, const struct comparison_row *row);

#endif
