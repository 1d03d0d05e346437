/* The intervals of --every against the time of day, with a panel for each statistic. */
#include "export/plots/plots.h"

#include "base/doubles.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PLOT_HEIGHT = 120, PANEL_GAP = 34, PANEL_LIMIT = 6, LINE_LIMIT = CHART_COLOUR_COUNT, MARKER_LIMIT = 64 };

/* A row in one interval. */
struct point {
    double start, end; /* seconds since 1970 */
    struct row *row;
};

/* The rows that differ only in their interval. */
struct line {
    const struct path *path;
    const struct label_set *others; /* its labels, with that one blank */
    ARRAY(struct point) points;
    double weight;
    size_t order, colour;
};

/* A panel of calls divides by the interval's length, because the last interval is a short one. */
struct panel {
    struct statistic statistic;
    bool is_per_second;
};

struct course {
    const struct subject *subject;
    struct view view;
    struct table table;
    const struct metric *metric;
    ARRAY(struct line *) lines;
    size_t shown;
    double start, end;
    struct hash_set index;
    struct pool pool;
};

/* NaN unless it is a date in ISO 8601. */
static double seconds_of_date(const char *date) {
    struct tm parts = {0};
    const char *rest = date ? strptime(date, "%Y-%m-%dT%H:%M:%S", &parts) : NULL;
    return rest ? (double)timegm(&parts) + (*rest == '.' ? fmin(number_parse(rest, NULL), 1) : 0) : NAN;
}

static bool line_matches(const void *item, const void *key) {
    const struct line *line = item, *wanted = key;
    return line->path == wanted->path && line->others == wanted->others;
}

static struct line *line_of(struct course *course, const struct row *row) {
    struct line wanted = {row->path,
                          profile_labels(&course->table.names, row->labels, &(struct label){INTERVAL_LABEL, ""}, 1),
                          .order = course->lines.count};
    uint64_t hash = hash_combine(hash_pointer(row->path), (uintptr_t)wanted.others);
    struct line *line = hash_set_find(&course->index, hash, line_matches, &wanted);
    if (line || !wanted.others || !(line = pool_allocate(&course->pool, sizeof *line)))
        return line;
    *line = wanted;
    return ARRAY_PUSH(&course->lines, line) && !hash_set_add(&course->index, hash, line) ? line : NULL;
}

/* The heaviest first, among those that ended in more than one interval. */
static int compare_lines(const void *left, const void *right) {
    const struct line *one = *(struct line *const *)left, *other = *(struct line *const *)right;
    if ((one->points.count > 1) != (other->points.count > 1))
        return one->points.count > 1 ? -1 : 1;
    return one->weight != other->weight ? (one->weight > other->weight ? -1 : 1) : order_of(one->order, other->order);
}

static int find_lines(struct course *course) {
    if (!(course->metric = profile_metric(&course->table.names, course->subject->metric)))
        return -ENOMEM;
    for (size_t i = 0; i < course->table.rows.count; i++) {
        struct row *row = course->table.rows.items[i];
        double start = seconds_of_date(label_set_value(row->labels, INTERVAL_LABEL));
        if (row->metric != course->metric || row->is_total || !row->has_sum || isnan(start) || !row->run ||
            !(row->run->interval_ns > 0))
            continue;
        struct point point = {start, start + row->run->interval_ns / NS_PER_SECOND, row};
        struct line *line = line_of(course, row);
        if (!line || !ARRAY_PUSH(&line->points, point))
            return -ENOMEM;
        line->weight += fabs(row->sum.high);
        course->start = fmin(course->start, point.start);
        course->end = fmax(course->end, point.end);
    }
    array_sort(course->lines.items, course->lines.count, sizeof(struct line *), compare_lines);
    /* A zone around the whole program ends once, and would flatten all the others. */
    for (struct line **line = course->lines.items;
         course->shown < course->lines.count && course->shown < LINE_LIMIT &&
         (line[course->shown]->points.count > 1 || line[0]->points.count == 1);
         course->shown++)
        qsort(line[course->shown]->points.items, line[course->shown]->points.count, sizeof(struct point),
              doubles_compare);
    for (struct line **line = course->lines.items; line < course->lines.items + course->shown; line++)
        for (struct line **other = course->lines.items; other < course->lines.items + course->shown; other++)
            (*line)->colour += plot_line_precedes((*other)->points.items->row, (*other)->others,
                                                  (*line)->points.items->row, (*line)->others);
    return 0;
}

static size_t choose_panels(const struct course *course, struct panel *panels) {
    size_t count = 0;
    for (; count < course->view.statistics.count && count < PANEL_LIMIT; count++)
        panels[count] = (struct panel){course->view.statistics.items[count], false};
    if (count)
        return count;
    const struct row *first = course->lines.items[0]->points.items[0].row;
    bool has_samples = !row_is_counter(first) && course->metric->each != SAMPLE_WEIGHT;
    panels[count++] = (struct panel){statistic_named(has_samples ? "count" : "sum"), true};
    static const char *const spread[] = {"median", "p99", "max"};
    for (size_t i = 0; has_samples && i < COUNT_OF(spread); i++)
        panels[count++] = (struct panel){statistic_named(spread[i]), false};
    return count;
}

static double value_at(const struct point *point, const struct panel *panel) {
    double value = row_statistic(point->row, &panel->statistic);
    return panel->is_per_second ? value * NS_PER_SECOND / point->row->run->interval_ns : value;
}

static struct axis value_axis(struct canvas *canvas, const struct course *course, const struct panel *panel,
                              size_t index, struct box plot) {
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < course->shown; i++)
        for (size_t k = 0; k < course->lines.items[i]->points.count; k++) {
            double value = value_at(&course->lines.items[i]->points.items[k], panel);
            least = isfinite(value) ? fmin(least, value) : least;
            most = isfinite(value) ? fmax(most, value) : most;
        }
    enum statistic_kind kind = panel->statistic.kind;
    struct axis axis = {!panel->is_per_second     ? panel->statistic.name
                        : kind == STATISTIC_COUNT ? "count/s"
                                                  : "sum/s",
                        statistic_type(kind) == TYPE_FRACTION ? UNIT_FRACTION
                                                              : statistic_unit(kind, course->metric->unit),
                        plot, .options = AXIS_UPRIGHT | AXIS_GRID, .panel = index};
    axis_cover_numbers(canvas, &axis, least, most, most > 20 * least);
    axis_widen(canvas, &axis);
    return axis;
}

/* Labels are rounded, and the time of day drifts against the clock that gave the lengths. */
static bool follows(const struct point *point, const struct point *before) {
    return point->start < before->end + (before->end - before->start) / 2;
}

/* A line breaks where its row had no sample. A point by itself always gets a marker, or nothing would show. */
static void draw_line(struct canvas *canvas, const struct line *line, const struct panel *panel,
                      const struct axis *across, const struct axis *up) {
    const struct point *points = line->points.items, *end = points + line->points.count;
    bool is_joined = false;
    canvas_begin_path(canvas, chart_colours[line->colour].line);
    for (const struct point *point = points; point < end; point++) {
        double value = value_at(point, panel);
        if (isfinite(value))
            canvas_step(canvas, is_joined && follows(point, point - 1) ? 'L' : 'M',
                        axis_place(across, (point->start + point->end) / 2), axis_place(up, value));
        is_joined = isfinite(value);
    }
    canvas_end_path(canvas, NULL);
    for (const struct point *point = points; point < end; point++) {
        bool is_alone =
            !(point > points && follows(point, point - 1)) && !(point + 1 < end && follows(point + 1, point));
        double value = is_alone || line->points.count <= MARKER_LIMIT ? value_at(point, panel) : NAN;
        if (!isfinite(value))
            continue;
        struct text *tip = canvas_phrase(canvas);
        text_printf(tip, "%s: ", label_set_value(point->row->labels, INTERVAL_LABEL));
        chart_write_quantity(tip, canvas, value, strcmp(up->unit, UNIT_FRACTION) == 0 ? UNIT_NONE : up->unit);
        canvas_marker(canvas, chart_colours[line->colour].fill, line->colour,
                      axis_place(across, (point->start + point->end) / 2), axis_place(up, value), text_string(tip));
    }
}

static double draw_key(struct canvas *canvas, struct course *course) {
    struct text *phrase = canvas_phrase(canvas);
    text_printf(phrase, "%s in each interval", course->metric->role == ROLE_TIME ? "Calls" : course->metric->name);
    double top = chart_title(canvas, text_string(phrase));
    text_add(phrase = canvas_phrase(canvas), "From ");
    quantity_write_date(phrase, (uint64_t)fmax(round(course->start * 1e3) * 1e3, 0), 3);
    top = chart_remark(canvas, top, text_string(phrase));
    if (course->shown < course->lines.count) {
        text_printf(
            phrase = canvas_phrase(canvas), "%zu of %zu rows are drawn, %s.", course->shown, course->lines.count,
            course->shown == LINE_LIMIT ? "those with the largest sums" : "since the others are in only one interval");
        top = chart_omission(canvas, top, text_string(phrase));
    }
    if (course->view.statistics.count > PANEL_LIMIT)
        top = chart_omission(canvas, top, "Only the first statistics have room.");
    struct legend_entry entries[LINE_LIMIT];
    for (size_t i = 0; i < course->shown; i++) {
        const struct row *row = course->lines.items[i]->points.items[0].row;
        name_write_row(phrase = canvas_phrase(canvas), course->subject, row->labels, row->path, INTERVAL_LABEL);
        const char *name = pool_copy_text(&course->pool, text_string(phrase), phrase->length);
        canvas->failure = name ? canvas->failure : -ENOMEM;
        size_t colour = course->lines.items[i]->colour;
        entries[i] = (struct legend_entry){name ? name : "", chart_colours[colour].fill, SWATCH_MARKER, colour};
    }
    return chart_legend(canvas, top, entries, course->shown) + 12;
}

static void draw_panels(struct canvas *canvas, struct course *course) {
    struct panel panels[PANEL_LIMIT];
    size_t count = choose_panels(course, panels);
    double top = draw_key(canvas, course);
    for (size_t panel = 0; panel < count; panel++) {
        struct axis up = value_axis(canvas, course, &panels[panel], panel, chart_plot(canvas, top, PLOT_HEIGHT));
        struct axis across = {panel + 1 == count ? "time of day (UTC)" : "", UNIT_CLOCK, up.plot,
                              .options = AXIS_TIGHT};
        top = up.plot.bottom + PANEL_GAP;
        axis_cover(&across, course->start, course->end);
        axis_draw(canvas, &up);
        axis_draw(canvas, &across);
        for (size_t i = course->shown; i-- > 0;)
            draw_line(canvas, course->lines.items[i], &panels[panel], &across, &up);
    }
    canvas->height = top - PANEL_GAP + AXIS_HEIGHT + 4;
}

/* Each `stint run` cuts its own intervals, so those of ranks that save for themselves cannot be added up. */
static bool has_several_wholes(const struct profile *profile) {
    const char *whole = NULL;
    for (size_t i = 0; profile && i < profile->runs.count; i++) {
        const struct run *run = profile->runs.items[i];
        if (run->interval_ns > 0 && whole && run->whole != whole)
            return true;
        whole = run->interval_ns > 0 ? run->whole : whole;
    }
    return false;
}

/* Whether one line has intervals of runs that went on side by side. */
static bool has_overlap(const struct course *course) {
    for (size_t i = 0; i < course->shown; i++) {
        const struct point *points = course->lines.items[i]->points.items,
                           *end = points + course->lines.items[i]->points.count;
        for (const struct point *point = points + 1; point < end; point++)
            if (point->row->run->whole != point[-1].row->run->whole && point->start < point[-1].end)
                return true;
    }
    return false;
}

static bool has_several_intervals(const struct profile *profile) {
    size_t count = 0;
    for (size_t i = 0; profile && i < profile->runs.count; i++)
        count += profile->runs.items[i]->interval_ns > 0;
    return count > 1;
}

int plot_over_time(struct canvas *canvas, const struct subject *subject, struct error *error) {
    struct course course = {subject, *subject->view, .start = INFINITY, .end = -INFINITY};
    course.view.keep_intervals = true;
    course.view.keep_ranks = has_several_wholes(subject->profile);
    bool suits = subject->metric && has_several_intervals(subject->profile);
    int status = suits ? table_build(&course.table, &course.view, subject->profile, error) : 0;
    if (!status && suits && find_lines(&course) < 0)
        status = error_no_memory(error);
    if (!status && has_overlap(&course))
        status = error_set(error, ENODATA,
                           "time cannot add up runs that were cut at different moments; give --by pid, or tell them "
                           "apart with --set-label");
    if (!status && course.shown)
        draw_panels(canvas, &course);
    else if (!status)
        status = error_set(error, ENODATA, "time needs several intervals, as from stint run --every 60s -o FILE.json");
    for (size_t i = 0; i < course.lines.count; i++)
        free(course.lines.items[i]->points.items);
    free(course.lines.items);
    hash_set_free(&course.index);
    pool_free(&course.pool);
    table_free(&course.table);
    return status;
}
