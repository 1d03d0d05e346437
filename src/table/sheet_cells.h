/* What the writers of a sheet share. */
#ifndef STINT_TABLE_SHEET_CELLS_H
#define STINT_TABLE_SHEET_CELLS_H

#include "table/quantity.h"
#include "table/sheet.h"

enum { SHEET_DEEPEST_INDENT = 24 }; /* deeper names say their depth instead */

size_t sheet_row_count(const struct sheet *sheet);
bool sheet_column_is_shown(const struct sheet *sheet, size_t column);
bool sheet_column_is_numeric(const struct sheet *sheet, size_t column);
/* Replaces `header` with the column's. */
const char *sheet_header(const struct sheet *sheet, size_t column, struct text *header);

void sheet_write_text(struct text *out, const struct sheet *sheet, const struct view *view,
                      const struct terminal *terminal);
void sheet_write_text_line(struct text *out, const char *line, enum cell_tone tone, const struct terminal *terminal);

#endif
