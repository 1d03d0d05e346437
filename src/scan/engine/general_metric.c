/* What the general readers declare of their values. They have only units and names to go by. */
#include "scan/engine/scanner.h"

static bool has_rate_unit(const struct label_set *labels) {
    for (size_t index = 0; labels && index < labels->count; index++)
        if (label_says_rate(&labels->items[index]))
            return true;
    return false;
}

/* There may be a million names, so only those that may end in a unit are taken apart. */
static bool is_name_of_rate(const char *name) {
    struct span text = span_of(name ? name : "");
    bool may_have_unit = span_ends(text, ")") || span_ends(text, "]") || span_ends(text, "/ s");
    return name_says_rate(name) || (may_have_unit && meaning_of(text, (struct span){0}).kind == FIELD_RATE);
}

/* Of plain numbers. Where their field's name says nothing, the series' name or its label `unit` may. */
static bool describes_a_rate(const struct scan_file *file, const struct route *route) {
    const struct layout *layout = route->layout;
    if (layout->kind != FIELD_UNKNOWN)
        return layout->kind == FIELD_RATE;
    const struct path *path = route->path ? route->path : file->scope.path;
    return name_says_rate(layout->metric) ||
           (layout->main && (is_name_of_rate(path ? path->name : file->default_name) || has_rate_unit(route->labels) ||
                             has_rate_unit(file->scope.labels)));
}

struct unit general_section_unit(const struct scan_file *file, const struct route *route) {
    bool applies = route->dimension == DIMENSION_NONE &&
                   (!route->layout->field || field_kind_takes_unit(route->layout->kind, file->scope.unit));
    return applies ? file->scope.unit : PLAIN_NUMBER;
}

static struct metric describe_plain_numbers(const struct scan_file *file, const struct route *route) {
    const struct layout *layout = route->layout;
    struct metric metric = {layout->field, layout->unit ? layout->unit : UNIT_NONE, .main = layout->main};
    if (describes_a_rate(file, route)) {
        metric.name = metric.name ? metric.name : "score";
        metric.better = BETTER_HIGHER;
    } else if (layout->has_times) {
        metric.name = "value";
        metric.main = false;
    } else {
        bool is_time = layout->kind == FIELD_TIME;
        metric.name = metric.name && !is_time ? metric.name : NULL;
        metric.better = is_time || layout->kind == FIELD_SIZE ? BETTER_LOWER : BETTER_NEITHER;
        metric.combine = layout->main && layout->kind <= FIELD_COUNT ? COMBINE_SUM : COMBINE_LEVEL;
    }
    metric.rounded = metric.main;
    return metric;
}

/* The name is NULL for a time. */
static struct metric describe_values(const struct scan_file *file, const struct route *route) {
    const struct layout *layout = route->layout;
    enum dimension dimension = route->dimension ? route->dimension : general_section_unit(file, route).dimension;
    if (dimension == DIMENSION_NONE)
        return describe_plain_numbers(file, route);
    struct metric metric = {NULL, UNIT_TIME, BETTER_LOWER, COMBINE_SUM, .main = layout->main, .rounded = true};
    if (dimension == DIMENSION_BYTES) {
        metric.name = layout->field ? layout->field : "size";
        metric.unit = UNIT_BYTES;
        metric.combine = layout->main ? COMBINE_SUM : COMBINE_LEVEL;
    }
    return metric;
}

struct metric general_metric(const struct scan_file *file, const struct route *route) {
    struct metric metric = describe_values(file, route);
    if (route->layout->metric) {
        metric.name = route->layout->metric;
    } else if (!metric.name) {
        metric.name = "time";
        metric.role = ROLE_TIME;
    }
    return metric;
}
