/* A comparison as text, Markdown, CSV, TSV or JSON. */
#ifndef STINT_COMPARE_WRITE_H
#define STINT_COMPARE_WRITE_H

#include "compare/comparison.h"
#include "query/view.h"
#include "render/terminal.h"

/* Refuses the view options and formats that have no meaning for a comparison. */
int comparison_check_view(const struct view *view, struct error *error);

/* "1 slower, 3 same; 28 pairs of runs, threshold 1%, 95% intervals." */
void comparison_write_tally(struct text *line, const struct comparison *comparison);

int comparison_write(struct text *out, const struct comparison *comparison, enum view_format format,
                     const struct view *view, const struct terminal *terminal, struct error *error);

#endif
