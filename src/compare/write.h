/* A comparison as text, Markdown, LaTeX, CSV, TSV or JSON. */
#ifndef STINT_COMPARE_WRITE_H
#define STINT_COMPARE_WRITE_H

#include "compare/comparison.h"
#include "render/sheet.h"

/* Refuses the view options and formats that have no meaning for a comparison. */
int comparison_check_view(const struct view *view, struct error *error);

/* "1 slower, 3 same; 28 pairs of runs, threshold 1%, 95% intervals." */
void comparison_write_tally(struct text *line, const struct comparison *comparison);

int comparison_write(struct text *out, const struct comparison *comparison, enum view_format format,
                     const struct view *view, const struct terminal *terminal, struct error *error);

/* For a table that has these columns among others. */
struct comparison_columns {
    text_list keys; /* of the labels */
    bool for_people, tree, many_metrics;
};

void comparison_add_columns(struct sheet *sheet, const struct comparison_columns *layout);
void comparison_add_cells(struct sheet *sheet, const struct comparison_columns *layout,
                          const struct comparison_row *row);

/* A row as an object, and only the members that say which row it is. */
void comparison_write_json_row(struct text *out, const struct comparison_row *row);
void comparison_write_json_names(struct text *out, const struct comparison_row *row);

#endif
