#include "export/chart.h"

#include <math.h>
#include <string.h>

enum { SWATCH_WIDTH = 20, LEGEND_GAP = 12, LEGEND_ROOM = 430, PANEL_WIDTH = 580, PANEL_COLUMNS = 2 };

#define COLOUR(name, ground) \
    { "fill " name, "line " name, "line thin " name, "middle on-" ground }

const struct colour chart_colours[] = {
    COLOUR("blue", "dark"),  COLOUR("orange", "light"), COLOUR("green", "dark"),   COLOUR("vermilion", "dark"),
    COLOUR("sky", "light"),  COLOUR("purple", "light"), COLOUR("yellow", "light"), COLOUR("indigo", "dark"),
    COLOUR("mint", "light"), COLOUR("sand", "light"),   COLOUR("wine", "dark"),    COLOUR("ice", "light"),
    COLOUR("slate", "dark"), COLOUR("grey", "light"),
};

double chart_heading(struct canvas *canvas, double top, const char *text) {
    canvas_text(canvas, "heading", CHART_MARGIN, top + 22, text, canvas->width - 2 * CHART_MARGIN);
    return top + CHART_HEADING;
}

double chart_remark(struct canvas *canvas, double top, const char *text) {
    canvas_text(canvas, "faint", CHART_MARGIN, top + 12, text, canvas->width - 2 * CHART_MARGIN);
    return top + CHART_LINE;
}

double chart_legend(struct canvas *canvas, double top, const struct legend_entry *entries, size_t count) {
    double x = CHART_MARGIN, y = top + 12, right = canvas->width - CHART_MARGIN;
    for (const struct legend_entry *entry = entries; entry < entries + count; entry++) {
        double room = fmin(canvas_measure(canvas, "", entry->text), LEGEND_ROOM);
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
        x += SWATCH_WIDTH + canvas_text(canvas, "", x + SWATCH_WIDTH, y + 4, entry->text, room) + LEGEND_GAP;
    }
    return y + 12;
}

void chart_write_quantity(struct text *out, const struct canvas *canvas, double value, const char *unit) {
    if (strcmp(unit, UNIT_FRACTION) == 0)
        text_printf(out, "%.1f%%", value * 100);
    else
        quantity_write(out, value, unit, canvas->numbers);
}

size_t chart_named_every(double band) {
    return (size_t)ceil(14 / band);
}

struct box chart_bar(struct box plot, size_t index, size_t count) {
    double band = (plot.bottom - plot.top) / (double)count, middle = plot.top + band * ((double)index + 0.5);
    double half = band < 4 ? band / 2 : fmin(band * 0.39, 12);
    return (struct box){plot.left, middle - half, plot.right, middle + half};
}

int chart_panels(struct canvas *canvas, size_t count, size_t limit, panel_drawer *draw, void *context) {
    size_t shown = count < limit ? count : limit;
    double top = 0, bottom = 0;
    int status = 0;
    canvas->width = PANEL_WIDTH;
    for (size_t i = 0; i < shown && !status; i++) {
        size_t column = i % PANEL_COLUMNS;
        top = column ? top : bottom;
        text_printf(&canvas->shapes, "<g transform=\"translate(%zu %.0f)\">\n", column * PANEL_WIDTH, top);
        status = draw(canvas, i, context);
        text_add(&canvas->shapes, "</g>\n");
        bottom = fmax(bottom, top + canvas->height);
    }
    canvas->width = shown == 1 ? PANEL_WIDTH : PANEL_WIDTH * PANEL_COLUMNS;
    if (shown < count) {
        struct text *remark = canvas_phrase(canvas);
        text_printf(remark, "The first %zu of %zu rows; --filter, --sort and --top choose others.", shown, count);
        bottom = chart_remark(canvas, bottom, text_string(remark)) + 6;
    }
    canvas->height = bottom;
    return status;
}
