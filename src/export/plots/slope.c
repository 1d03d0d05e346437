/* A slope benchmark's time at each size, and the line that was fitted to them. */
#include "export/plots/plots.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PLOT_HEIGHT = 190, CURVE_STEPS = 64 };

struct point {
    double size, time;
};

struct slopes {
    struct table table; /* has the auxiliary metrics too, whatever the view chooses */
    ARRAY(struct point) points;
};

static double median_of(const struct row *row, enum metric_role role) {
    struct row *sibling = row_sibling_with_role(row, role);
    return sibling ? row_value(sibling, "median") : NAN;
}

/* The value of the one label that a point has beyond its slope's. NULL for any other row. */
static const char *size_of_point(const struct row *point, const struct row *slope) {
    if (point->path != slope->path || point->labels->count != slope->labels->count + 1 ||
        point->metric->role != ROLE_POINT)
        return NULL;
    const char *size = NULL;
    for (const struct label *label = point->labels->items; label < point->labels->items + point->labels->count;
         label++) {
        const char *own = label_set_value(slope->labels, label->key);
        if (own ? own != label->value : size != NULL)
            return NULL;
        size = own ? size : label->value;
    }
    return size;
}

static int find_points(struct slopes *slopes, const struct row *slope, const char **unit) {
    slopes->points.count = 0;
    for (size_t i = 0; i < slopes->table.rows.count; i++) {
        struct row *row = slopes->table.rows.items[i];
        const char *size = size_of_point(row, slope);
        struct point point;
        if (!size || !label_number(size, &point.size))
            continue;
        point.time = row_value(row, "median");
        *unit = row->metric->unit;
        if (isfinite(point.time) && !ARRAY_PUSH(&slopes->points, point))
            return -ENOMEM;
    }
    return 0;
}

static double draw_key(struct canvas *canvas, const struct row *row, double slope, double intercept, const char *unit) {
    struct text *phrase = canvas_phrase(canvas);
    text_add(phrase, "fit: ");
    chart_write_quantity(phrase, canvas, slope, row->metric->unit);
    if (isfinite(intercept)) {
        text_add(phrase, intercept < 0 ? " − " : " + ");
        chart_write_quantity(phrase, canvas, fabs(intercept), unit);
    }
    double low = median_of(row, ROLE_SLOPE_LOW), high = median_of(row, ROLE_SLOPE_HIGH);
    if (isfinite(low) && isfinite(high)) {
        text_add(phrase, " (95%: ");
        chart_write_quantity(phrase, canvas, low, row->metric->unit);
        text_add(phrase, " to ");
        chart_write_quantity(phrase, canvas, high, row->metric->unit);
        text_add_char(phrase, ')');
    }
    const struct legend_entry entries[] = {{"median", chart_colours[COLOUR_BLUE].fill, SWATCH_MARKER, 0},
                                           {text_string(phrase), chart_colours[COLOUR_ORANGE].line, SWATCH_LINE, 0}};
    return chart_legend(canvas, CHART_HEADING, entries, COUNT_OF(entries)) + 10;
}

/* It may enter the plot through the floor, and on a logarithmic axis it is a curve. */
static void draw_fit(struct canvas *canvas, const struct axis *across, const struct axis *up, double slope,
                     double intercept, double first, double last) {
    if (intercept + slope * first < up->low && slope > 0)
        first = fmin((up->low - intercept) / slope, last);
    int steps = (across->options | up->options) & AXIS_LOGARITHMIC ? CURVE_STEPS : 1;
    canvas_begin_path(canvas, chart_colours[COLOUR_ORANGE].line);
    for (int i = 0; i <= steps; i++) {
        double part = (double)i / steps;
        double size = first > 0 ? first * pow(last / first, part) : first + (last - first) * part;
        canvas_step(canvas, i ? 'L' : 'M', axis_place(across, size),
                    axis_place(up, fmax(intercept + slope * size, up->low)));
    }
    canvas_end_path(canvas, NULL);
}

static int draw_panel(struct canvas *canvas, struct row *row, void *context) {
    struct slopes *slopes = context;
    const char *unit = UNIT_TIME;
    if (find_points(slopes, row, &unit))
        return -ENOMEM;
    const struct point *points = slopes->points.items;
    double slope = row_value(row, "median"), intercept = median_of(row, ROLE_INTERCEPT);
    double first = INFINITY, last = 0, least = INFINITY, most = 0;
    for (size_t i = 0; i < slopes->points.count; i++) {
        first = fmin(first, points[i].size);
        last = fmax(last, points[i].size);
        least = fmin(least, points[i].time);
        most = fmax(most, points[i].time);
    }
    double start = intercept + slope * first, end = intercept + slope * last;
    struct box plot = chart_plot(canvas, draw_key(canvas, row, slope, intercept, unit), PLOT_HEIGHT);
    struct axis up = {"time", unit, plot, .options = AXIS_UPRIGHT | AXIS_GRID | AXIS_SNUG};
    axis_cover_numbers(canvas, &up, fmax(least, 0), fmax(most, isfinite(start) ? fmax(start, end) : 0), false);
    axis_widen(canvas, &up);
    bool in_bytes = strstr(row->metric->unit, "/" UNIT_BYTES);
    struct axis across = {in_bytes ? "size" : "items", in_bytes ? UNIT_BYTES : UNIT_NONE, up.plot,
                          .options = AXIS_WHOLE};
    axis_cover_numbers(canvas, &across, first, last, false);
    axis_draw(canvas, &up);
    axis_draw(canvas, &across);
    if (isfinite(start))
        draw_fit(canvas, &across, &up, slope, intercept, first, last);
    for (size_t i = 0; i < slopes->points.count; i++)
        canvas_marker(canvas, chart_colours[COLOUR_BLUE].fill, 0, axis_place(&across, points[i].size),
                      axis_place(&up, points[i].time), NULL);
    canvas->height = plot.bottom + AXIS_HEIGHT + 4;
    return 0;
}

int plot_slope(struct canvas *canvas, const struct subject *subject, struct error *error) {
    struct slopes slopes = {0};
    struct row_panels panels = {subject, draw_panel, &slopes, ROW_PANEL_LIMIT, .count = 0};
    struct view view = {.unit = subject->view->unit,
                        .by = subject->view->by,
                        .merge = subject->view->merge,
                        .where = subject->view->where};
    bool applies = false;
    for (size_t i = 0; subject->profile && i < subject->profile->metrics.count; i++)
        applies |= subject->profile->metrics.items[i]->role == ROLE_POINT;
    int status = 0;
    for (size_t i = 0; applies && !status && i < subject->profile->metrics.count; i++)
        status = ARRAY_PUSH(&view.metrics, subject->profile->metrics.items[i]->name) ? 0 : error_no_memory(error);
    status = applies && !status ? table_build(&slopes.table, &view, subject->profile, error) : status;
    for (size_t i = 0; applies && !status && i < subject->table.rows.count; i++) {
        const struct row *row = subject->table.rows.items[i];
        struct row *twin = row->metric->role == ROLE_SLOPE ? row_twin(&slopes.table, row) : NULL;
        if (twin)
            row_panels_add(&panels, twin);
    }
    if (!status && panels.count == 0)
        status = error_set(error, ENODATA, "there are no points of a slope to draw; STINT_BENCH_SLOPE saves them");
    if (!status && row_panels_draw(canvas, &panels))
        status = error_no_memory(error);
    free(slopes.points.items);
    table_free(&slopes.table);
    free(view.metrics.items);
    return status;
}
