/* What the page's script reads: the tree, the tables, and each row's drawings. */
#ifndef STINT_EXPORT_PAGE_PAGE_DATA_H
#define STINT_EXPORT_PAGE_PAGE_DATA_H

#include "export/subject.h"

/* Adds the script elements `data`, `drawings` and `parts`. */
int page_write_data(struct text *out, const struct subject *subject, struct error *error);

#endif
