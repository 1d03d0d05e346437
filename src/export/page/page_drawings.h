/* The drawings of every row, which the page's script unpacks only when a row is chosen. */
#ifndef STINT_EXPORT_PAGE_PAGE_DRAWINGS_H
#define STINT_EXPORT_PAGE_PAGE_DRAWINGS_H

#include "export/subject.h"
#include "render/sections.h"

enum { DRAWING_WIDTH = 580, DRAWING_BLOCK_ROWS = 256 };

/* Adds the script elements `drawings` and `parts`. The rows are numbered through all the sections. */
int page_write_drawings(struct text *out, const struct subject *subject, const struct sections *sections,
                        struct error *error);

#endif
