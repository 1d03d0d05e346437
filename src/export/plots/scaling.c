/* Time, speedup and efficiency against a numeric label, and the laws of --model. */
#include "export/plots/plots.h"

#include "base/doubles.h"
#include "query/inference/relation.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PLOT_HEIGHT = 230,
    STACKED_PLOT_HEIGHT = 150,
    NARROWEST_PANEL = 248,
    LONE_PANEL_WIDTH = 640,
    LINE_LIMIT = CHART_COLOUR_COUNT,
    INNER_LINE_LIMIT = 5,
    MARKER_LIMIT = 64
};

enum panel { PANEL_TIME, PANEL_SPEEDUP, PANEL_EFFICIENCY, PANEL_COUNT };

struct point {
    double x, y[PANEL_COUNT];
    double least, most; /* of the runs */
    double low, high;   /* of the speedup */
    double scale;       /* the ideal speedup */
    bool is_not_total;
    bool follows_failure; /* all runs failed at some value between the point before and this one */
};

/* The rows that differ only in the label. */
struct line {
    struct row *row;
    const struct label_set *others; /* its labels without that one */
    ARRAY(struct point) points;
    const struct law_fit *fit; /* NULL if it has no law */
    double weight;
    size_t order, colour;
};

struct scaling {
    const struct subject *subject;
    const char *label;
    struct view view;
    struct table table;
    struct label baseline; /* of the view, where the user named none */
    text_list keys;        /* the label and those that follow it */
    ARRAY(struct line *) lines;
    struct hash_set index;
    size_t shown;
    bool has_failures;
    ARRAY(double) ticks;
    enum panel panels[PANEL_COUNT]; /* those that are drawn */
    size_t panel_count;
    bool is_stacked; /* the panels stand one below the other */
    double plot_height;
    struct pool pool;
};

static bool has_two_numbers(const struct subject *subject, const char *key) {
    double first = NAN, number;
    for (const struct branch *root = subject->roots; root; root = root->sibling) {
        const char *value = label_set_value(root->labels, key);
        if (!value || !label_number(value, &number))
            continue;
        if (!isnan(first) && number != first)
            return true;
        first = number;
    }
    return false;
}

static bool counts_threads(const struct subject *subject, const char *key) {
    return profile_label_counts_threads(&subject->table.names, key);
}

/* Loose values come with any numbers as labels, such as an HTTP status. Those of calls and runs were chosen. */
static bool has_parameters(const struct subject *subject) {
    for (size_t i = 0; i < subject->table.rows.count; i++)
        if (subject->table.rows.items[i]->metric->each != SAMPLE_VALUE)
            return true;
    return false;
}

static const char *choose_label(const struct subject *subject) {
    if (subject->view->model)
        return subject->view->model;
    if (subject->view->speedup)
        return has_two_numbers(subject, table_speedup_label(&subject->table)) ? table_speedup_label(&subject->table)
                                                                              : NULL;
    const char *chosen = NULL;
    for (size_t i = 0; i < subject->table.label_keys.count; i++) {
        const char *key = subject->table.label_keys.items[i];
        if ((!chosen || (counts_threads(subject, key) && !counts_threads(subject, chosen))) &&
            !label_is_automatic(key) && has_two_numbers(subject, key))
            chosen = key;
    }

    bool asked = subject->view->plot && strcmp(subject->view->plot, "scaling") == 0;
    return chosen && (asked || counts_threads(subject, chosen) || has_parameters(subject)) ? chosen : NULL;
}

static bool line_matches(const void *item, const void *key) {
    const struct line *line = item, *wanted = key;
    return line->row->path == wanted->row->path && line->others == wanted->others;
}

static struct line *line_of(struct scaling *scaling, struct row *row) {
    struct line wanted = {row, row_labels_without(&scaling->table, row, &scaling->keys), .order = scaling->lines.count};
    uint64_t hash = hash_combine(hash_pointer(row->path), (uintptr_t)wanted.others);
    struct line *line = hash_set_find(&scaling->index, hash, line_matches, &wanted);
    if (line || !wanted.others || !(line = pool_allocate(&scaling->pool, sizeof *line)))
        return line;
    *line = wanted;
    const struct growth *growth = row->relation ? row->relation->growth : NULL;
    line->fit = growth && law_is_found(&growth->fit) ? &growth->fit : NULL;
    return ARRAY_PUSH(&scaling->lines, line) && !hash_set_add(&scaling->index, hash, line) ? line : NULL;
}

static int add_points(struct scaling *scaling, const struct metric *metric) {
    for (size_t i = 0; i < scaling->table.rows.count; i++) {
        struct row *row = scaling->table.rows.items[i];
        const char *value = label_set_value(row->labels, scaling->label);
        struct point point = {.scale = row->node->scale};
        if (!metrics_are_comparable(row->metric, metric) || row->is_total || row->failed || !value ||
            !label_number(value, &point.x))
            continue;
        struct figure_range figures = row_figures(row);
        point.y[PANEL_TIME] = figures.median;
        point.is_not_total = plot_figure_is_not_total(row);
        point.least = figures.least, point.most = figures.most;
        point.y[PANEL_SPEEDUP] = row_value(row, "speedup");
        point.y[PANEL_EFFICIENCY] = row_value(row, "efficiency");
        point.low = row_value(row, "speedup.low"), point.high = row_value(row, "speedup.high");

        struct line *line = line_of(scaling, row);
        if (!line || !ARRAY_PUSH(&line->points, point))
            return -ENOMEM;
        line->weight = fmax(fmax(line->weight, point.y[PANEL_TIME]), row_value(row, "predicted"));
    }
    return 0;
}

static int compare_lines(const void *left, const void *right) {
    const struct line *one = *(struct line *const *)left, *other = *(struct line *const *)right;
    if ((one->points.count > 1) != (other->points.count > 1))
        return one->points.count > 1 ? -1 : 1;
    if (one->row->path->depth != other->row->path->depth)
        return one->row->path->depth < other->row->path->depth ? -1 : 1;
    if (one->weight != other->weight)
        return one->weight > other->weight ? -1 : 1;
    return one->order < other->order ? -1 : 1;
}

/* Whether it is within 3% of the outer zone's line at each of its points. */
static bool lies_on(const struct line *line, const struct line *outer) {
    const struct path *path = line->row->path;
    while (path && path != outer->row->path)
        path = path->parent;
    if (!path || line->others != outer->others || line->points.count != outer->points.count)
        return false;
    for (size_t i = 0; i < line->points.count; i++)
        if (fabs(line->points.items[i].y[PANEL_TIME] / outer->points.items[i].y[PANEL_TIME] - 1) > 0.03)
            return false;
    return true;
}

/* Inner zones only fill a sparse picture, and not with a line that would lie on an outer zone's or on the floor. */
static bool adds_news(const struct scaling *scaling, const struct line *line) {
    if (scaling->shown == 0)
        return true;
    /* The speedup of a zone that takes no time is noise, and would flatten all the others. */
    const struct line *first = scaling->lines.items[0];
    if (!line->row->path->parent)
        return line->row->metric->each != SAMPLE_CALL || line->row->path == first->row->path ||
               line->weight > first->weight * 0.001;
    for (size_t i = 0; i < scaling->shown; i++)
        if (lies_on(line, scaling->lines.items[i]))
            return false;
    return scaling->shown < INNER_LINE_LIMIT && line->weight > scaling->lines.items[0]->weight * 0.03;
}

static int choose_lines(struct scaling *scaling) {
    qsort(scaling->lines.items, scaling->lines.count, sizeof(struct line *), compare_lines);
    for (size_t i = 0; i < scaling->lines.count && scaling->shown < LINE_LIMIT; i++) {
        struct line *line = scaling->lines.items[i];
        qsort(line->points.items, line->points.count, sizeof(struct point), doubles_compare);
        if (!adds_news(scaling, line))
            continue;
        scaling->lines.items[i] = scaling->lines.items[scaling->shown];
        scaling->lines.items[scaling->shown++] = line;
        for (size_t k = 0; k < line->points.count; k++)
            if (!ARRAY_PUSH(&scaling->ticks, line->points.items[k].x))
                return -ENOMEM;
    }
    if (scaling->view.predict > 0 && !ARRAY_PUSH(&scaling->ticks, scaling->view.predict))
        return -ENOMEM;
    double *ticks = scaling->ticks.items;
    doubles_sort(ticks, scaling->ticks.count);
    size_t distinct = 1;
    for (size_t i = 1; i < scaling->ticks.count; i++)
        if (ticks[i] != ticks[distinct - 1])
            ticks[distinct++] = ticks[i];
    scaling->ticks.count = distinct;
    return 0;
}

static void choose_colours(struct scaling *scaling) {
    struct line **lines = scaling->lines.items, **end = lines + scaling->shown;
    for (struct line **line = lines; line < end; line++)
        for (struct line **other = lines; other < end; other++)
            (*line)->colour += plot_line_precedes((*other)->row, (*other)->others, (*line)->row, (*line)->others);
}

/* The names do not count, since a run that failed may lack its zones. */
static void break_line(struct line *line, const struct row *failed, double x) {
    for (size_t i = 0; i < line->others->count; i++)
        if (label_set_value(failed->labels, line->others->items[i].key) != line->others->items[i].value)
            return;
    size_t next = 0;
    for (size_t end = line->points.count, middle; middle = (next + end) / 2, next < end;)
        if (line->points.items[middle].x < x)
            next = middle + 1;
        else
            end = middle;
    if (next < line->points.count && line->points.items[next].x > x)
        line->points.items[next].follows_failure = true;
}

static void find_failures(struct scaling *scaling) {
    for (size_t i = 0; i < scaling->table.rows.count; i++) {
        const struct row *row = scaling->table.rows.items[i];
        const char *value = row->failed ? label_set_value(row->labels, scaling->label) : NULL;
        double x;
        if (!value || !metrics_are_comparable(row->metric, scaling->lines.items[0]->row->metric) ||
            !label_number(value, &x))
            continue;
        scaling->has_failures = true;
        for (size_t k = 0; k < scaling->shown; k++)
            break_line(scaling->lines.items[k], row, x);
    }
}

/* Against a size, say, a speedup means nothing; it does where it was asked for, or where something gets faster. */
static bool shows_speedup(const struct scaling *scaling) {
    const struct line *line = scaling->lines.items[0];
    const struct point *last = &line->points.items[line->points.count - 1];
    if (scaling->view.model || !scaling->subject->metric->main)
        return false;
    return scaling->subject->view->speedup ||
           (isfinite(last->y[PANEL_EFFICIENCY]) &&
            (counts_threads(scaling->subject, scaling->label) || last->y[PANEL_SPEEDUP] > 1));
}

/* --stats may name some of the three. Any statistic of a row by itself stands for the time. */
static void choose_panels(struct scaling *scaling) {
    bool named[PANEL_COUNT] = {0}, with_speedup = shows_speedup(scaling);
    for (size_t i = 0; i < scaling->view.statistics.count; i++) {
        enum statistic_kind kind = scaling->view.statistics.items[i].kind;
        named[PANEL_TIME] |= !statistic_is_relative(kind);
        named[PANEL_SPEEDUP] |= kind == STATISTIC_SPEEDUP;
        named[PANEL_EFFICIENCY] |= kind == STATISTIC_EFFICIENCY;
    }
    bool chooses = named[PANEL_SPEEDUP] || named[PANEL_EFFICIENCY] ||
                   (scaling->view.statistics.count && view_shows(&scaling->view, STATISTIC_FIGURE));
    for (enum panel panel = PANEL_TIME; panel < PANEL_COUNT; panel++)
        if (with_speedup ? named[panel] || !chooses : panel == PANEL_TIME)
            scaling->panels[scaling->panel_count++] = panel;
}

static bool has_panel(const struct scaling *scaling, enum panel panel) {
    for (size_t i = 0; i < scaling->panel_count; i++)
        if (scaling->panels[i] == panel)
            return true;
    return false;
}

static struct axis label_axis(const struct canvas *canvas, const struct scaling *scaling, struct box plot) {
    const double *ticks = scaling->ticks.items;
    size_t count = scaling->ticks.count;
    struct axis axis = {scaling->label, UNIT_NONE, plot, .ticks = count <= 16 ? ticks : NULL, .tick_count = count};
    /* Values that double would crowd the left of a linear axis. */
    axis_choose_scale(canvas, &axis, ticks[0],
                      ticks[count - 1] > 16 * ticks[0] && ticks[count / 2] < ticks[count - 1] / 3);
    double first = ticks[0], last = ticks[count - 1], margin = axis.ticks ? 0.05 : 0;
    if (axis.options & AXIS_LOGARITHMIC)
        axis_cover(&axis, first / pow(last / first, margin), last * pow(last / first, margin));
    else
        axis_cover(&axis, first - (last - first) * margin, last + (last - first) * margin);
    return axis;
}

static bool has_ideal(const struct scaling *scaling) {
    return has_panel(scaling, PANEL_SPEEDUP) || has_panel(scaling, PANEL_EFFICIENCY);
}

static double ideal_at(const struct line *line, const struct point *point, enum panel panel) {
    if (panel != PANEL_TIME)
        return panel == PANEL_SPEEDUP ? point->scale : 1;
    double figure = point->y[PANEL_TIME], efficiency = point->y[PANEL_EFFICIENCY];
    double ideal = line->row->metric->better == BETTER_HIGHER ? figure / efficiency : figure * efficiency;
    return isfinite(ideal) ? ideal : NAN;
}

static struct axis value_axis(struct canvas *canvas, const struct scaling *scaling, size_t index,
                              const struct axis *across) {
    enum panel panel = scaling->panels[index];
    const struct metric *metric = scaling->lines.items[0]->row->metric;
    const char *const names[] = {metric->name, "speedup", "efficiency"}, *const units[] = {metric->unit, UNIT_NONE,
                                                                                           UNIT_FRACTION};
    double least = panel == PANEL_TIME ? INFINITY : 1, most = panel == PANEL_TIME ? 0 : 1;
    for (size_t i = 0; i < scaling->shown; i++) {
        const struct line *line = scaling->lines.items[i];
        for (const struct point *point = line->points.items; point < line->points.items + line->points.count; point++) {
            least = fmin(fmin(least, point->y[panel]), panel == PANEL_TIME ? point->least : NAN);
            most = fmax(fmax(most, point->y[panel]), panel == PANEL_TIME ? point->most : NAN);
            if (has_ideal(scaling) && (i == 0 || panel == PANEL_SPEEDUP) && isfinite(point->y[panel])) {
                least = fmin(least, ideal_at(line, point, panel));
                most = fmax(most, ideal_at(line, point, panel));
            }
        }
        if (line->fit) {
            least = fmin(least, line->fit->predicted.value > 0 ? line->fit->predicted.value : NAN);
            most = fmax(most, line->fit->predicted.high);
        }
    }
    struct axis axis = {names[panel], units[panel], across->plot,
                        .options = AXIS_UPRIGHT | AXIS_GRID | (scaling->is_stacked ? 0 : AXIS_SNUG), .panel = index};
    /* --y-scale is meant for the other panels, if there are any. */
    axis_cover_numbers(canvas, &axis, panel == PANEL_EFFICIENCY && index > 0 ? 0 : least, most,
                       across->options & AXIS_LOGARITHMIC && panel != PANEL_EFFICIENCY);
    axis_widen(canvas, &axis);
    return axis;
}

static void draw_ideal(struct canvas *canvas, const struct line *line, enum panel panel, const struct axis *across,
                       const struct axis *up) {
    char command = 'M';
    canvas_begin_path(canvas, "ideal");
    for (const struct point *point = line->points.items; point < line->points.items + line->points.count; point++) {
        double y = ideal_at(line, point, panel);
        if (!(axis_place(up, y) > up->plot.top - 1 && axis_place(up, y) < up->plot.bottom + 1))
            continue;
        canvas_step(canvas, command, axis_place(across, point->x), axis_place(up, y));
        command = 'L';
    }
    canvas_end_path(canvas, NULL);
}

/* It ends at the edge of the plot. */
static void draw_whisker(struct canvas *canvas, size_t index, double x, const struct axis *up, double low,
                         double high) {
    if (high > low)
        canvas_line(canvas, chart_colours[index].whisker, x, axis_place(up, fmax(low, up->low)), x,
                    axis_place(up, fmin(high, up->high)));
}

static void draw_marker(struct canvas *canvas, size_t index, const struct axis *across, const struct axis *up, double x,
                        double y, const char *after) {
    struct text *tip = canvas_phrase(canvas);
    text_printf(tip, "%s=%.10g: ", across->name, x);
    chart_write_quantity(tip, canvas, y, up->unit);
    text_add(tip, after);
    canvas_marker(canvas, chart_colours[index].fill, index, axis_place(across, x), axis_place(up, y), text_string(tip));
}

/* A line for the law from `from` to `to`. With a `predicted` value it is dashed, and bent to end there. */
static void draw_curve(struct canvas *canvas, const struct law *law, double from, double to, double predicted,
                       const struct axis *across, const struct axis *up) {
    const double step_width = 4;
    int steps = (int)ceil(fabs(axis_place(across, to) - axis_place(across, from)) / step_width);
    bool is_down = false;
    for (int i = 0; i <= steps && steps > 0; i++) {
        double part = (double)i / steps;
        double x = across->options & AXIS_LOGARITHMIC ? from * pow(to / from, part) : from + (to - from) * part;
        double y = law_at(law, x) * (predicted > 0 ? pow(predicted / law_at(law, to), part * part) : 1);
        bool is_inside = y >= up->low && y <= up->high;
        if (is_inside)
            canvas_step(canvas, is_down ? 'L' : 'M', axis_place(across, x), axis_place(up, y));
        is_down = is_inside && !(predicted > 0 && i % 2);
    }
}

static void draw_law(struct canvas *canvas, const struct line *line, size_t index, double target,
                     const struct axis *across, const struct axis *up) {
    const struct law_fit *fit = line->fit;
    const struct prediction *predicted = &fit->predicted;
    double last = line->points.items[line->points.count - 1].x;
    canvas_begin_path(canvas, chart_colours[index].line);
    draw_curve(canvas, &fit->law, fit->from, last, 0, across, up);
    if (predicted->value > 0 && (target > last || target < fit->from))
        draw_curve(canvas, &fit->law, target > last ? last : fit->from, target, predicted->value, across, up);
    canvas_end_path(canvas, NULL);
    if (predicted->value > 0) {
        draw_whisker(canvas, index, axis_place(across, target), up, predicted->low, predicted->high);
        draw_marker(canvas, index, across, up, target, predicted->value, ", predicted");
    }
}

static void draw_line(struct canvas *canvas, const struct line *line, size_t index, enum panel panel,
                      const struct axis *across, const struct axis *up) {
    const struct point *points = line->points.items, *end = points + line->points.count;
    char command = 'M';
    if (!line->fit) {
        canvas_begin_path(canvas, chart_colours[index].line);
        for (const struct point *point = points; point < end; point++) {
            if (isfinite(point->y[panel]))
                canvas_step(canvas, (char)(point->follows_failure ? 'M' : command), axis_place(across, point->x),
                            axis_place(up, point->y[panel]));
            command = isfinite(point->y[panel]) ? 'L' : 'M';
        }
        canvas_end_path(canvas, NULL);
    }
    for (const struct point *point = points; point < end && panel != PANEL_EFFICIENCY; point++)
        draw_whisker(canvas, index, axis_place(across, point->x), up, panel == PANEL_TIME ? point->least : point->low,
                     panel == PANEL_TIME ? point->most : point->high);
    for (const struct point *point = points; point < end && (line->fit || line->points.count <= MARKER_LIMIT); point++)
        if (isfinite(point->y[panel]))
            draw_marker(canvas, index, across, up, point->x, point->y[panel], "");
}

/* A sweep's lines may be of a command and of its zones, whose figures are different statistics. */
static double explain_points(struct canvas *canvas, const struct scaling *scaling, double top) {
    const char *of_commands = NULL, *of_others = NULL;
    bool has_runs = false, differs = false;
    for (size_t i = 0; i < scaling->shown; i++) {
        const struct line *line = scaling->lines.items[i];
        *(row_is_command(line->row) ? &of_commands : &of_others) = plot_name_figure(line->row->metric);
        for (const struct point *point = line->points.items; point < line->points.items + line->points.count; point++) {
            has_runs |= point->most > point->least;
            differs |= point->is_not_total;
        }
    }
    struct text *remark = canvas_phrase(canvas);
    if (has_runs && has_panel(scaling, PANEL_TIME))
        text_add(remark, "Medians of the runs, with whiskers from the shortest to the longest. ");
    if (has_runs && has_panel(scaling, PANEL_SPEEDUP))
        text_add(remark, "The whiskers of speedups are 95% intervals. ");
    if (has_panel(scaling, PANEL_TIME) && (of_others || !has_runs))
        text_printf(remark, "%s %s. %s", of_others && of_commands ? "A zone's point is its" : "A point is a row's",
                    of_others ? of_others : of_commands, differs ? PLOT_TOTALS_DIFFER " " : "");
    while (remark->length && !remark->failure && remark->bytes[remark->length - 1] == ' ')
        remark->bytes[--remark->length] = '\0';
    return chart_remark(canvas, top, text_string(remark));
}

static double explain_omissions(struct canvas *canvas, const struct scaling *scaling, double top) {
    if (scaling->shown < scaling->lines.count) {
        struct text *remark = canvas_phrase(canvas);
        text_printf(remark, "%zu of %zu rows are drawn, %s; --filter chooses others.", scaling->shown,
                    scaling->lines.count,
                    scaling->shown >= INNER_LINE_LIMIT ? "the outermost and largest"
                                                       : "since the rest are tiny or would lie on an outer row's line");
        top = chart_omission(canvas, top, text_string(remark));
    }
    return scaling->has_failures ? chart_omission(canvas, top, "Failed runs are left out.") : top;
}

static double draw_key(struct canvas *canvas, struct scaling *scaling) {
    struct text *phrase = canvas_phrase(canvas);
    text_printf(phrase, "Scaling with %s", scaling->label);
    double top = explain_points(canvas, scaling, chart_title(canvas, text_string(phrase)));
    if (scaling->view.model)
        top = chart_remark(canvas, top,
                           scaling->view.predict > 0
                               ? "Lines are fitted laws; dashes lead to predictions, with 95% intervals."
                               : "Lines are fitted laws.");
    top = explain_omissions(canvas, scaling, top);
    struct legend_entry entries[LINE_LIMIT + 1];
    for (size_t i = 0; i < scaling->shown; i++) {
        const struct row *row = scaling->lines.items[i]->row;
        name_write_row(phrase = canvas_phrase(canvas), scaling->subject, scaling->lines.items[i]->others, row->path,
                       NULL);
        if (scaling->lines.items[i]->fit)
            text_printf(phrase, ": %s", relation_text(row, STATISTIC_GROWTH));
        const char *name = pool_copy_text(&scaling->pool, text_string(phrase), phrase->length);
        canvas->failure = name ? canvas->failure : -ENOMEM;
        size_t colour = scaling->lines.items[i]->colour;
        entries[i] = (struct legend_entry){name ? name : "", chart_colours[colour].fill, SWATCH_MARKER, colour};
    }
    entries[scaling->shown] = (struct legend_entry){"ideal", "ideal", SWATCH_LINE, 0};
    return chart_legend(canvas, top, entries, scaling->shown + has_ideal(scaling));
}

static int draw_panel(struct canvas *canvas, size_t index, void *context) {
    const struct scaling *scaling = context;
    struct axis across = label_axis(canvas, scaling, chart_plot(canvas, 12, scaling->plot_height));
    struct axis up = value_axis(canvas, scaling, index, &across);
    across = label_axis(canvas, scaling, up.plot);
    axis_draw(canvas, &up);
    axis_draw(canvas, &across);
    for (size_t i = scaling->shown; i-- > 0;) {
        const struct line *line = scaling->lines.items[i];
        if (line->fit)
            draw_law(canvas, line, line->colour, scaling->view.predict, &across, &up);
        draw_line(canvas, line, line->colour, scaling->panels[index], &across, &up);
    }
    if (has_ideal(scaling))
        draw_ideal(canvas, scaling->lines.items[0], scaling->panels[index], &across, &up);
    canvas->height = up.plot.bottom + AXIS_HEIGHT + 4;
    return 0;
}

static int draw_panels(struct canvas *canvas, struct scaling *scaling) {
    choose_panels(scaling);
    choose_colours(scaling);
    find_failures(scaling);
    size_t count = scaling->panel_count, columns = canvas->width >= (double)(count * NARROWEST_PANEL) ? count : 1;
    if (count == 1)
        chart_narrow(canvas, LONE_PANEL_WIDTH);
    scaling->is_stacked = columns < count;
    scaling->plot_height = scaling->is_stacked ? STACKED_PLOT_HEIGHT : fmin(PLOT_HEIGHT, floor(canvas->width / 2));
    return chart_panels(canvas, draw_key(canvas, scaling), count, columns, draw_panel, scaling);
}

static int find_lines(struct scaling *scaling, const struct subject *subject, struct error *error) {
    int status = scaling->label ? table_build(&scaling->table, &scaling->view, subject->profile, error) : 0;
    if (status)
        return status;
    if (scaling->label && (!ARRAY_PUSH(&scaling->keys, scaling->label) ||
                           table_find_followers(&scaling->table, scaling->label, &scaling->keys)))
        return error_no_memory(error);
    const struct metric *metric = scaling->label ? profile_metric(&scaling->table.names, subject->metric) : NULL;
    if (scaling->label && (!metric || add_points(scaling, metric)))
        return error_no_memory(error);
    return scaling->lines.count && choose_lines(scaling) ? error_no_memory(error) : 0;
}

int plot_scaling(struct canvas *canvas, const struct subject *subject, struct error *error) {
    struct scaling scaling = {subject, subject->profile ? choose_label(subject) : NULL, *subject->view, .shown = 0};
    scaling.view.keep_sizes = true;
    if (scaling.label && !scaling.view.speedup && !scaling.view.model) {
        scaling.view.speedup = scaling.baseline.key = scaling.label;
        scaling.view.baseline.items = &scaling.baseline, scaling.view.baseline.count = 1;
    }
    int status = find_lines(&scaling, subject, error);
    if (!status && scaling.lines.count > 0)
        status = draw_panels(canvas, &scaling);
    else if (!status)
        status = error_set(error, ENODATA,
                           "scaling needs a label with several numbers, as from stint sweep --param threads=1..8");
    for (size_t i = 0; i < scaling.lines.count; i++)
        free(scaling.lines.items[i]->points.items);
    free(scaling.lines.items);
    free(scaling.ticks.items);
    free(scaling.keys.items);
    hash_set_free(&scaling.index);
    pool_free(&scaling.pool);
    table_free(&scaling.table);
    return status;
}
