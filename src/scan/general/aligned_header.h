/* Finds the header of a table that is aligned with blanks, among other output. */
#ifndef STINT_SCAN_GENERAL_ALIGNED_HEADER_H
#define STINT_SCAN_GENERAL_ALIGNED_HEADER_H

#include "scan/general/aligned_row.h"
#include "scan/general/candidates.h"

struct aligned_header {
    struct aligned_shape shape;
    struct candidate columns[ALIGNED_COLUMN_LIMIT];
    struct span line;
    uint64_t lines_above;
    size_t rows;          /* that follow it without a break, up to the number that is sampled */
    size_t measurements;  /* numeric columns whose names say that they hold times or rates */
    bool has_stated_unit; /* one of those says its unit too, or is a rate */
};

static inline candidate_list aligned_header_columns(struct aligned_header *header) {
    return (candidate_list){.items = header->columns, .count = header->shape.column_count};
}

/*
 * The first table that has all the fields that `settings` name. With no `settings`, or no fields, it is the first with
 * a time or a rate, or else the first of all. False if there is none.
 */
bool aligned_header_find(struct aligned_header *header, struct span head, const struct scan_settings *settings);

/* Whether it is evidence enough of such a table, where the user has not said that the file is one. */
bool aligned_header_is_convincing(const struct aligned_header *header, struct span head);

/* Whether `line` has `column_count` headings, with these names in these columns. */
bool aligned_has_headings(struct span line, size_t column_count, const size_t *columns, const struct span *names,
                          size_t count);

/* Whether `line` could head another table whose rows have this shape. */
bool aligned_heads_table(const struct aligned_shape *shape, struct span line);

#endif
