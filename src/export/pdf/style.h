/* What a browser would make of a style sheet and a shape's classes, as far as plot.css needs it. */
#ifndef STINT_EXPORT_PDF_STYLE_H
#define STINT_EXPORT_PDF_STYLE_H

#include <stdbool.h>
#include <stddef.h>

struct paint {
    enum { PAINT_NONE, PAINT_RGB, PAINT_CURRENT } kind;
    double red, green, blue;
};

struct style {
    struct paint fill, stroke, colour;
    double fill_opacity, stroke_width;
    double dashes[2]; /* zeros for a whole line */
    bool has_round_joins;
    char font_families[96]; /* separated by commas */
    double font_size;
    bool is_bold;
    double anchor; /* the part of a text's width that lies before its position */
};

/* Whether the list of classes, which are separated by spaces, has this one. */
bool style_has_class(const char *classes, const char *name, size_t length);

/* `element` is "text" or "path". False if the sheet has a property that is not known here. */
bool style_compute(struct style *style, const char *sheet, const char *element, const char *classes);

#endif
