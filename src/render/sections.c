#include "render/sections.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The longest call is shown where it is so many times p99. */
enum { SECTION_OUTLIER = 10 };

struct section_default {
    const char *statistic, *header; /* no header means the statistic's name */
    unsigned drop_order;
};

static const struct section_default section_calls[] = {{"count", "calls", 0},
                                                       {"sum", "total", 0},
                                                       {"error", NULL, 3},
                                                       {"overhead", NULL, 4},
                                                       {"self", NULL, 1},
                                                       {"share", NULL, 2},
                                                       {"median", NULL, 3},
                                                       {"p99", NULL, 7},
                                                       {"max", NULL, 5},
                                                       {"per_item", "per item", 4},
                                                       {"threads", NULL, 6},
                                                       {"imbalance", NULL, 6},
                                                       {0}};
static const struct section_default section_intervals[] = {
    {"count", NULL, 0}, {"sum", "total", 0}, {"median", NULL, 3}, {0}};
static const struct section_default section_values[] = {
    {"count", NULL, 0},  {"sum", "total", 0}, {"self", NULL, 1}, {"share", NULL, 2},          {"mean", NULL, 8},
    {"median", NULL, 3}, {"p99", NULL, 6},    {"max", NULL, 7},  {"per_item", "per item", 4}, {0}};
static const struct section_default section_runs[] = {
    {"count", "runs", 3}, {"sum", "total", 0}, {"median", NULL, 0}, {"mean", NULL, 2},
    {"sd", NULL, 2},      {"min", NULL, 7},    {"max", NULL, 7},    {0}};
static const struct section_default section_batches[] = {
    {"median", NULL, 0}, {"spread", NULL, 0}, {"first.mean", "first", 6}, {"count", "samples", 7}, {0}};
static const struct section_default section_weights[] = {
    {"sum", "total", 0}, {"error", NULL, 3},   {"self", NULL, 1},      {"self.error", "error", 4},
    {"share", NULL, 2},  {"threads", NULL, 6}, {"imbalance", NULL, 6}, {0}};
static const struct section_default section_callers[] = {
    {"count", "calls", 1}, {"sum", "total", 0}, {"error", NULL, 2}, {0}};
static const struct section_default section_across[] = {
    {"count", NULL, 0}, {"sum", "total", 3},    {"min", NULL, 2},     {"mean", NULL, 0},
    {"max", NULL, 0},   {"imbalance", NULL, 0}, {"slowest", NULL, 0}, {0}};
static const struct section_default section_others[] = {
    {"count", NULL, 0},  {"sum", "total", 0}, {"mean", NULL, 0}, {"min", NULL, 3},
    {"median", NULL, 1}, {"p99", NULL, 4},    {"max", NULL, 2},  {0}};
static const struct section_default section_speedups[] = {
    {"speedup", NULL, 0}, {"efficiency", NULL, 0}, {"serial_fraction", "serial", 1}, {0}};

static const struct section_default *const section_defaults[] = {
    [SAMPLE_VALUE] = section_values, [SAMPLE_CALL] = section_calls,    [SAMPLE_INTERVAL] = section_intervals,
    [SAMPLE_RUN] = section_runs,     [SAMPLE_BATCH] = section_batches, [SAMPLE_WEIGHT] = section_weights,
};

/* With few samples, p99 lies near the largest. */
static bool section_may_have_outlier(const struct row *row) {
    const struct distribution *samples = &row->measures->distribution;
    return samples->moments.count > 90 && samples->max > SECTION_OUTLIER * samples->min;
}

/* Most tables have no use for some columns, and a million empty cells are worth saving. */
static bool section_has_use_for(const struct section *section, const struct statistic *statistic) {
    enum statistic_kind kind = statistic->kind;
    for (size_t i = 0; i < section->rows.count; i++) {
        const struct row *row = section->rows.items[i];
        if (kind == STATISTIC_THREADS && label_set_value(row->labels, statistic->name))
            return false; /* a label's column has that header */
        if (kind == STATISTIC_MAX && section->hides_usual_max && !section_may_have_outlier(row))
            continue;
        bool is_spread = kind == STATISTIC_THREADS || kind == STATISTIC_IMBALANCE;
        if (kind == STATISTIC_ERROR        ? row->sum_estimated
            : kind == STATISTIC_SELF_ERROR ? metric_is_sampled(row->metric)
            : kind == STATISTIC_OVERHEAD   ? row_is_distorted(row)
            : kind == STATISTIC_PER_ITEM   ? row->measures->items.high != 0
                                           : !is_spread || row->parts->threads.most > 1 || row->parts->members.count)
            return true;
    }
    return false;
}

static void section_add_defaults(struct section *section, const struct section_default *defaults) {
    for (; defaults->statistic; defaults++) {
        struct statistic statistic = statistic_named(defaults->statistic);
        if (!section_has_use_for(section, &statistic))
            continue;
        size_t index = section->statistics.count;
        statistic_list_add(&section->statistics, defaults->statistic);
        section->columns[index] = (struct section_column){defaults->header ? defaults->header : defaults->statistic,
                                                          defaults->drop_order, false};
    }
}

static bool section_pools_runs(const struct section *section) {
    for (size_t i = 0; i < section->rows.count; i++)
        if (section->rows.items[i]->parts->threads.walls.count > 1)
            return section->metric->each != SAMPLE_RUN;
    return false;
}

static void section_choose_columns(struct section *section, const struct table *table, bool is_rest) {
    const struct view *view = table->view;
    if (view->statistics.count) {
        table_statistics(table, &section->statistics);
        for (size_t i = 0; i < section->statistics.count; i++)
            section->columns[i] = (struct section_column){section->statistics.items[i].name, 0, true};
        return;
    }
    section->hides_usual_max = section_is_of(section, SAMPLE_CALL) && !view->across && view->sort.kind != STATISTIC_MAX;
    section_add_defaults(section, view->across    ? section_across
                                  : view->callers ? section_callers
                                  : is_rest       ? section_others
                                                  : section_defaults[section->metric->each]);
    if (view->speedup && !is_rest) {
        /* What the speedups are of is shown, unless a column has it already. */
        if (section->metric->figure == FIGURE_WALL || section_pools_runs(section))
            section_add_defaults(section,
                                 (const struct section_default[]){
                                     {section->metric->figure == FIGURE_WALL ? "wall" : "figure", NULL, 0}, {0}});
        section_add_defaults(section, section_speedups);
    }
    /* What the rows are sorted by is never a secret. */
    if (view->sort.name[0] && strcmp(view->sort.name, "name") != 0 && !is_rest) {
        section->columns[section->statistics.count] = (struct section_column){view->sort.name, 0, false};
        statistic_list_add(&section->statistics, view->sort.name);
    }
}

static struct section *sections_find(struct sections *sections, const struct row *row) {
    for (struct section *section = sections->items; section < sections->items + SECTION_LIMIT; section++) {
        section->metric = section->metric ? section->metric : row->metric;
        if (section->metric == row->metric)
            return section;
    }
    return &sections->items[SECTION_LIMIT];
}

/* Of any other, the spread of its samples is what matters. */
static bool section_is_one_figure(const struct metric *metric) {
    return metric->figure != FIGURE_MEDIAN || metric_has_alternatives(metric);
}

static bool section_takes_side(struct section *section, const struct row *row) {
    for (size_t i = 0; i < section->side_count; i++)
        if (section->sides[i] == row->metric)
            return true;
    if (section->side_count == SECTION_SIDE_LIMIT || !section_is_one_figure(row->metric))
        return false;
    section->sides[section->side_count++] = row->metric;
    return true;
}

static int section_add_row(struct section *section, struct row *row) {
    return ARRAY_PUSH(&section->rows, row) ? 0 : -ENOMEM;
}

/* A row gets a line of its own, unless it can be a cell in the line of its name's main row. */
static int sections_place(struct sections *sections, const struct table *table, struct row *row) {
    struct section *rest = &sections->items[SECTION_LIMIT];
    if (table->view->statistics.count)
        return section_add_row(rest, row);
    const struct row *lead = row->node->rows;
    if (metric_has_stacks(row->metric) && overview_is_wanted(table->view))
        return section_takes_side(sections_find(sections, lead), row) ? 0 : section_add_row(rest, row);
    if (metric_is_of_heap(row->metric) && row_sibling_with_role(row, ROLE_ALLOCATIONS))
        lead = row_sibling_with_role(row, ROLE_ALLOCATIONS);
    if (row->metric->main || metric_is_sampled(row->metric) || (table->view->metrics.count && row_adds_up(row)))
        return section_add_row(sections_find(sections, row), row);
    if (table->view->metrics.count || table->view->across || !lead->metric->main)
        return section_add_row(rest, row);
    struct section *section = sections_find(sections, lead);
    return section != rest && section_takes_side(section, row) ? 0 : section_add_row(rest, row);
}

int sections_choose(struct sections *sections, struct table *table) {
    for (size_t i = 0; i < table->rows.count; i++)
        if (sections_place(sections, table, table->rows.items[i]))
            return -ENOMEM;
    for (size_t i = 0; i <= SECTION_LIMIT; i++) {
        struct section *section = &sections->items[i];
        section->is_default = table->view->statistics.count == 0;
        section->is_rest = i == SECTION_LIMIT;
        for (size_t j = 0; j < section->rows.count; j++) {
            const struct row *row = section->rows.items[j];
            section->repeats |= !row->is_total && row->measures->distribution.moments.count > 1;
            section->nests |= row->self.high != row->sum.high;
            section->metric = j == 0 || section->metric == row->metric ? row->metric : NULL;
        }
        if (section->rows.count)
            section_choose_columns(section, table, section->is_rest);
    }
    return 0;
}

void sections_free(struct sections *sections) {
    for (size_t i = 0; i <= SECTION_LIMIT; i++)
        free(sections->items[i].rows.items);
}

struct cell section_side_cell(struct sheet *sheet, struct table *table, struct row *row, const struct metric *side) {
    struct row *other = row->is_total ? row->node->rows : table_find(table, row->labels, row->path, side);
    while (other && other->metric != side)
        other = other->next;
    if (!other || !other->has_sum)
        return (struct cell){0};
    if (side->role == ROLE_CPU && !metric_has_alternatives(side) && side->unit == row->metric->unit) {
        /* A total's time may be that of many threads, and of zones that have no CPU time. */
        return row->is_total ? (struct cell){0} : (struct cell){CELL_RATIO, .number = other->sum.high / row->sum.high};
    }
    /* Like the total beside it, a sum is over all runs and threads. */
    bool is_sum = row->is_total || side->figure == FIGURE_WALL;
    const struct statistic statistic = is_sum ? statistic_named("sum") : metric_figure(side);
    return row_cell(sheet, table, other, &statistic, row_statistic(other, &statistic));
}

void section_write_note(struct text *out, const struct table *table, const struct row *row) {
    if (row->metric->each == SAMPLE_INTERVAL)
        return;
    if (row->measures->open > 1)
        text_printf(out, ", %" PRIu64 " still open", row->measures->open);
    text_add(out, row->measures->open == 1 ? ", still open" : "");
    text_add(out, row->too_short ? ", too short" : row_is_distorted(row) ? ", distorted" : "");
    /* Commands have no shares, so without a total there is nothing to be left out of. */
    bool matters = !metric_has_alternatives(row->metric) || table->view->total;
    text_add(out, !row_adds_up(row)               ? ""
                  : !row->in_total && matters     ? ", not in total"
                  : row->parts->outside_total > 0 ? ", partly in total"
                                                  : "");
}

static bool section_has_outlier(const struct section *section, const double *values, size_t max) {
    for (size_t i = 0; i < max; i++)
        if (section->statistics.items[i].kind == STATISTIC_QUANTILE && section->statistics.items[i].fraction > 0.5)
            return values[max] > SECTION_OUTLIER * values[i];
    return true;
}

bool section_hides(const struct section *section, const struct row *row, const double *values, size_t column) {
    const struct statistic *statistic = &section->statistics.items[column];
    if (!section->is_default)
        return false;
    bool is_value = section_is_of(section, SAMPLE_VALUE), is_typical = metric_has_alternatives(row->metric);
    switch (statistic->kind) {
    case STATISTIC_COUNT:
        return !row->has_sum && row->metric->each == SAMPLE_CALL;
    case STATISTIC_SUM:
        return !row_adds_up(row) || (is_typical && !row->is_total && !section->is_rest && !row->parts->members.count);
    case STATISTIC_SELF:
        return is_value && !section->nests;

    case STATISTIC_THREADS:
    case STATISTIC_IMBALANCE:
        return row->parts->threads.most < 2 && !row->parts->members.count;
    case STATISTIC_QUANTILE:
        if (section_is_of(section, SAMPLE_INTERVAL))
            return !section->repeats;
        if (statistic->fraction == 0.5 && (!row_adds_up(row) || !is_value))
            return false;
        return is_value && !section->repeats;
    case STATISTIC_MEAN:
    case STATISTIC_MAX:
        if (section->hides_usual_max && statistic->kind == STATISTIC_MAX)
            return !section_has_outlier(section, values, column);
        return is_value && !section->repeats && !row->parts->members.count;
    default:
        return false;
    }
}
