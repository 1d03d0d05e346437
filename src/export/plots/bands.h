/* A plot with a named band for each bar. The names stand beside the bars or, where they are too long, above them. */
#ifndef STINT_EXPORT_PLOTS_BANDS_H
#define STINT_EXPORT_PLOTS_BANDS_H

#include "export/chart.h"

/* It may use the canvas' phrase. */
typedef const char *band_namer(struct canvas *canvas, const void *context, size_t index);

/* Set the first five members, then call bands_lay_out. */
struct bands {
    size_t count;
    band_namer *name;
    const void *context;
    double bar_height;  /* of the band without a name above it */
    double right_width; /* for the caller's text beside the plot */
    struct box plot;
    double name_height; /* 0 where names stand beside the bars */
    size_t named_every; /* where bands are too thin for text, only every so many has its name */
};

void bands_lay_out(struct canvas *canvas, struct bands *bands, double top);
/* The whole band, and the part of it that a bar takes. */
struct box bands_band(const struct bands *bands, size_t index);
struct box bands_bar(const struct bands *bands, size_t index);
void bands_draw_names(struct canvas *canvas, const struct bands *bands);

/* For bars that start at 0. A logarithmic axis starts below the shortest. */
void bands_cover(const struct canvas *canvas, struct axis *axis, double shortest, double longest);

#endif
