/* A picture as a file of its own, as a paper needs it: on white, with no script, and of the size that was asked for. */
#ifndef STINT_EXPORT_FIGURE_H
#define STINT_EXPORT_FIGURE_H

#include "export/canvas.h"
#include "query/view.h"

struct figure_source {
    const char *description;
    /* Returns 0 or fills `error`. It may be called again, on another canvas. */
    int (*draw)(struct canvas *canvas, const void *context, struct error *error);
    const void *context;
};

/* Adds a whole file, or nothing if it fails. `format` is SVG or PDF. */
int figure_write(struct text *out, enum view_format format, const struct view *view, const struct figure_source *source,
                 struct error *error);

#endif
