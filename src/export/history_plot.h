/* Each row of a history over its commits. */
#ifndef STINT_EXPORT_HISTORY_PLOT_H
#define STINT_EXPORT_HISTORY_PLOT_H

#include "compare/history.h"
#include "query/view.h"

/* Adds a whole SVG or PDF file. */
int history_plot_write(struct text *out, enum view_format format, const struct history *history,
                       const struct view *view, struct error *error);

#endif
