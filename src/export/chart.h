/* What surrounds a plot: its heading, remarks, legend and colours, and the other panels. */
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

/* Each draws across the canvas from `top` down, in as many lines as it needs, and returns where it ends. */
double chart_title(struct canvas *canvas, const char *usual); /* the figure's one, at the top, unless --title says */
double chart_heading(struct canvas *canvas, double top, const char *text);
double chart_remark(struct canvas *canvas, double top, const char *text);
/* A remark that data are missing. Under --no-remarks it is a warning, so it must have no text of the user's. */
double chart_omission(struct canvas *canvas, double top, const char *text);
double chart_legend(struct canvas *canvas, double top, const struct legend_entry *entries, size_t count);

/* Adds a number as the view writes numbers. */
void chart_write_quantity(struct text *out, const struct canvas *canvas, double value, const char *unit);

/* A picture that needs less room takes less, unless --plot-size has set its width. */
void chart_narrow(struct canvas *canvas, double enough);
/* A plot across the canvas, with room for an upright axis. --plot-size may change its height. */
struct box chart_plot(const struct canvas *canvas, double top, double height);

/* Draws from 0 down, and sets the canvas' height. It may first move the canvas' origin down. */
typedef int panel_drawer(struct canvas *canvas, size_t index, void *context);

/* Draws panels in a grid from `top` down, and sets the canvas' height. Each has a canvas as wide as its column. */
int chart_panels(struct canvas *canvas, double top, size_t count, size_t columns, panel_drawer *draw, void *context);

#endif
