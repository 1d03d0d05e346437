/* What surrounds a plot: its heading, legend and colours, and the names beside a list of bars. */
#ifndef STINT_EXPORT_CHART_H
#define STINT_EXPORT_CHART_H

#include "export/axis.h"

enum { CHART_MARGIN = 14, CHART_COLOUR_COUNT = 8, CHART_HEADING = 28, CHART_LINE = 18 };

/* The styles of one colour: for areas and markers, for lines, for thin lines, and for text on such an area. */
struct colour {
    const char *fill, *line, *whisker, *text;
};

/* The first CHART_COLOUR_COUNT are Okabe and Ito's, which colour-blind readers tell apart. Paler ones follow. */
enum {
    COLOUR_BLUE,
    COLOUR_ORANGE,
    COLOUR_GREEN,
    COLOUR_VERMILION,
    COLOUR_SKY,
    COLOUR_PURPLE,
    COLOUR_YELLOW,
    COLOUR_INDIGO,
    COLOUR_MINT,
    COLOUR_SAND,
    COLOUR_WINE,
    COLOUR_ICE,
    COLOUR_SLATE,
    COLOUR_GREY,
};
extern const struct colour chart_colours[];

enum swatch { SWATCH_BOX, SWATCH_MARKER, SWATCH_LINE };

struct legend_entry {
    const char *text, *style;
    enum swatch swatch;
    size_t shape; /* of a marker */
};

/* Each draws across the canvas from `top` down, and returns where it ends. */
double chart_heading(struct canvas *canvas, double top, const char *text);
double chart_remark(struct canvas *canvas, double top, const char *text);
double chart_legend(struct canvas *canvas, double top, const struct legend_entry *entries, size_t count);

/* Adds a number as the view writes numbers. */
void chart_write_quantity(struct text *out, const struct canvas *canvas, double value, const char *unit);

/* Where bands are too thin for text, only every so many has its name. */
size_t chart_named_every(double band);
/* The part of a plot that a bar takes, when `count` bars share it. */
struct box chart_bar(struct box plot, size_t index, size_t count);

typedef int panel_drawer(struct canvas *canvas, size_t index, void *context);

/* Draws up to `limit` of `count` pictures in a grid of SVG, and says if it left some out. */
int chart_panels(struct canvas *canvas, size_t count, size_t limit, panel_drawer *draw, void *context);

#endif
