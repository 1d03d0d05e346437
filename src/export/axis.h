/* Scales from a number to pixels, with round ticks and a title that names the unit. */
#ifndef STINT_EXPORT_AXIS_H
#define STINT_EXPORT_AXIS_H

#include "export/canvas.h"

/* Fractions, shown as 50% and as +50%. Neither is a user's unit "%", whose numbers are a hundred times these. */
#define UNIT_FRACTION "fraction of 1"
#define UNIT_CHANGE "signed fraction of 1"
/* Seconds since 1970, shown as the time of day in UTC. */
#define UNIT_CLOCK "seconds since 1970"

/* The room that an axis takes outside its plot. */
enum { AXIS_WIDTH = 68, AXIS_HEIGHT = 42 };
/* No names or labels leave a plot less. */
enum { NARROWEST_PLOT = 120 };

enum axis_options {
    AXIS_UPRIGHT = 1,
    AXIS_LOGARITHMIC = 2, /* for positive numbers */
    AXIS_WHOLE = 4,       /* no ticks between whole numbers */
    AXIS_GRID = 8,
    AXIS_TIGHT = 16, /* ends on the numbers themselves */
    AXIS_SNUG = 32,  /* axis_widen may also narrow it, since no plot above or below has to line up with it */
    AXIS_WRAPS = 64, /* axis_widen has made room for a second line of the title */
};

/* Set the first four members, then call axis_cover. It has no padding, so its bytes can be the key of a part. */
struct axis {
    const char *name, *unit;
    struct box plot;
    uint64_t options;
    const double *ticks; /* in rising order; NULL for round ones */
    size_t tick_count;
    size_t panel;    /* which --y-title is its name */
    double widening; /* see axis_widen */
    double low, high;
    double step;           /* between round ticks; 0 where they are powers */
    double origin, factor; /* of the scale */
};

/* Makes it logarithmic if the options ask for that, or by default if it is `suited`. `least` must then be positive. */
bool axis_choose_scale(const struct canvas *canvas, struct axis *axis, double least, bool suited);
/* Spans at least `low` to `high`; unless the ticks are given, it ends on round numbers. */
void axis_cover(struct axis *axis, double low, double high);
/* Chooses the scale, and spans the numbers. A linear axis has 0 too. */
void axis_cover_numbers(const struct canvas *canvas, struct axis *axis, double least, double most, bool suits_log);
/* Moves the left edge of an upright axis' plot, where long labels or a long title need room. Call axis_cover first. */
void axis_widen(struct canvas *canvas, struct axis *axis);
/* On a logarithmic axis, 0 and all below it are at the start. */
double axis_place(const struct axis *axis, double value);
/* An empty name draws no title. */
void axis_draw(struct canvas *canvas, const struct axis *axis);

#endif
