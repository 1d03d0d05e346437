#include "export/history_plot.h"

#include "assets.h"
#include "compare/evidence.h"
#include "export/chart.h"

enum { WIDTH = 960, PLOT_HEIGHT = 150, ROW_LIMIT = 20, COMMIT_WIDTH = 150, CHANGE_WIDTH = 210 };

struct panel {
    struct canvas *canvas;
    const struct history *history;
    const struct history_row *row;
    struct axis across, up;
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
    axis_cover(&panel->up, low >= 0 ? fmax(low - margin, 0) : low - margin, high + margin);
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

/* Marks it in the plot with its number, and describes it in the line at `y`. */
static void draw_change(const struct panel *panel, const struct history_change *change, size_t number, double y) {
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
    canvas_text(canvas, "strong middle", (left + right) / 2, plot->top - 4, text_string(phrase), AXIS_WIDTH);
    canvas_text(canvas, "strong end", plot->left - 8, y, text_string(phrase), AXIS_WIDTH);
    history_write_commits(phrase = canvas_phrase(canvas), panel->history, change);
    canvas_text(canvas, "", plot->left, y, text_string(phrase), COMMIT_WIDTH - 8);
    text_add(phrase = canvas_phrase(canvas), verdict_name(row->verdict));
    if (isfinite(row->change + row->low + row->high))
        text_printf(phrase, ": %+.1f%% (%+.1f%% to %+.1f%%)", row->change * 100, row->low * 100, row->high * 100);
    canvas_text(canvas, "", plot->left + COMMIT_WIDTH, y, text_string(phrase), CHANGE_WIDTH + 40);
    double x = plot->left + COMMIT_WIDTH + CHANGE_WIDTH + 48;
    canvas_text(canvas, "", x, y, history_subject(panel->history, change), plot->right - x);
}

/* Returns where it ends. */
static double draw_row(struct canvas *canvas, const struct history *history, const struct history_row *row,
                       double top) {
    struct text *phrase = canvas_phrase(canvas);
    describe_row(phrase, row->row->labels, row->row->path);
    top = chart_heading(canvas, top, text_string(phrase)) + CHART_LINE;
    struct box plot = {CHART_MARGIN + AXIS_WIDTH, top, canvas->width - 2 * CHART_MARGIN, top + PLOT_HEIGHT};
    char title[100];
    snprintf(title, sizeof title, "commits after %s", history->commits.items[0].short_id);
    struct panel panel = {canvas,
                          history,
                          row,
                          {title, "", plot, .options = AXIS_WHOLE | AXIS_TIGHT},
                          {row->row->metric->name, row->row->metric->unit, plot, .options = AXIS_UPRIGHT | AXIS_GRID}};
    axis_cover(&panel.across, 0, (double)history->commits.count - 1);
    cover_levels(&panel);
    axis_draw(canvas, &panel.up);
    axis_draw(canvas, &panel.across);
    draw_levels(&panel);
    double bottom = plot.bottom + AXIS_HEIGHT;
    for (size_t i = 0, number = 0; i < history->changes.count; i++)
        if (is_change_of(&history->changes.items[i], row))
            draw_change(&panel, &history->changes.items[i], ++number, bottom += CHART_LINE);
    return bottom + 6;
}

int history_plot_write(struct text *out, const struct history *history, const struct view *view, struct error *error) {
    struct canvas canvas = {CANVAS_SVG, {view->unit, view->digits, true}, .width = WIDTH};
    size_t limit = view->top ? view->top : ROW_LIMIT, drawn = 0;
    double top = chart_remark(&canvas, chart_heading(&canvas, 0, history->headline), history->tally);
    for (int changed = 1; changed >= 0; changed--)
        for (size_t i = 0; i < history->rows.count && drawn < limit; i++)
            if (has_changes(history, &history->rows.items[i]) == changed)
                top = draw_row(&canvas, history, &history->rows.items[i], top), drawn++;
    if (drawn < history->rows.count) {
        struct text *remark = canvas_phrase(&canvas);
        text_printf(remark, "%zu of %zu rows, with those that changed first; --top draws more.", drawn,
                    history->rows.count);
        top = chart_remark(&canvas, top, text_string(remark));
    }
    canvas.height = top + 6;
    struct text preamble = {0};
    text_printf(&preamble, "<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
                plot_style);
    canvas_write_svg(out, &canvas, "Each row over the commits", text_string(&preamble));
    bool failed = canvas_free(&canvas) != 0;
    return text_finish(&preamble) < 0 || failed ? error_no_memory(error) : 0;
}
