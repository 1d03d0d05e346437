/*
 * What every picture is drawn on. It knows two shapes, paths and text. It writes them as SVG, as the compact lists that
 * the page's script turns into the same SVG, or as the records of pdf/painter.h. A style is a list of the classes of
 * plot.css.
 */
#ifndef STINT_EXPORT_CANVAS_H
#define STINT_EXPORT_CANVAS_H

#include "base/hash.h"
#include "base/memory.h"
#include "profile/quantity.h"
#include "query/plot_options.h"

enum canvas_encoding { CANVAS_SVG, CANVAS_LIST, CANVAS_RECORDS };

enum { CANVAS_LINE = 15 }; /* from one baseline to the next, of any text but a heading */

enum { SHAPE_DISC, SHAPE_SQUARE, SHAPE_UP, SHAPE_DIAMOND, SHAPE_DOWN, SHAPE_CROSS, SHAPE_RIGHT, SHAPE_LEFT };

/* In pixels, from the top left corner. */
struct box {
    double left, top, right, bottom;
};

/* Set the first three members. A failure is remembered, and canvas_free returns it. */
struct canvas {
    enum canvas_encoding encoding;
    struct quantity_style numbers;
    double width, height; /* a picture sets the height, and may take less than the width */
    struct plot_options options;
    double stretch;            /* the fraction by which plots are higher than they would be; may be negative */
    double origin_x, origin_y; /* of the panel that is being drawn; they are added to all positions */
    /* What was drawn, so that an option which had no effect can be refused. */
    size_t axis_counts[PLOT_SIDE_COUNT];
    bool has_logarithmic_axis[PLOT_SIDE_COUNT];
    struct text warnings; /* lines for the terminal, which only a figure of its own prints */
    struct text shapes;
    struct text phrase, printable, lines;
    struct text parts; /* the lists that many drawings share */
    struct hash_set part_index;
    size_t part_start;
    struct pool pool;
    int failure;
};

int canvas_free(struct canvas *canvas);

/* Keeps it once, however many panels say it. */
void canvas_warn(struct canvas *canvas, const char *text);

/* Moves the shapes to `out` as one svg element, which starts with `preamble`. */
void canvas_write_svg(struct text *out, struct canvas *canvas, const char *name, const char *preamble);

/* Its width and height in points. */
void canvas_measure_on_paper(const struct canvas *canvas, double *width, double *height);

/* An empty text in which to compose a label. It lasts until the next call. */
struct text *canvas_phrase(struct canvas *canvas);
/* `y` is the baseline. Text wider than `room` loses its middle. Returns the width. */
double canvas_text(struct canvas *canvas, const char *style, double x, double y, const char *text, double room);
/* Draws all of the text or nothing, since a number with a gap would mislead. Returns which. */
bool canvas_whole_text(struct canvas *canvas, const char *style, double x, double y, const char *text, double room);
/* Goes on in up to `limit` lines, of which only the last may lose its middle. Returns the height of the lines. */
double canvas_wrap(struct canvas *canvas, const char *style, double x, double y, const char *text, double room,
                   size_t limit);
/* The height that canvas_wrap would give. */
double canvas_measure_wrapped(struct canvas *canvas, const char *style, const char *text, double room, size_t limit);
/* The width that canvas_text would give with room to spare. */
double canvas_measure(struct canvas *canvas, const char *style, const char *text);

void canvas_begin_path(struct canvas *canvas, const char *style);
/* `command` is SVG's M, L, H or V; H ignores `y`, and V ignores `x`. */
void canvas_step(struct canvas *canvas, char command, double x, double y);
void canvas_step_box(struct canvas *canvas, struct box box);
/* `tip` may be NULL. Only SVG shows it, under the pointer. */
void canvas_end_path(struct canvas *canvas, const char *tip);

void canvas_line(struct canvas *canvas, const char *style, double x, double y, double to_x, double to_y);
void canvas_box(struct canvas *canvas, const char *style, struct box box, const char *tip);
/* Each `shape` has its own outline, so that lines differ in more than colour. */
void canvas_marker(struct canvas *canvas, const char *style, size_t shape, double x, double y, const char *tip);

/*
 * Lists hold the shapes between these two calls once for each `key`. Where the first returns false they are there
 * already, and the caller skips both them and the second call.
 */
bool canvas_begin_part(struct canvas *canvas, const void *key, size_t size);
void canvas_end_part(struct canvas *canvas);

#endif
