#include "export/history_plot.h"

#include "compare/evidence.h"
#include "export/figure.h"
#include "export/plots/plots.h"

enum { PLOT_HEIGHT = 150, ROW_LIMIT = 20, NUMBER_WIDTH = 24, DESCRIPTION_LINES = 2 };

struct shown {
    const struct history *history;
    const struct view *view;
};

struct panel {
    struct canvas *canvas;
    const struct history *history;
    const struct history_row *row;
    const struct view *view;
    struct axis across, up;
    double free_from; /* where the number of the next change may start, above the plot */
};

static bool is_change_of(const struct history_change *change, const struct history_row *row) {
    return history_order_rows(change->row, row->row) == 0;
}

static bool has_changes(const struct history *history, const struct history_row *row) {
    for (size_t i = 0; i < history->changes.count; i++)
        if (is_change_of(&history->changes.items[i], row))
            return true;
    return false;
}

static const struct colour *colour_of(enum verdict verdict) {
    return &chart_colours[verdict == VERDICT_SLOWER   ? COLOUR_VERMILION
                          : verdict == VERDICT_FASTER ? COLOUR_BLUE
                                                      : COLOUR_PURPLE];
}

/* The axis spans several thresholds at least, so that noise looks as small as it is. */
static void cover_levels(struct panel *panel) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < panel->history->commits.count; i++) {
        low = fmin(low, panel->row->levels[i]);
        high = fmax(high, panel->row->levels[i]);
    }
    if (low > high)
        low = high = 0;
    double margin = fmax((high - low) * 0.15, fabs(high) * panel->history->threshold * 2);
    if (axis_choose_scale(panel->canvas, &panel->up, low, false))
        axis_cover(&panel->up, fmax(low - margin, low / 2), high + margin);
    else
        axis_cover(&panel->up, low >= 0 ? fmax(low - margin, 0) : low - margin, high + margin);
    axis_widen(panel->canvas, &panel->up);
}

static void draw_levels(const struct panel *panel) {
    const struct history *history = panel->history;
    const double *levels = panel->row->levels;
    const struct colour *colour = &chart_colours[COLOUR_SLATE];
    canvas_begin_path(panel->canvas, colour->whisker);
    char command = 'M';
    for (size_t i = 0; i < history->commits.count; i++) {
        if (isfinite(levels[i]))
            canvas_step(panel->canvas, command, axis_place(&panel->across, (double)i),
                        axis_place(&panel->up, levels[i]));
        command = isfinite(levels[i]) ? 'L' : history->commits.items[i].is_measured ? 'M' : command;
    }
    canvas_end_path(panel->canvas, NULL);
    for (size_t i = 0; i < history->commits.count; i++) {
        const struct commit *commit = &history->commits.items[i];
        double x = axis_place(&panel->across, (double)i);
        struct text *tip = canvas_phrase(panel->canvas);
        text_printf(tip, "%s %s: ", commit->short_id, commit->subject);
        if (isfinite(levels[i])) {
            chart_write_quantity(tip, panel->canvas, levels[i], panel->row->row->metric->unit);
            canvas_marker(panel->canvas, colour->fill, SHAPE_DISC, x, axis_place(&panel->up, levels[i]),
                          text_string(tip));
        } else if (commit->failure) {
            text_add(tip, "skipped");
            canvas_marker(panel->canvas, chart_colours[COLOUR_ORANGE].fill, SHAPE_CROSS, x, panel->up.plot.bottom - 7,
                          text_string(tip));
        }
    }
}

static void write_verdict(struct text *out, const struct view *view, const struct comparison_row *row) {
    text_add(out, verdict_name(row->verdict));
    if (!isfinite(row->change + row->low + row->high))
        return;
    text_add(out, ": ");
    change_write(out, view, row->change);
    text_add(out, " (");
    change_write(out, view, row->low);
    text_add(out, " to ");
    change_write(out, view, row->high);
    text_add_char(out, ')');
}

/* Goes on at `*x` in the line whose baseline is `*y`, or else in the next line. */
static void flow_text(struct canvas *canvas, const char *text, double *x, double *y) {
    double left = CHART_MARGIN + NUMBER_WIDTH, right = canvas->width - CHART_MARGIN;
    double width = canvas_measure(canvas, "", text);
    if (*x > left && *x + width > right)
        *x = left, *y += CANVAS_LINE;
    *y += fmax(canvas_wrap(canvas, "", *x, *y, text, right - *x, DESCRIPTION_LINES) - CANVAS_LINE, 0);
    *x += width + 8;
}

/* Marks it in the plot with its number, and describes it from `top` down. Returns where that ends. */
static double draw_change(struct panel *panel, const struct history_change *change, size_t number, double top) {
    struct canvas *canvas = panel->canvas;
    const struct comparison_row *row = change->row;
    const struct box *plot = &panel->up.plot;
    const double *levels = panel->row->levels;
    double left = axis_place(&panel->across, (double)change->old),
           right = axis_place(&panel->across, (double)change->new);
    canvas_box(canvas, "band", (struct box){fmin(left, right - 2), plot->top, right, plot->bottom}, NULL);
    if (isfinite(levels[change->old] + levels[change->new]))
        canvas_line(canvas, colour_of(row->verdict)->line, left, axis_place(&panel->up, levels[change->old]), right,
                    axis_place(&panel->up, levels[change->new]));
    struct text *phrase = canvas_phrase(canvas);
    text_add_integer(phrase, number);
    double half = canvas_measure(canvas, "", text_string(phrase)) / 2, middle = (left + right) / 2;
    if (middle - half >= panel->free_from) {
        canvas_text(canvas, "strong middle", middle, plot->top - 4, text_string(phrase), INFINITY);
        panel->free_from = middle + half + 3;
    }
    canvas_text(canvas, "strong end", CHART_MARGIN + NUMBER_WIDTH - 8, top + 12, text_string(phrase), INFINITY);
    double x = CHART_MARGIN + NUMBER_WIDTH, y = top + 12;
    history_write_commits(phrase = canvas_phrase(canvas), panel->history, change);
    flow_text(canvas, text_string(phrase), &x, &y);
    write_verdict(phrase = canvas_phrase(canvas), panel->view, row);
    flow_text(canvas, text_string(phrase), &x, &y);
    flow_text(canvas, history_subject(panel->history, change), &x, &y);
    return y + 6;
}

/* Returns where it ends. */
static double draw_row(struct canvas *canvas, const struct shown *shown, const struct history_row *row, double top) {
    const struct history *history = shown->history;
    struct text *phrase = canvas_phrase(canvas);
    describe_row(phrase, row->row->labels, row->row->path);
    struct box plot = chart_plot(canvas, chart_heading(canvas, top, text_string(phrase)) + CHART_LINE, PLOT_HEIGHT);
    const struct metric *metric = row->row->metric;
    struct panel panel = {canvas, history, row, shown->view,
                          .up = {metric->name, metric->unit, plot, .options = AXIS_UPRIGHT | AXIS_GRID}};
    cover_levels(&panel);
    char title[100];
    snprintf(title, sizeof title, "commits after %s", history->commits.items[0].short_id);
    panel.across = (struct axis){title, "", panel.up.plot, .options = AXIS_WHOLE | AXIS_TIGHT};
    axis_cover(&panel.across, 0, (double)history->commits.count - 1);
    axis_draw(canvas, &panel.up);
    axis_draw(canvas, &panel.across);
    draw_levels(&panel);
    double bottom = plot.bottom + AXIS_HEIGHT + 4;
    for (size_t i = 0, number = 0; i < history->changes.count; i++)
        if (is_change_of(&history->changes.items[i], row))
            bottom = draw_change(&panel, &history->changes.items[i], ++number, bottom);
    return bottom;
}

static int draw_history(struct canvas *canvas, const void *context, struct error *error) {
    const struct shown *shown = context;
    const struct history *history = shown->history;
    size_t limit = shown->view->top ? shown->view->top : ROW_LIMIT, drawn = 0;
    double top = chart_remark(canvas, chart_title(canvas, history->headline), history->tally);
    top = chart_remark(canvas, top,
                       "Points are fitted to all comparisons. The table's old and new are those of one comparison.");
    for (int changed = 1; changed >= 0; changed--)
        for (size_t i = 0; i < history->rows.count && drawn < limit; i++)
            if (has_changes(history, &history->rows.items[i]) == changed)
                top = draw_row(canvas, shown, &history->rows.items[i], top), drawn++;
    if (drawn < history->rows.count) {
        struct text *remark = canvas_phrase(canvas);
        text_printf(remark, "%zu of %zu rows, with those that changed first; --top draws more.", drawn,
                    history->rows.count);
        top = chart_omission(canvas, top, text_string(remark));
    }
    canvas->height = top + 6;
    return canvas->failure ? error_no_memory(error) : 0;
}

int history_plot_write(struct text *out, enum view_format format, const struct history *history,
                       const struct view *view, struct error *error) {
    const struct figure_source source = {"Each row over the commits", draw_history, &(struct shown){history, view}};
    return figure_write(out, format, view, &source, error);
}
