/* Finds a table's header and delimiter, below any title. */
#ifndef STINT_SCAN_GENERAL_CSV_HEADER_H
#define STINT_SCAN_GENERAL_CSV_HEADER_H

#include "scan/general/fields.h"

enum { CSV_TITLE_LINE_LIMIT = 100 };

struct csv_header {
    char delimiter;
    struct span text;
    const char *end; /* of the header, or of a row of units below it */
    uint64_t lines;  /* from the start of the file to there */
    candidate_list columns;
    size_t rows, fitting_rows; /* of those sampled below it; the fitting ones have as many cells and a value */
    bool is_ruled;             /* a rule follows it, as in Markdown */
    bool is_double_spaced;     /* an empty line follows it and its first row */
    bool leads_rows; /* the first of those has a value and none is wider, so the rest are short or failed rows */
};

/*
 * The first row that has all the fields that `settings` name, or else the first with only text that is followed by
 * rows like it. `settings` may be NULL. Returns 1 if there is one, 0 if not, or -ENOMEM. Free `columns.items`.
 */
int csv_header_find(struct csv_header *header, struct span head, const struct scan_settings *settings);

/* Whether it is evidence enough of CSV, where the user has not said that the file is. */
bool csv_header_is_convincing(const struct csv_header *header, struct span head);

/* Takes a cell, without its quotes, and says whether it ends the row. */
struct span csv_take_cell(struct span *rest, char delimiter, bool *last);
/* Such as `|:---|--:|` or `+----+---+`. */
bool csv_is_rule(struct span line);
/* Whether it has several cells, and each that is not empty could be a heading. */
bool csv_is_text_row(struct span line, char delimiter);

#endif
