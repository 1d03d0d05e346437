/* pdf.so, which paints a canvas' shapes with cairo and pango. The command loads it only to write a PDF file. */
#ifndef STINT_EXPORT_PDF_PAINTER_H
#define STINT_EXPORT_PDF_PAINTER_H

#include "base/text.h"

#define PAINTER_MODULE "pdf.so"
#define PAINTER_SYMBOL "stint_painter"

struct painting {
    /*
     * Each record is three strings. A path has its style, SVG's path data, and an empty string. A text has its style,
     * "X Y WIDTH" with the most pixels that it may take, and the text.
     */
    const char *records;
    size_t length;
    const char *style_sheet; /* plot.css */
    const char *title;
    double width, height; /* in points */
    double pixels;        /* in that width */
};

struct painter {
    bool (*has_fonts)(void);
    /* Adds a whole file to `out`. Returns NULL, or why it failed. */
    const char *(*paint)(struct text *out, const struct painting *painting);
};

#endif
