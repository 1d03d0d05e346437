/* Each change of a comparison with its interval, against the threshold. */
#include "compare/write.h"
#include "export/plots/plots.h"
#include "render/sheet.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { ROW_LIMIT = 60, BAND = 22, CHANGE_WIDTH = 70, VERDICT_WIDTH = 66 };

static const struct {
    size_t colour, shape;
} verdict_marks[] = {
    [VERDICT_UNCLEAR] = {COLOUR_SLATE, SHAPE_DIAMOND},
    [VERDICT_SAME] = {COLOUR_GREEN, SHAPE_DISC},
    [VERDICT_SLOWER] = {COLOUR_VERMILION, SHAPE_SQUARE},
    [VERDICT_FASTER] = {COLOUR_BLUE, SHAPE_SQUARE},
};

struct changes {
    const struct subject *subject;
    ARRAY(const struct comparison_row *) rows;
    size_t all;
    bool has_several_metrics;
};

void change_write(struct text *out, const struct subject *subject, double change) {
    cell_write(out, &(struct cell){CELL_CHANGE, .number = change}, subject->view, true, NULL);
}

static double importance_of(const struct comparison_row *row) {
    double rank = row->kind != COMPARISON_SERIES   ? 3
                  : row->verdict == VERDICT_SLOWER ? 2
                                                   : row->verdict == VERDICT_FASTER;
    return rank + (isfinite(row->change) ? 1 - 1 / (1 + fabs(row->change)) : 0);
}

static int compare_places(const void *left, const void *right) {
    return *(const struct comparison_row *const *)left < *(const struct comparison_row *const *)right ? -1 : 1;
}

static int compare_importance(const void *left, const void *right) {
    double one = importance_of(*(const struct comparison_row *const *)left);
    double other = importance_of(*(const struct comparison_row *const *)right);
    return one != other ? (one < other) - (one > other) : compare_places(left, right);
}

static int choose_rows(struct changes *changes) {
    const struct comparison *comparison = changes->subject->comparison;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        if (!row->gates && !row->metric->main && row->metric != changes->subject->metric)
            continue;
        changes->has_several_metrics |= row->metric != changes->subject->metric;
        if (!ARRAY_PUSH(&changes->rows, row))
            return -ENOMEM;
    }
    changes->all = changes->rows.count;
    if (changes->all > ROW_LIMIT) {
        qsort(changes->rows.items, changes->all, sizeof *changes->rows.items, compare_importance);
        qsort(changes->rows.items, changes->rows.count = ROW_LIMIT, sizeof *changes->rows.items, compare_places);
    }
    return 0;
}

static const char *name_of(struct canvas *canvas, const struct changes *changes, const struct comparison_row *row) {
    struct text *name = canvas_phrase(canvas);
    name_write_row(name, changes->subject, row->labels, row->path, NULL);
    if (changes->has_several_metrics)
        text_printf(name, ": %s", row->metric->name);
    return text_string(name);
}

/* One vague row must not squeeze the others, so a very wide interval runs off the axis. */
static void cover_changes(struct axis *axis, const struct changes *changes) {
    double threshold = changes->subject->comparison->threshold, low = -1.5 * threshold, high = 1.5 * threshold;
    for (size_t i = 0; i < changes->rows.count; i++) {
        double change = changes->rows.items[i]->change;
        low = isfinite(change) ? fmin(low, change) : low;
        high = isfinite(change) ? fmax(high, change) : high;
    }
    double lowest = low - (high - low), highest = high + (high - low);
    for (size_t i = 0; i < changes->rows.count; i++) {
        const struct comparison_row *row = changes->rows.items[i];
        low = isnan(row->low) ? low : fmin(low, fmax(row->low, lowest));
        high = isnan(row->high) ? high : fmax(high, fmin(row->high, highest));
    }
    double margin = high > low ? (high - low) * 0.03 : 0.01;
    axis_cover(axis, low - margin, high + margin);
}

static void draw_interval(struct canvas *canvas, const struct axis *axis, const struct comparison_row *row, double y) {
    const struct colour *colour = &chart_colours[verdict_marks[row->verdict].colour];
    if (row->low <= row->high) {
        double left = axis_place(axis, fmax(row->low, axis->low)),
               right = axis_place(axis, fmin(row->high, axis->high));
        canvas_line(canvas, colour->line, left, y, right, y);
        if (row->low < axis->low)
            canvas_marker(canvas, colour->fill, SHAPE_LEFT, left, y, NULL);
        if (row->high > axis->high)
            canvas_marker(canvas, colour->fill, SHAPE_RIGHT, right, y, NULL);
    }
    canvas_marker(canvas, colour->fill, verdict_marks[row->verdict].shape, axis_place(axis, row->change), y, NULL);
}

static void draw_row(struct canvas *canvas, const struct changes *changes, const struct axis *axis, size_t index) {
    const struct comparison_row *row = changes->rows.items[index];
    double y = axis->plot.top + BAND * ((double)index + 0.5), x = axis->plot.right + CHANGE_WIDTH;
    bool moved = row->verdict == VERDICT_SLOWER || row->verdict == VERDICT_FASTER;
    if (index > 0 && row->kind != COMPARISON_SERIES && changes->rows.items[index - 1]->kind == COMPARISON_SERIES)
        canvas_line(canvas, "grid", CHART_MARGIN, y - BAND / 2.0, canvas->width - CHART_MARGIN, y - BAND / 2.0);
    canvas_text(canvas, "end", axis->plot.left - 8, y + 4, name_of(canvas, changes, row),
                axis->plot.left - 8 - CHART_MARGIN);
    if (isfinite(row->change) && row->verdict < COUNT_OF(verdict_marks)) {
        draw_interval(canvas, axis, row, y);
        struct text *change = canvas_phrase(canvas);
        change_write(change, changes->subject, row->change);
        canvas_text(canvas, "end", x, y + 4, text_string(change), CHANGE_WIDTH - 6);
    }
    canvas_text(canvas, moved ? "strong" : "faint", x + 10, y + 4, verdict_name(row->verdict), VERDICT_WIDTH);
}

static double draw_key(struct canvas *canvas, const struct changes *changes) {
    const struct comparison *comparison = changes->subject->comparison;
    struct text *phrase = canvas_phrase(canvas);
    text_printf(phrase, "From %s to %s", comparison->names[SIDE_OLD], comparison->names[SIDE_NEW]);
    double top = chart_heading(canvas, 0, text_string(phrase));
    comparison_write_tally(phrase = canvas_phrase(canvas), comparison);
    top = chart_remark(canvas, top, text_string(phrase));
    if (changes->all > changes->rows.count) {
        text_printf(phrase = canvas_phrase(canvas),
                    "%zu of %zu rows: regressions come before other changes, and large before small.",
                    changes->rows.count, changes->all);
        top = chart_remark(canvas, top, text_string(phrase));
    }
    text_printf(phrase = canvas_phrase(canvas), "threshold, ±%.6g%%", comparison->threshold * 100);
    const struct legend_entry entries[] = {
        {comparison->paired ? "95% interval, from paired runs" : "95% interval, from unpaired runs",
         chart_colours[COLOUR_SLATE].line, SWATCH_LINE, 0},
        {text_string(phrase), "band", SWATCH_BOX, 0},
    };
    bool has_intervals = false;
    for (size_t i = 0; i < changes->rows.count; i++)
        has_intervals |= !isnan(changes->rows.items[i]->low);
    return chart_legend(canvas, top, entries + !has_intervals, 1 + has_intervals) + 6;
}

static void draw_changes(struct canvas *canvas, const struct changes *changes) {
    double top = draw_key(canvas, changes), name_width = 0, threshold = changes->subject->comparison->threshold;
    for (size_t i = 0; i < changes->rows.count; i++)
        name_width = fmax(name_width, canvas_measure(canvas, "", name_of(canvas, changes, changes->rows.items[i])));
    struct box plot = {CHART_MARGIN + fmin(name_width, canvas->width * 0.35) + 8, top,
                       canvas->width - CHART_MARGIN - CHANGE_WIDTH - VERDICT_WIDTH,
                       top + BAND * (double)changes->rows.count + 4};
    struct axis axis = {"change", UNIT_CHANGE, plot, .options = AXIS_GRID | AXIS_TIGHT};
    cover_changes(&axis, changes);
    canvas_begin_path(canvas, "stripe");
    for (size_t i = 0; i < changes->rows.count; i += 2)
        canvas_step_box(canvas, (struct box){CHART_MARGIN, top + BAND * (double)i, canvas->width - CHART_MARGIN,
                                             top + BAND * (double)(i + 1)});
    canvas_end_path(canvas, NULL);
    canvas_box(canvas, "band",
               (struct box){axis_place(&axis, -threshold), top, axis_place(&axis, threshold), plot.bottom}, NULL);
    axis_draw(canvas, &axis);
    canvas_line(canvas, "axis", axis_place(&axis, 0), top, axis_place(&axis, 0), plot.bottom);
    for (size_t i = 0; i < changes->rows.count; i++)
        draw_row(canvas, changes, &axis, i);
    canvas->height = plot.bottom + AXIS_HEIGHT + 4;
}

int plot_change(struct canvas *canvas, const struct subject *subject, struct error *error) {
    if (!subject->comparison || !subject->metric)
        return error_set(error, ENODATA, "there are no changes to draw; stint compare gives them");
    struct changes changes = {subject, .all = 0};
    int status = choose_rows(&changes) ? error_no_memory(error) : 0;
    if (!status)
        draw_changes(canvas, &changes);
    free(changes.rows.items);
    return status;
}
