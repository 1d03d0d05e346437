/* An interval's zones as the lines of a tree: its columns, and what is sorted, folded and filtered. */
#ifndef STINT_TOP_OUTLINE_H
#define STINT_TOP_OUTLINE_H

#include "render/layout.h"
#include "top/interval.h"

/* The statistics follow these. */
enum { COLUMN_NAME, COLUMN_SHARE, COLUMN_SELF, COLUMN_BUSY, COLUMN_RATE, COLUMN_CALLS, COLUMN_STATISTICS };

/* What the outline knows of a path, at its index. */
struct outline_node {
    bool folded;
    bool matches, wanted;     /* by the filter: itself, and itself or anything below */
    size_t first_child, next; /* 1 + an index, or 0 */
    double key;
};

struct outline {
    struct interval *interval;
    const struct view *view;
    struct statistic_list statistics;
    size_t sort; /* a column */
    bool reversed;
    struct text filter; /* a regex for paths */
    bool filter_is_bad; /* and so ignored */
    ARRAY(struct outline_node) nodes;
    ARRAY(const struct path *) lines;
};

/* Takes the first columns, order and filter from `view`. Free it either way. */
int outline_open(struct outline *outline, struct interval *interval, const struct view *view, struct error *error);
void outline_free(struct outline *outline);

/* Makes the lines anew, after any change. Returns 0 or -ENOMEM. */
int outline_arrange(struct outline *outline);

size_t outline_column_count(const struct outline *outline);
/* Stacks have no calls, so people do not see the columns that need those. */
bool outline_shows_column(const struct outline *outline, size_t column);
const char *outline_header(const struct outline *outline, size_t column);
/* Of any column but the name. */
struct cell outline_cell(const struct outline *outline, const struct path *path, size_t column);

/* All lines, as a table, Markdown, CSV or TSV. */
void outline_write(struct text *out, const struct outline *outline, enum view_format format,
                   const struct terminal *terminal);

#endif
