/* The list of the pictures, the choice among them, and what they share. */
#include "export/writers.h"

#include "export/figure.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { PANEL_WIDTH = 580 };

static const struct plot {
    const char *name, *description;
    plot_drawer *draw;
    bool uses_weights;
    enum { DRAWS_OTHER, DRAWS_FIGURES, DRAWS_SUMS /* or figures, of rows that are no parts */ } numbers;
} plots[] = {
    {"flame", "Flame graph", plot_flame, true, DRAWS_SUMS},
    {"histogram", "Histograms", plot_histograms, false, DRAWS_OTHER},
    {"threads", "Sums by thread or rank", plot_threads, false, DRAWS_SUMS},
    {"scaling", "Scaling", plot_scaling, false, DRAWS_FIGURES},
    {"phases", "Stacked bars of the phases", plot_phases, true, DRAWS_SUMS},
    {"states", "Threads by state", plot_states, false, DRAWS_SUMS},
    {"slope", "Points and fitted lines", plot_slope, false, DRAWS_FIGURES},
    {"change", "Changes with their intervals", plot_change, false, DRAWS_OTHER},
    {"time", "Intervals by the time of day", plot_over_time, false, DRAWS_OTHER},
};

static const struct plot *find_plot(const char *name, struct error *error) {
    for (size_t i = 0; i < COUNT_OF(plots); i++)
        if (strcmp(plots[i].name, name) == 0)
            return &plots[i];
    error_set(error, EINVAL,
              "unknown plot '%s'; use flame, histogram, threads, scaling, phases, states, slope, change or time", name);
    return NULL;
}

int plot_check(const char *plot, struct error *error) {
    return find_plot(plot, error) ? 0 : -EINVAL;
}

bool plot_uses_weights(const char *name) {
    struct error unused;
    const struct plot *plot = name ? find_plot(name, &unused) : NULL;
    return !plot || plot->uses_weights;
}

struct canvas subject_canvas(const struct subject *subject, enum canvas_encoding encoding, double width) {
    return (struct canvas){encoding, {subject->view->unit, subject->view->digits, true}, .width = width};
}

int plot_draw(struct text *out, const char *name, const struct subject *subject, double width, const char *preamble,
              struct error *error) {
    const struct plot *plot = find_plot(name, error);
    struct canvas canvas = subject_canvas(subject, CANVAS_SVG, width);
    int status = plot ? plot->draw(&canvas, subject, error) : -EINVAL;
    if (!status)
        canvas_write_svg(out, &canvas, plot->description, preamble);
    return canvas_free(&canvas) && !status ? error_no_memory(error) : status;
}

static const char *usual_plot(const struct subject *subject) {
    if (!subject->has_parts)
        return subject->branches.count > 2 ? "phases" : "histogram";
    for (size_t i = 0; !subject->table.is_tree && i < subject->table.rows.count; i++)
        if (subject->table.rows.items[i]->measures->distribution.moments.count > 1)
            return "histogram";
    return "flame";
}

struct choice {
    const struct plot *plot;
    const struct subject *subject;
};

static bool is_figure_of_all_rows(const struct subject *subject, const struct statistic *statistic) {
    for (size_t i = 0; i < subject->branches.count; i++) {
        struct row *row = subject->branches.items[i]->row;
        if (row && plot_numbers_differ(row_statistic(row, statistic), row_figures(row).median))
            return false;
    }
    return true;
}

/* --stats may be meant for a table as well, so it is enough that one of its quantities is drawn. */
static void check_statistics(struct canvas *canvas, const struct plot *plot, const struct subject *subject) {
    if (plot->numbers == DRAWS_OTHER || !subject->profile || !subject->metric)
        return;
    bool draws_sums = plot->numbers == DRAWS_SUMS && subject->has_parts;
    const char *ignored = NULL;
    for (size_t i = 0; i < subject->view->statistics.count; i++) {
        const struct statistic *statistic = &subject->view->statistics.items[i];
        enum statistic_kind kind = statistic->kind;
        if (statistic_type(kind) != TYPE_QUANTITY || statistic_is_relative(kind))
            continue;
        if (is_figure_of_all_rows(subject, statistic) ||
            (draws_sums && (kind == STATISTIC_SUM || kind == STATISTIC_SELF || kind == STATISTIC_WALL)))
            return;
        ignored = ignored ? ignored : statistic->name;
    }
    if (!ignored)
        return;
    struct text *warning = canvas_phrase(canvas);
    text_printf(warning, "the figure ignores --stats %s, and draws each row's %s", ignored,
                draws_sums ? "sum" : plot_name_figure(subject->metric));
    canvas_warn(canvas, text_string(warning));
}

static int draw_choice(struct canvas *canvas, const void *context, struct error *error) {
    const struct choice *choice = context;
    check_statistics(canvas, choice->plot, choice->subject);
    return choice->plot->draw(canvas, choice->subject, error);
}

/* Without --plot, the first that suits the subject. */
static int write_figure(struct text *out, enum view_format format, const struct subject *subject, struct error *error) {
    const char *asked = subject->view->plot, *const names[] = {"change", "slope", "scaling", usual_plot(subject),
                                                               "flame"};
    int status = -ENODATA;
    for (size_t i = 0; status == -ENODATA && i < (asked ? 1 : COUNT_OF(names)); i++) {
        struct choice choice = {find_plot(asked ? asked : names[i], error), subject};
        if (!choice.plot)
            return -EINVAL;
        status = figure_write(out, format, subject->view,
                              &(struct figure_source){choice.plot->description, draw_choice, &choice}, error);
    }
    return status;
}

int svg_write(struct text *out, const struct subject *subject, struct error *error) {
    return write_figure(out, FORMAT_SVG, subject, error);
}

int pdf_figure_write(struct text *out, const struct subject *subject, struct error *error) {
    return write_figure(out, FORMAT_PDF, subject, error);
}

/* The picture of a row leaves room for one line of heading, so it moves by what the heading takes more or less. */
static int draw_row_panel(struct canvas *canvas, size_t index, void *context) {
    const struct row_panels *panels = context;
    struct row *row = panels->rows[index];
    struct text *heading = canvas_phrase(canvas);
    if (panels->count > 1 || !canvas->options.title)
        name_write_row(heading, panels->subject, row->labels, row->path, NULL);
    canvas->origin_y += chart_heading(canvas, 0, text_string(heading)) - CHART_HEADING;
    return panels->draw(canvas, row, panels->context);
}

void row_panels_add(struct row_panels *panels, struct row *row) {
    if (panels->count++ < panels->limit)
        panels->rows[panels->count - 1] = row;
}

int row_panels_draw(struct canvas *canvas, struct row_panels *panels) {
    size_t shown = panels->count < panels->limit ? panels->count : panels->limit;
    size_t columns = shown > 1 && canvas->width >= 2 * PLOT_NARROWEST ? 2 : 1;
    chart_narrow(canvas, (double)(columns * PANEL_WIDTH));
    int status = chart_panels(canvas, chart_title(canvas, ""), shown, columns, draw_row_panel, panels);
    if (shown < panels->count) {
        struct text *remark = canvas_phrase(canvas);
        text_printf(remark, "The first %zu of %zu rows; --filter, --sort and --top choose others.", shown,
                    panels->count);
        canvas->height = chart_omission(canvas, canvas->height, text_string(remark)) + 6;
    }
    return status;
}

bool plot_line_precedes(const struct row *row, const struct label_set *labels, const struct row *other,
                        const struct label_set *other_labels) {
    /* Commands have every metric, and their zones may not. */
    int order = order_of(row_is_command(other), row_is_command(row));
    order = order ? order : order_of(row->path->index, other->path->index);
    order = order ? order : order_of(labels->count, other_labels->count);
    for (size_t i = 0; !order && i < labels->count; i++) {
        order = strcmp(labels->items[i].key, other_labels->items[i].key);
        order = order ? order : strverscmp(labels->items[i].value, other_labels->items[i].value);
    }
    return order < 0;
}

const char *plot_name_figure(const struct metric *metric) {
    static const char *const names[] = {[FIGURE_MEDIAN] = "median",
                                        [FIGURE_MEAN] = "mean",
                                        [FIGURE_SUM] = "total in one run",
                                        [FIGURE_WALL] = "wall time in one run",
                                        [FIGURE_MAX] = "maximum"};
    /* A command has one sample in each run, and its figure is the median of the runs. */
    return names[metric->each == SAMPLE_RUN ? FIGURE_MEDIAN : metric->figure];
}

bool plot_figure_is_not_total(struct row *row) {
    bool is_sum =
        row->metric->each != SAMPLE_RUN && (row->metric->figure == FIGURE_SUM || row->metric->figure == FIGURE_WALL);
    return is_sum && plot_numbers_differ(row_figures(row).median, row->sum.high);
}
