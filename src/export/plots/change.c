/* Each change of a comparison with its interval, against the threshold. */
#include "compare/write.h"
#include "export/plots/bands.h"
#include "export/plots/plots.h"
#include "render/sheet.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { ROW_LIMIT = 60, BAND = 22, GAP = 8, VERDICT_WIDTH = 52 };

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

void change_write(struct text *out, const struct view *view, double change) {
    cell_write(out, &(struct cell){CELL_CHANGE, .number = change}, view, true, NULL);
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

static const char *name_of(struct canvas *canvas, const void *context, size_t index) {
    const struct changes *changes = context;
    const struct comparison_row *row = changes->rows.items[index];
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

static const char *change_of(struct canvas *canvas, const struct changes *changes, size_t index) {
    struct text *change = canvas_phrase(canvas);
    change_write(change, changes->subject->view, changes->rows.items[index]->change);
    return text_string(change);
}

static void draw_row(struct canvas *canvas, const struct changes *changes, const struct bands *bands,
                     const struct axis *axis, size_t index) {
    const struct comparison_row *row = changes->rows.items[index];
    struct box band = bands_band(bands, index), bar = bands_bar(bands, index);
    double y = (bar.top + bar.bottom) / 2, right = canvas->width - CHART_MARGIN, x = right - VERDICT_WIDTH;
    if (index > 0 && row->kind != COMPARISON_SERIES && changes->rows.items[index - 1]->kind == COMPARISON_SERIES)
        canvas_line(canvas, "grid", CHART_MARGIN, band.top, right, band.top);
    if (isfinite(row->change) && row->verdict < COUNT_OF(verdict_marks)) {
        draw_interval(canvas, axis, row, y);
        canvas_whole_text(canvas, "end", x - GAP, y + 4, change_of(canvas, changes, index), x - 2 * GAP - bar.right);
    }
    canvas_text(canvas, comparison_row_has_moved(row) ? "strong" : "faint", x, y + 4, verdict_name(row->verdict),
                VERDICT_WIDTH + GAP);
}

static double draw_key(struct canvas *canvas, const struct changes *changes) {
    const struct comparison *comparison = changes->subject->comparison;
    struct text *phrase = canvas_phrase(canvas);
    text_printf(phrase, "From %s to %s", comparison->names[SIDE_OLD], comparison->names[SIDE_NEW]);
    double top = chart_title(canvas, text_string(phrase));
    comparison_write_tally(phrase = canvas_phrase(canvas), comparison);
    top = chart_remark(canvas, top, text_string(phrase));
    if (changes->all > changes->rows.count) {
        text_printf(phrase = canvas_phrase(canvas),
                    "%zu of %zu rows: regressions come before other changes, and large before small.",
                    changes->rows.count, changes->all);
        top = chart_omission(canvas, top, text_string(phrase));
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
    double change_width = 0, threshold = changes->subject->comparison->threshold;
    for (size_t i = 0; i < changes->rows.count; i++)
        change_width = fmax(change_width, canvas_measure(canvas, "", change_of(canvas, changes, i)));
    struct bands bands = {changes->rows.count, name_of, changes, BAND,
                          .right_width = fmin(change_width, canvas->width * 0.25) + 2 * GAP + VERDICT_WIDTH};
    bands_lay_out(canvas, &bands, draw_key(canvas, changes));
    const struct box plot = bands.plot;
    struct axis axis = {"change", UNIT_CHANGE, plot, .options = AXIS_GRID | AXIS_TIGHT};
    cover_changes(&axis, changes);
    canvas_begin_path(canvas, "stripe");
    for (size_t i = 0; i < changes->rows.count; i += 2)
        canvas_step_box(canvas, (struct box){CHART_MARGIN, bands_band(&bands, i).top, canvas->width - CHART_MARGIN,
                                             bands_band(&bands, i).bottom});
    canvas_end_path(canvas, NULL);
    canvas_box(canvas, "band",
               (struct box){axis_place(&axis, -threshold), plot.top, axis_place(&axis, threshold), plot.bottom}, NULL);
    axis_draw(canvas, &axis);
    /* It would strike through the names above the bars. */
    canvas_begin_path(canvas, "axis");
    for (size_t i = 0; i < changes->rows.count; i++) {
        struct box band = bands_band(&bands, i);
        canvas_step(canvas, 'M', axis_place(&axis, 0), band.top + bands.name_height);
        canvas_step(canvas, 'V', 0, i + 1 < changes->rows.count ? band.bottom : plot.bottom);
    }
    canvas_end_path(canvas, NULL);
    bands_draw_names(canvas, &bands);
    for (size_t i = 0; i < changes->rows.count; i++)
        draw_row(canvas, changes, &bands, &axis, i);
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
