#include "export/plots/bands.h"

#include <math.h>

enum { NAME_GAP = 8, NAME_LINES = 2, THICKEST_BAR = 24 };

void bands_lay_out(struct canvas *canvas, struct bands *bands, double top) {
    double whole = canvas->width - 2 * CHART_MARGIN, name_width = 0;
    bands->bar_height = fmax(bands->bar_height * (1 + canvas->stretch), fmin(bands->bar_height, CANVAS_LINE));
    bands->named_every = (size_t)ceil(14 / bands->bar_height);
    for (size_t i = 0; i < bands->count; i += bands->named_every)
        name_width = fmax(name_width, ceil(canvas_measure(canvas, "", bands->name(canvas, bands->context, i))));
    double room = floor(fmin(canvas->width * 0.4, whole - bands->right_width - NARROWEST_PLOT - NAME_GAP));
    bands->name_height = 0;
    for (size_t i = 0; i < bands->count && name_width > room && bands->named_every == 1; i++) {
        const char *name = bands->name(canvas, bands->context, i);
        bands->name_height = fmax(bands->name_height, canvas_measure_wrapped(canvas, "", name, whole - 4, NAME_LINES));
    }
    bands->plot = (struct box){CHART_MARGIN + (bands->name_height > 0 ? 0 : fmin(name_width, room) + NAME_GAP), top,
                               canvas->width - CHART_MARGIN - bands->right_width,
                               top + (bands->name_height + bands->bar_height) * (double)bands->count + 4};
}

struct box bands_band(const struct bands *bands, size_t index) {
    double height = bands->name_height + bands->bar_height, top = bands->plot.top + height * (double)index;
    return (struct box){bands->plot.left, top, bands->plot.right, top + height};
}

struct box bands_bar(const struct bands *bands, size_t index) {
    double height = bands->bar_height, middle = bands_band(bands, index).bottom - height / 2;
    double half = height < 4 ? height / 2 : fmin(height * 0.39, THICKEST_BAR / 2.0);
    return (struct box){bands->plot.left, middle - half, bands->plot.right, middle + half};
}

void bands_draw_names(struct canvas *canvas, const struct bands *bands) {
    for (size_t i = 0; i < bands->count; i += bands->named_every) {
        const char *name = bands->name(canvas, bands->context, i);
        struct box bar = bands_bar(bands, i);
        if (bands->name_height > 0) {
            double room = canvas->width - 2 * CHART_MARGIN - 4;
            double first = bar.top - canvas_measure_wrapped(canvas, "", name, room, NAME_LINES) + CANVAS_LINE - 4;
            canvas_wrap(canvas, "", CHART_MARGIN + 2, first, name, room, NAME_LINES);
        } else {
            canvas_text(canvas, "end", bar.left - NAME_GAP, (bar.top + bar.bottom) / 2 + 4, name,
                        bar.left - NAME_GAP - CHART_MARGIN);
        }
    }
}

void bands_cover(const struct canvas *canvas, struct axis *axis, double shortest, double longest) {
    bool is_logarithmic = axis_choose_scale(canvas, axis, shortest, false);
    axis_cover(axis, is_logarithmic ? fmin(shortest / 2, longest / 5) : fmin(shortest, 0), fmax(longest, 0));
}
