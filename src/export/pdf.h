/* The command's side of pdf.so. */
#ifndef STINT_EXPORT_PDF_H
#define STINT_EXPORT_PDF_H

#include "export/canvas.h"

/* Refuses, and names the packages, unless pdf_write could work. */
int pdf_check(struct error *error);
/* Adds a whole file, with the shapes of a canvas of records. */
int pdf_write(struct text *out, const struct canvas *canvas, const char *title, struct error *error);

#endif
