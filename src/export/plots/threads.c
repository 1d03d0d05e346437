/* A bar for each thread's or rank's part of a row. */
#include "export/plots/plots.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { NAME_WIDTH = 110, PLOT_TOP = 52, PLOT_HEIGHT = 162, PANEL_LIMIT = 12 };

int members_build(struct members *members, const struct subject *subject, struct error *error) {
    const struct view *view = subject->view;
    *members = (struct members){.label = view->across};
    if (members->label || !subject->profile) {
        members->table = (struct table *)&subject->table;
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

static void draw_names(struct canvas *canvas, const struct members *members, const struct row *twin, struct box plot) {
    size_t count = twin->parts->members.count;
    uint64_t key = count;
    for (size_t i = 0; i < count; i++)
        key = hash_combine(key, (uintptr_t)twin->parts->members.items[i].who->labels);
    if (!canvas_begin_part(canvas, &key, sizeof key))
        return;
    for (size_t i = 0; i < count; i += chart_named_every((plot.bottom - plot.top) / (double)count)) {
        struct box bar = chart_bar(plot, i, count);
        struct text *name = canvas_phrase(canvas);
        write_member(name, members, twin, i);
        canvas_text(canvas, "end", plot.left - 6, (bar.top + bar.bottom) / 2 + 4, text_string(name), NAME_WIDTH - 6);
    }
    canvas_end_part(canvas);
}

static void draw_bars(struct canvas *canvas, const struct axis *axis, const struct row *twin, size_t from, size_t to,
                      const char *style) {
    canvas_begin_path(canvas, style);
    for (size_t i = from; i < to; i++) {
        struct box bar = chart_bar(axis->plot, i, twin->parts->members.count);
        bar.left = round(axis_place(axis, 0));
        bar.right = round(axis_place(axis, twin->parts->members.items[i].sum.high));
        canvas_step_box(canvas, bar);
    }
    canvas_end_path(canvas, NULL);
}

void members_draw(struct canvas *canvas, const struct members *members, struct row *twin) {
    size_t count = twin->parts->members.count, largest = (size_t)(row_largest(twin) - twin->parts->members.items);
    double least = 0, mean = 0, most = twin->parts->members.items[largest].sum.high;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, twin->parts->members.items[i].sum.high);
        mean += twin->parts->members.items[i].sum.high / (double)(count + twin->parts->idle);
    }
    struct box plot = {CHART_MARGIN + NAME_WIDTH, PLOT_TOP, canvas->width - 2 * CHART_MARGIN, PLOT_TOP + PLOT_HEIGHT};
    struct axis axis = {twin->metric->name, twin->metric->unit, plot, .options = AXIS_GRID};
    axis_cover(&axis, least, fmax(most, 0));

    struct text *remark = canvas_phrase(canvas);
    text_add(remark, "Sum by ");
    text_add(remark, members->label);
    if (twin->parts->lacks_members) {
        text_add(remark, "; threads that were pooled as they ended are left out");
    } else if (mean > 0) {
        text_add(remark, "; the largest, ");
        write_member(remark, members, twin, largest);
        text_add(remark, ", is ");
        quantity_write_rounded(remark, most / mean, 3);
        text_add(remark, " × the mean (dashed)");
    }
    if (twin->parts->idle)
        text_printf(remark, "; %" PRIu64 " did nothing here", twin->parts->idle);
    chart_remark(canvas, CHART_HEADING, text_string(remark));
    axis_draw(canvas, &axis);
    draw_bars(canvas, &axis, twin, 0, count, "fill sky");
    draw_bars(canvas, &axis, twin, largest, largest + 1, "fill blue");
    double x = round(axis_place(&axis, mean));
    canvas_line(canvas, "mark", x, plot.top, x, plot.bottom);
    draw_names(canvas, members, twin, plot);
    canvas->height = plot.bottom + AXIS_HEIGHT + 4;
}

struct panels {
    const struct subject *subject;
    struct members members;
    struct row *twins[PANEL_LIMIT];
};

static int draw_panel(struct canvas *canvas, size_t index, void *context) {
    struct panels *panels = context;
    struct row *twin = panels->twins[index];
    plot_heading(canvas, panels->subject, twin);
    members_draw(canvas, &panels->members, twin);
    return 0;
}

int plot_threads(struct canvas *canvas, const struct subject *subject, struct error *error) {
    struct panels panels = {.subject = subject};
    size_t count = 0;
    int status = members_build(&panels.members, subject, error);
    for (size_t i = 0; !status && i < subject->branches.count; i++) {
        const struct row *row = subject->branches.items[i]->row;
        struct row *twin = row ? members_find(&panels.members, row) : NULL;
        if (twin && count++ < PANEL_LIMIT)
            panels.twins[count - 1] = twin;
    }
    if (!status && count == 0)
        status = error_set(error, ENODATA, "no row has several threads or ranks; --across LABEL names another label");
    if (!status)
        status = chart_panels(canvas, count, PANEL_LIMIT, draw_panel, &panels);
    members_free(&panels.members);
    return status;
}
