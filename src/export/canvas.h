/*
 * What every picture is drawn on. It knows two shapes, paths and text, and writes them as SVG or as the compact lists
 * that the page's script turns into the same SVG. A style is a list of the classes of plot.css.
 */
#ifndef STINT_EXPORT_CANVAS_H
#define STINT_EXPORT_CANVAS_H

#include "base/hash.h"
#include "base/memory.h"
#include "profile/quantity.h"

enum canvas_encoding { CANVAS_SVG, CANVAS_LIST };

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
    struct text shapes;
    struct text phrase, printable;
    struct text parts; /* the lists that many drawings share */
    struct hash_set part_index;
    size_t part_start;
    struct pool pool;
    int failure;
};

int canvas_free(struct canvas *canvas);

/* Moves the shapes to `out` as one svg element, which starts with `preamble`. */
void canvas_write_svg(struct text *out, struct canvas *canvas, const char *name, const char *preamble);

/* An empty text in which to compose a label. It lasts until the next call. */
struct text *canvas_phrase(struct canvas *canvas);
/* `y` is the baseline. Text wider than `room` loses its middle. Returns the width. */
double canvas_text(struct canvas *canvas, const char *style, double x, double y, const char *text, double room);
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
