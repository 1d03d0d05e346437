#include "export/chart.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { SWATCH_WIDTH = 20, LEGEND_GAP = 12, LOWEST_PLOT = 70 };
/* The most lines of one text. */
enum { HEADING_LINES = 4, REMARK_LINES = 8, LEGEND_LINES = 2 };

#define COLOUR(name, ground) \
    { "fill " name, "line " name, "line thin " name, "middle on-" ground }

const struct colour chart_colours[] = {
    COLOUR("blue", "dark"),  COLOUR("orange", "light"), COLOUR("green", "dark"),   COLOUR("vermilion", "dark"),
    COLOUR("sky", "light"),  COLOUR("purple", "light"), COLOUR("yellow", "light"), COLOUR("indigo", "dark"),
    COLOUR("mint", "light"), COLOUR("sand", "light"),   COLOUR("wine", "dark"),    COLOUR("ice", "light"),
    COLOUR("slate", "dark"), COLOUR("grey", "light"),
};

double chart_title(struct canvas *canvas, const char *usual) {
    return chart_heading(canvas, 0, canvas->options.title ? canvas->options.title : usual);
}

double chart_heading(struct canvas *canvas, double top, const char *text) {
    double room = canvas->width - 2 * CHART_MARGIN;
    return top + canvas_wrap(canvas, "heading", CHART_MARGIN, top + 22, text, room, HEADING_LINES) + (*text ? 9 : 0);
}

double chart_remark(struct canvas *canvas, double top, const char *text) {
    if (canvas->options.no_remarks || !*text)
        return top;
    double room = canvas->width - 2 * CHART_MARGIN;
    return top + canvas_wrap(canvas, "faint", CHART_MARGIN, top + 12, text, room, REMARK_LINES) + 3;
}

double chart_omission(struct canvas *canvas, double top, const char *text) {
    if (canvas->options.no_remarks) {
        struct text warning = {0};
        text_printf(&warning, "--no-remarks hides this from the figure: %s", text);
        canvas_warn(canvas, text_string(&warning));
        canvas->failure = text_finish(&warning) ? -ENOMEM : canvas->failure;
    }
    return chart_remark(canvas, top, text);
}

/* It lies above the plot and adds to the picture's height, so it takes nothing from the plot. */
double chart_legend(struct canvas *canvas, double top, const struct legend_entry *entries, size_t count) {
    double x = CHART_MARGIN, y = top + 12, right = canvas->width - CHART_MARGIN;
    for (const struct legend_entry *entry = entries; entry < entries + count; entry++) {
        double room = fmin(canvas_measure(canvas, "", entry->text), right - CHART_MARGIN - SWATCH_WIDTH);
        if (x > CHART_MARGIN && x + SWATCH_WIDTH + room > right) {
            x = CHART_MARGIN;
            y += CHART_LINE;
        }
        if (entry->swatch == SWATCH_BOX)
            canvas_box(canvas, entry->style, (struct box){x + 2, y - 6, x + 14, y + 6}, NULL);
        else if (entry->swatch == SWATCH_MARKER)
            canvas_marker(canvas, entry->style, entry->shape, x + 9, y, NULL);
        else
            canvas_line(canvas, entry->style, x, y, x + 16, y);
        y += fmax(canvas_wrap(canvas, "", x + SWATCH_WIDTH, y + 4, entry->text, room, LEGEND_LINES) - CANVAS_LINE, 0);
        x += SWATCH_WIDTH + room + LEGEND_GAP;
    }
    return y + 12;
}

void chart_write_quantity(struct text *out, const struct canvas *canvas, double value, const char *unit) {
    if (strcmp(unit, UNIT_FRACTION) == 0)
        text_printf(out, "%.1f%%", value * 100);
    else
        quantity_write(out, value, unit, canvas->numbers);
}

void chart_narrow(struct canvas *canvas, double enough) {
    if (canvas->options.size.width == 0)
        canvas->width = fmin(canvas->width, enough);
}

struct box chart_plot(const struct canvas *canvas, double top, double height) {
    return (struct box){CHART_MARGIN / 2.0 + AXIS_WIDTH, top, canvas->width - CHART_MARGIN - 8,
                        top + fmax(height * (1 + canvas->stretch), LOWEST_PLOT)};
}

int chart_panels(struct canvas *canvas, double top, size_t count, size_t columns, panel_drawer *draw, void *context) {
    double width = canvas->width, bottom = top;
    int status = 0;
    canvas->width = floor(width / (double)columns);
    for (size_t i = 0; i < count && !status; i++) {
        top = i % columns ? top : bottom;
        canvas->origin_x = (double)(i % columns) * canvas->width;
        canvas->origin_y = top;
        status = draw(canvas, i, context);
        bottom = fmax(bottom, canvas->origin_y + canvas->height);
    }
    canvas->origin_x = canvas->origin_y = 0;
    canvas->width = width;
    canvas->height = bottom;
    return status;
}
