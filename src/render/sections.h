/* The default table for people: a sheet for each metric, with the columns that suit its kind of sample. */
#ifndef STINT_RENDER_SECTIONS_H
#define STINT_RENDER_SECTIONS_H

#include "render/layout.h"

enum { SECTION_LIMIT = 10, SECTION_SIDE_LIMIT = 16 };

struct section_column {
    const char *header;
    unsigned drop_order;
    bool always; /* shown also when it is empty */
};

struct section {

    const struct metric *metric; /* NULL where the rows have several */
    ARRAY(struct row *) rows;
    struct statistic_list statistics;
    struct section_column columns[STATISTIC_LIMIT];
    /* Other metrics of the same names, each shown as one more column. */
    const struct metric *sides[SECTION_SIDE_LIMIT];
    size_t side_count;
    bool is_default; /* --stats did not choose the columns */
    bool is_rest, hides_usual_max;
    bool repeats; /* some row has several samples */
    bool nests;   /* some row has time in children */
};

struct sections {
    struct section items[SECTION_LIMIT + 1]; /* the last is for all rows that fit nowhere else */
};

/* Returns 0 or -ENOMEM. `sections` starts as zeros; free it either way. */
int sections_choose(struct sections *sections, struct table *table);
void sections_free(struct sections *sections);

/* The cell of another metric at the row's name. */
struct cell section_side_cell(struct sheet *sheet, struct table *table, struct row *row, const struct metric *side);
static inline bool section_is_of(const struct section *section, enum sample_kind each) {
    return !section->is_rest && section->metric && section->metric->each == each;
}

/* What people are told beside a row, with ", " before each part. */
void section_write_note(struct text *out, const struct table *table, const struct row *row);

/* Leaves out what a default table need not say, such as that one thread was not imbalanced. `values` are the row's. */
bool section_hides(const struct section *section, const struct row *row, const double *values, size_t column);

#endif
