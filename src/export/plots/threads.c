/* A bar for each thread's or rank's part of a row. */
#include "export/plots/bands.h"
#include "export/plots/plots.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { WIDEST_BAND = 24, TALLEST_PLOT = 240, PANEL_LIMIT = 12 };

int members_build(struct members *members, const struct subject *subject, struct error *error) {
    const struct view *view = subject->view;
    *members = (struct members){.label = view->across, .shown = (struct table *)&subject->table};
    if (members->label || !subject->profile) {
        members->table = members->shown;
        return 0;
    }
    static const char *const labels[] = {"rank", "thread"};
    for (size_t i = 0; i < COUNT_OF(labels) && !members->label; i++) {
        bool kept_apart = false;
        for (size_t k = 0; k < subject->view->by.count; k++)
            kept_apart |= strcmp(subject->view->by.items[k], labels[i]) == 0;
        if (!kept_apart && subject_count_values(subject, labels[i]) > 1)
            members->label = labels[i];
    }
    /* Only what says which series make a row; the rest of the view may not go with --across. */
    members->view = (struct view){.unit = view->unit,
                                  .flat = view->flat,
                                  .by = view->by,
                                  .merge = view->merge,
                                  .metrics = view->metrics,
                                  .where = view->where,
                                  .across = members->label};
    members->table = &members->own;
    return members->label ? table_build(&members->own, &members->view, subject->profile, error) : 0;
}

void members_free(struct members *members) {
    table_free(&members->own);
}

struct row *members_find(struct members *members, const struct row *row) {
    struct row *twin = members->label ? row_twin(members->table, row) : NULL;
    return twin && twin->parts->members.count + twin->parts->idle > 1 ? twin : NULL;
}

/* Its process tells a thread from its namesakes. */
static void write_member(struct text *out, const struct members *members, const struct row *twin, size_t index) {
    const struct label_set *labels = twin->parts->members.items[index].who->labels;
    const char *name = label_set_shown(labels, members->label), *pid = label_set_value(labels, "pid");
    text_add(out, name ? name : "none");
    if (pid && pid != name &&
        label_set_value(twin->parts->members.items[0].who->labels, "pid") !=
            label_set_value(twin->parts->members.items[twin->parts->members.count - 1].who->labels, "pid"))
        text_printf(out, " (%s)", pid);
}

struct bars {
    const struct members *members;
    struct row *twin;
};

static const char *name_of(struct canvas *canvas, const void *context, size_t index) {
    const struct bars *bars = context;
    struct text *name = canvas_phrase(canvas);
    write_member(name, bars->members, bars->twin, index);
    return text_string(name);
}

static void draw_names(struct canvas *canvas, const struct bands *bands, const struct row *twin) {
    uint64_t key = hash_bytes(&bands->plot, sizeof bands->plot);
    for (size_t i = 0; i < bands->count; i++)
        key = hash_combine(key, (uintptr_t)twin->parts->members.items[i].who->labels);
    if (!canvas_begin_part(canvas, &key, sizeof key))
        return;
    bands_draw_names(canvas, bands);
    canvas_end_part(canvas);
}

static void draw_bars(struct canvas *canvas, const struct bands *bands, const struct axis *axis, const struct row *twin,
                      size_t from, size_t to, const char *style) {
    canvas_begin_path(canvas, style);
    for (size_t i = from; i < to; i++) {
        struct box bar = bands_bar(bands, i);
        bar.left = round(axis_place(axis, 0));
        bar.right = round(axis_place(axis, twin->parts->members.items[i].sum.high));
        canvas_step_box(canvas, bar);
    }
    canvas_end_path(canvas, NULL);
}

/* The table has a total, and an imbalance that is also a largest over a mean, but not always of these bars. */
static double explain_table(struct canvas *canvas, const struct bars *bars, double ratio, double top) {
    struct row *row = row_twin(bars->members->shown, bars->twin);
    if (row && row_adds_up(row) && plot_numbers_differ(row->sum.high, bars->twin->sum.high))
        top = chart_remark(canvas, top, "The bars are of a typical run. " PLOT_TOTALS_DIFFER);
    if (!row || (row->parts->threads.most < 2 && !row->parts->members.count))
        return top;
    double imbalance = row_statistic(row, &(struct statistic){.kind = STATISTIC_IMBALANCE});
    if (!(fabs(imbalance - ratio) >= 0.005))
        return top;
    return chart_remark(
        canvas, top,
        row->parts->members.count
            ? "The table's imbalance leaves out waiting."
            : "The table's imbalance is of the threads that worked here, run by run and without waiting.");
}

static double draw_key(struct canvas *canvas, const struct bars *bars, size_t largest, double mean) {
    const struct row *twin = bars->twin;
    struct text *remark = canvas_phrase(canvas);
    text_add(remark, row_adds_up(twin) ? "Sum by " : twin->metric->combine == COMBINE_PEAK ? "Peak by " : "Mean by ");
    text_add(remark, bars->members->label);
    bool has_ratio = mean > 0 && !twin->parts->lacks_members;
    double ratio = has_ratio ? twin->parts->members.items[largest].sum.high / mean : NAN;
    if (has_ratio) {
        text_add(remark, "; the largest, ");
        write_member(remark, bars->members, twin, largest);
        text_add(remark, ", is ");
        quantity_write_rounded(remark, ratio, 3);
        text_add(remark, " × the mean (dashed)");
    }
    if (twin->parts->idle)
        text_printf(remark, "; %" PRIu64 " did nothing here", twin->parts->idle);
    double top = chart_remark(canvas, CHART_HEADING, text_string(remark));
    if (twin->parts->lacks_members)
        top = chart_omission(canvas, top, "Threads that were pooled as they ended are left out.");
    return explain_table(canvas, bars, ratio, top) + 6;
}

void members_draw(struct canvas *canvas, const struct members *members, struct row *twin) {
    size_t count = twin->parts->members.count, largest = (size_t)(row_largest(twin) - twin->parts->members.items);
    double least = INFINITY, mean = 0;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, twin->parts->members.items[i].sum.high);
        mean += twin->parts->members.items[i].sum.high / (double)(count + twin->parts->idle);
    }
    const struct bars bars = {members, twin};
    struct bands bands = {count, name_of, &bars, fmin(WIDEST_BAND, TALLEST_PLOT / (double)count), .right_width = 8};
    bands_lay_out(canvas, &bands, draw_key(canvas, &bars, largest, mean));
    struct axis axis = {twin->metric->name, twin->metric->unit, bands.plot, .options = AXIS_GRID};
    bands_cover(canvas, &axis, fmin(least, mean), twin->parts->members.items[largest].sum.high);
    axis_draw(canvas, &axis);
    draw_bars(canvas, &bands, &axis, twin, 0, count, "fill sky");
    draw_bars(canvas, &bands, &axis, twin, largest, largest + 1, "fill blue");
    double x = round(axis_place(&axis, mean));
    canvas_line(canvas, "mark", x, bands.plot.top, x, bands.plot.bottom);
    draw_names(canvas, &bands, twin);
    canvas->height = bands.plot.bottom + AXIS_HEIGHT + 4;
}

static int draw_panel(struct canvas *canvas, struct row *twin, void *members) {
    members_draw(canvas, members, twin);
    return 0;
}

int plot_threads(struct canvas *canvas, const struct subject *subject, struct error *error) {
    struct members members;
    struct row_panels panels = {subject, draw_panel, &members, PANEL_LIMIT, .count = 0};
    int status = members_build(&members, subject, error);
    for (size_t i = 0; !status && i < subject->branches.count; i++) {
        const struct row *row = subject->branches.items[i]->row;
        struct row *twin = row ? members_find(&members, row) : NULL;
        if (twin)
            row_panels_add(&panels, twin);
    }
    if (!status && panels.count == 0)
        status = error_set(error, ENODATA, "no row has several threads or ranks; --across LABEL names another label");
    if (!status)
        status = row_panels_draw(canvas, &panels);
    members_free(&members);
    return status;
}
