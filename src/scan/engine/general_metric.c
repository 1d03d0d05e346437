/* What the general readers declare of their values. They have only units and names to go by. */
#include "scan/engine/scanner.h"

#include <strings.h>

static bool has_rate_unit(const struct label_set *labels) {
    for (size_t index = 0; labels && index < labels->count; index++) {
        const struct label *label = &labels->items[index];
        if (label_says_rate(label) ||
            (!strncasecmp(label->key, "unit", 4) && meaning_of(span_of(""), span_of(label->value)).kind == FIELD_RATE))
            return true;
    }
    return false;
}

/* There may be a million names, so only those that may end in a unit are taken apart: `Time (ms)`, `wait_us`. */
static struct meaning read_series_name(const char *name) {
    struct span text = span_of(name), end = span_from(text, text.length > 4 ? text.length - 4 : 0);
    if (span_ends(end, ")") || span_ends(end, "]") || span_ends(end, "/ s") || span_is(end, "_sec") ||
        (span_ends(end, "s") && memchr(end.bytes, '_', end.length)))
        return meaning_of(text, (struct span){0});
    return (struct meaning){.kind = name_says_rate(name) ? FIELD_RATE : FIELD_UNKNOWN};
}

/* Where their field's name says nothing of plain numbers, the series' name or its label `unit` may. */
static struct meaning find_meaning(const struct scan_file *file, const struct route *route) {
    const struct layout *layout = route->layout;
    const struct path *path = route->path ? route->path : file->scope.path;
    const char *name = path ? path->name : file->default_name;
    if (layout->kind != FIELD_UNKNOWN)
        return (struct meaning){.kind = layout->kind};
    if (name_says_rate(layout->metric) ||
        (layout->main && (has_rate_unit(route->labels) || has_rate_unit(file->scope.labels))))
        return (struct meaning){.kind = FIELD_RATE};
    struct meaning meaning = layout->main && name ? read_series_name(name) : (struct meaning){0};
    if (meaning.has_unread_unit)
        return (struct meaning){.kind = FIELD_RATIO};
    return meaning.unit_text[0] || meaning.kind == FIELD_RATE || meaning.kind == FIELD_RATIO ? meaning
                                                                                             : (struct meaning){0};
}

struct unit general_plain_unit(const struct scan_file *file, const struct route *route) {
    if (route->dimension != DIMENSION_NONE || route->unit)
        return PLAIN_NUMBER;
    struct unit named = find_meaning(file, route).unit;
    if (named.dimension != DIMENSION_NONE)
        return named;
    if (route->layout->is_unscaled)
        return PLAIN_NUMBER;
    return !route->layout->field || field_kind_takes_unit(route->layout->kind, file->scope.unit) ? file->scope.unit
                                                                                                 : PLAIN_NUMBER;
}

static struct metric describe_plain_numbers(struct scan_file *file, const struct route *route) {
    const struct layout *layout = route->layout;
    struct meaning meaning = find_meaning(file, route);
    const char *unit = meaning.unit_text[0] ? scan_text(file, span_of(meaning.unit_text))
                       : route->unit        ? route->unit
                                            : layout->unit;
    struct metric metric = {layout->field, unit ? unit : UNIT_NONE, .main = layout->main};
    if (meaning.kind == FIELD_RATE) {
        metric.name = metric.name ? metric.name : "score";
        metric.better = BETTER_HIGHER;
    } else if (meaning.kind == FIELD_UNKNOWN && layout->has_times) {
        metric.name = "value";
        metric.main = false;
    } else {
        if (meaning.kind == FIELD_TIME && !layout->keeps_name)
            metric.name = NULL;
        else if (!metric.name && (meaning.unit_text[0] || meaning.kind == FIELD_RATIO))
            metric.name = meaning.kind == FIELD_SIZE ? "size" : "value";
        bool is_spent = meaning.kind == FIELD_TIME || meaning.kind == FIELD_SIZE || meaning.kind == FIELD_COST;
        metric.better = is_spent ? BETTER_LOWER : BETTER_NEITHER;
        metric.combine = layout->main && meaning.kind <= FIELD_COUNT ? COMBINE_SUM : COMBINE_LEVEL;
    }
    metric.rounded = metric.main;
    return metric;
}

/* The name is NULL for a time. */
static struct metric describe_values(struct scan_file *file, const struct route *route) {
    const struct layout *layout = route->layout;
    enum dimension dimension = route->dimension ? route->dimension : general_plain_unit(file, route).dimension;
    if (dimension == DIMENSION_NONE)
        return describe_plain_numbers(file, route);
    struct metric metric = {NULL, UNIT_TIME, BETTER_LOWER, COMBINE_SUM, .main = layout->main, .rounded = true};
    if (dimension == DIMENSION_BYTES) {
        metric.name = layout->field ? layout->field : "size";
        metric.unit = UNIT_BYTES;
        metric.combine = layout->main ? COMBINE_SUM : COMBINE_LEVEL;
        if (find_meaning(file, route).kind == FIELD_RATE) { /* `Transfer/sec: 1.87MB` */
            metric.name = layout->field ? layout->field : "rate";
            metric.better = BETTER_HIGHER;
            metric.combine = COMBINE_LEVEL;
        }
    }
    return metric;
}

struct metric general_metric(struct scan_file *file, const struct route *route) {
    struct metric metric = describe_values(file, route);
    if (route->layout->metric) {
        metric.name = route->layout->metric;
    } else if (!metric.name) {
        metric.name = "time";
        metric.role = ROLE_TIME;
    }
    return metric;
}

int general_set_plain_numbers_apart(struct scan_file *file, size_t first_series) {
    struct scanner *scanner = file->scanner;
    bool has_times = false, has_moved = false;
    for (size_t index = first_series; index < scanner->series.count; index++)
        has_times |=
            scanner->series.items[index]->metric->role == ROLE_TIME && *scanner->series.items[index]->metric->unit;
    struct layout layout = {.main = true, .has_times = true};
    for (size_t index = first_series; has_times && index < scanner->series.count; index++) {
        struct series *series = scanner->series.items[index];
        if (series->metric->role != ROLE_TIME || *series->metric->unit)
            continue;
        struct metric like = general_metric(file, &(struct route){.path = series->path, .layout = &layout});
        const struct metric *metric = scan_metric(file, &like);
        if (metric && !profile_find_series(scanner->profile, series->labels, series->path, metric)) {
            series->metric = metric;
            has_moved = true;
        }
    }
    return has_moved && profile_index_series(scanner->profile) < 0 ? scan_no_memory(file) : file->status;
}

int general_stop_signed_sums(struct scanner *scanner, struct error *error) {
    for (size_t index = 0; index < scanner->series.count; index++) {
        const struct series *series = scanner->series.items[index];
        struct metric level = *series->metric;
        bool is_assumed = level.rounded && level.each == SAMPLE_VALUE && level.figure == FIGURE_MEDIAN;
        if (!is_assumed || level.combine != COMBINE_SUM || !(series->measures.distribution.min < 0))
            continue;
        level.combine = COMBINE_LEVEL;
        if (declarations_apply_to_metric(&scanner->catalogue.plan.declarations, level).combine == COMBINE_SUM)
            continue;
        scanner->profile->metrics.items[level.index]->combine = COMBINE_LEVEL;
        if (profile_note(scanner->profile, NOTE_REMARK,
                         "'%.200s' has negative values, so it has no total and no shares; --combine sum gives them.",
                         level.name) < 0)
            return error_no_memory(error);
    }
    return 0;
}
