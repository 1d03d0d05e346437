#include "compare/figure.h"

#include "render/layout.h"

#include <string.h>
#include <strings.h>

/* Names that `--name a --name b` nests have no samples of their own, and are no parts of anything. */
bool profile_divides_a_whole(const struct profile *profile) {
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = profile->series.items[i];
        if (series->outside_total || (series->path->parent && series->path->parent->first_series))
            return true;
    }
    return false;
}

/* The work of a run is a sum. But a plain log or a benchmark may have any number of samples. */
static const char *usual_statistic(const struct row *row, bool is_part) {
    const struct metric *metric = row->metric;
    if (row_is_counter(row))
        return "sum";
    if (!row->adds_up)
        return "median";
    if (row->source == SOURCE_LOG)
        return is_part || strcmp(metric->name, "compile") == 0 || strcmp(metric->name, "schedule") == 0 ? "sum"
                                                                                                        : "median";
    return metric->main ? "wall" : "sum";
}

struct statistic figure_statistic(const struct evidence_settings *settings, const struct row *row, bool is_part) {
    return settings->statistic.name[0] ? settings->statistic : statistic_named(usual_statistic(row, is_part));
}

static bool names_a_rate(const char *name) {
    static const char *const endings[] = {"/s",         "/sec", "/ms", "per_s", "per_sec", "per_second", "per sec",
                                          "per second", "fps",  "qps", "rps",   "iops",    "throughput", "bandwidth"};
    size_t length = name ? strlen(name) : 0;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (length >= strlen(endings[i]) && strcasecmp(name + length - strlen(endings[i]), endings[i]) == 0)
            return true;
    return false;
}

static bool is_named_higher(const struct evidence_settings *settings, const struct row *row, const char *name) {
    for (size_t i = 0; i < settings->higher_is_better.count; i++)
        if (strcmp(settings->higher_is_better.items[i], name) == 0)
            return true;
    return row->source != SOURCE_BENCH && !row->metric->unit[0] && names_a_rate(name);
}

static bool has_rate_unit(const struct row *row) {
    for (size_t i = 0; i < row->labels->count; i++)
        if (strncasecmp(row->labels->items[i].key, "unit", 4) == 0 && names_a_rate(row->labels->items[i].value))
            return !row->metric->unit[0];
    return false;
}

struct metric figure_metric(const struct evidence_settings *settings, const struct table *table,
                            const struct row *row) {
    struct metric metric = *row->metric;
    if (is_named_higher(settings, row, metric.name))
        metric.better = BETTER_HIGHER;
    else if (metric.main && (is_named_higher(settings, row, row->path->name) || has_rate_unit(row)))
        metric = (struct metric){"score", metric.unit, BETTER_HIGHER, .main = true};
    if (!settings->statistic.name[0])
        return metric;
    struct cell cell = row_cell(NULL, table, row, &settings->statistic, 1);
    if (cell.kind == CELL_QUANTITY && strcmp(cell.unit, metric.unit) == 0 && settings->statistic.kind != STATISTIC_RATE)
        return metric;
    metric.unit = cell.kind == CELL_QUANTITY ? cell.unit : UNIT_NONE;
    bool is_rate = settings->statistic.kind == STATISTIC_RATE;
    metric.better = is_rate && metric.better != BETTER_HIGHER ? BETTER_HIGHER : BETTER_LOWER;
    return metric;
}
