/* A history as text, Markdown, LaTeX, CSV, TSV or JSON. */
#ifndef STINT_HISTORY_WRITE_H
#define STINT_HISTORY_WRITE_H

#include "compare/history.h"
#include "query/view.h"
#include "render/terminal.h"

void history_write(struct text *out, const struct history *history, enum view_format format, const struct view *view,
                   const struct terminal *terminal);

#endif
