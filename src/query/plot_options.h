/* The view options that shape an SVG or PDF file. */
#ifndef STINT_QUERY_PLOT_OPTIONS_H
#define STINT_QUERY_PLOT_OPTIONS_H

#include "base/options.h"

/* In pixels, of which a line of text has 12. */
enum { PLOT_NARROWEST = 340 };
/* Text then has 8 points, as is usual in a paper's figures. */
#define PLOT_POINTS_PER_PIXEL (2.0 / 3)

enum plot_side { PLOT_X, PLOT_Y, PLOT_SIDE_COUNT };
enum plot_scale { SCALE_AUTOMATIC, SCALE_LINEAR, SCALE_LOGARITHMIC };

struct plot_size {
    double width, height;    /* in pixels; 0 where it was not given */
    double points_per_pixel; /* 0 unless it was given as a length on paper */
};

/* All zeros is the default. */
struct plot_options {
    const char *title; /* NULL for the plot's own, and empty for none */
    const char *x_title;
    text_list y_titles; /* for the panels, in turn */
    enum plot_scale scales[PLOT_SIDE_COUNT];
    struct plot_size size;
    bool no_remarks;
};

#endif
