/* What the general readers declare of their values. They have only units and names to go by. */
#include "scan/engine/scanner.h"

#include <errno.h>
#include <strings.h>

/* The value of a label such as `unit`, which may or may not be meant for these numbers. */
static const char *find_unit_label(const struct label_set *labels) {
    for (size_t index = 0; labels && index < labels->count; index++) {
        const struct label *label = &labels->items[index];
        if ((label->key[0] | 0x20) == 'u' &&
            (!strcasecmp(label->key, "unit") || !strcasecmp(label->key, "units") || label_says_rate(label)))
            return label->value;
    }
    return NULL;
}

/* NULL unless a field of units is known to be meant for these numbers, and the record has filled it. */
static const char *stated_unit(const struct route *route) {
    const char *key = route->layout->unit_key;
    return key && route->labels && !route->unit ? label_set_value(route->labels, key) : NULL;
}

static const char *possible_unit(const struct scan_file *file, const struct route *route) {
    const char *unit = find_unit_label(route->labels);
    return unit ? unit : find_unit_label(file->scope.labels);
}

static const char *row_name(const struct scan_file *file, const struct route *route) {
    const struct path *path = route->path ? route->path : file->scope.path;
    return path ? path->name : file->default_name;
}

/* There may be a million names, so only those that may end in a unit are taken apart: `Time (ms)`, `wait_us`. */
static struct meaning read_series_name(const char *name) {
    struct span text = span_of(name), end = span_from(text, text.length > 4 ? text.length - 4 : 0);
    if (span_ends(end, ")") || span_ends(end, "]") || span_ends(end, "/ s") || span_is(end, "_sec") ||
        (span_ends(end, "s") && memchr(end.bytes, '_', end.length)))
        return meaning_of(text, (struct span){0});
    return (struct meaning){.kind = name_says_rate(name) ? FIELD_RATE : FIELD_UNKNOWN};
}

/* A record's own unit goes first. Where their field's name says nothing of plain numbers, the series' name may. */
static struct meaning read_names(const struct scan_file *file, const struct route *route) {
    const struct layout *layout = route->layout;
    const char *name = row_name(file, route), *stated = stated_unit(route);
    enum field_kind kind = stated ? meaning_of_unit(span_of(stated)).kind : FIELD_UNKNOWN;
    if (!stated && layout->is_open && layout->kind == FIELD_TIME && name_says_rate(name))
        kind = FIELD_RATE; /* wrk has `Req/Sec` in a column with times */
    if (kind != FIELD_UNKNOWN || layout->kind != FIELD_UNKNOWN)
        return (struct meaning){.kind = kind != FIELD_UNKNOWN ? kind : layout->kind};
    if (stated)
        return (struct meaning){.kind = name_says_rate(stated) ? FIELD_RATE : FIELD_UNKNOWN};
    const char *possible = layout->main ? possible_unit(file, route) : NULL;
    if (name_says_rate(layout->metric) ||
        (possible && (name_says_rate(possible) || meaning_of_unit(span_of(possible)).kind == FIELD_RATE)))
        return (struct meaning){.kind = FIELD_RATE};
    struct meaning meaning = layout->main && name ? read_series_name(name) : (struct meaning){0};
    if (meaning.has_unread_unit)
        return (struct meaning){.kind = FIELD_RATIO};
    return meaning.unit_text[0] || meaning.kind == FIELD_RATE || meaning.kind == FIELD_RATIO ? meaning
                                                                                             : (struct meaning){0};
}

static struct meaning find_meaning(const struct scan_file *file, const struct route *route) {
    struct meaning meaning = read_names(file, route);
    const char *name = row_name(file, route);
    bool is_open = route->layout->is_open || !route->layout->field;
    if (meaning.kind == FIELD_RATE && is_open && name && row_is_unwanted_rate(span_of(name)))
        meaning.kind = FIELD_RATIO;
    return meaning;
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
    /* A view would rescale a unit that starts with ns, so there the label alone keeps the rows apart. */
    const char *stated = stated_unit(route);
    bool has_own_metric = stated && !unit_is_time(stated);
    const char *unit = meaning.unit_text[0] ? scan_text(file, span_of(meaning.unit_text))
                       : route->unit        ? route->unit
                       : has_own_metric     ? stated
                                            : layout->unit;
    struct metric metric = {layout->field, unit ? unit : UNIT_NONE, .main = layout->main};
    if (meaning.kind == FIELD_RATE) {
        metric.name = metric.name ? metric.name : "score";
        metric.better = BETTER_HIGHER;
    } else if (meaning.kind == FIELD_UNKNOWN && layout->has_times) {
        metric.name = "value";
        metric.main = false;
    } else {
        if (meaning.kind == FIELD_TIME && !layout->keeps_name && (!stated || layout->kind == FIELD_TIME))
            metric.name = NULL;
        else if (!metric.name && (stated || meaning.unit_text[0] || meaning.kind == FIELD_RATIO))
            metric.name = meaning.kind == FIELD_SIZE ? "size" : "value";
        bool is_spent = meaning.kind == FIELD_TIME || meaning.kind == FIELD_SIZE || meaning.kind == FIELD_COST;
        metric.better = is_spent ? BETTER_LOWER : BETTER_NEITHER;
        /* An unknown unit, such as `n`, may be that of errors in one row and of requests in the next. */
        bool may_differ = stated ? !has_own_metric || meaning.kind == FIELD_UNKNOWN
                                 : layout->kind == FIELD_UNKNOWN && possible_unit(file, route);
        metric.combine = layout->main && meaning.kind <= FIELD_COUNT && !may_differ ? COMBINE_SUM : COMBINE_LEVEL;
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

/* The values have been scaled by now, so they cannot be made plain again. */
static void refuse_rate_as_time(struct scan_file *file, const char *name) {
    if (name_says_rate(name) && name[0] != '/' && !strstr(name, " /") && !strpbrk(name, "0123456789") &&
        (strchr(name, '/') || strcasestr(name, "per")))
        scan_fail(file, EINVAL,
                  "the row '%.200s' is named as a rate, which --input-unit would make a time; leave that out, or "
                  "insist with --input-unit FIELD=UNIT",
                  name);
}

struct metric general_metric(struct scan_file *file, const struct route *route) {
    struct metric metric = describe_values(file, route);
    const char *name = route->path ? route->path->name : NULL;
    if (name && route->layout->assumes_time)
        refuse_rate_as_time(file, name);
    if (metric.combine == COMBINE_SUM &&
        (route->layout->is_statistic || (name && name_is_statistic(span_of(name), false))))
        metric.combine = COMBINE_LEVEL;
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

/* Whether it adds up only because nothing said otherwise. */
static bool sum_is_assumed(const struct scanner *scanner, struct metric metric) {
    if (metric.combine != COMBINE_SUM || !metric.rounded || metric.each != SAMPLE_VALUE ||
        metric.figure != FIGURE_MEDIAN)
        return false;
    metric.combine = COMBINE_LEVEL;
    return declarations_apply_to_metric(&scanner->catalogue.plan.declarations, metric).combine != COMBINE_SUM;
}

/* Rows that are named as statistics may have that level already, and no two metrics may be alike. */
static int make_level(struct profile *profile, const struct metric *metric) {
    const struct metric *twin = NULL;
    for (size_t index = 0; index < profile->metrics.count; index++) {
        const struct metric *other = profile->metrics.items[index];
        twin = other->combine == COMBINE_LEVEL && metrics_are_comparable(other, metric) ? other : twin;
    }
    if (!twin) {
        profile->metrics.items[metric->index]->combine = COMBINE_LEVEL;
        return 0;
    }
    struct metric level = *metric;
    level.combine = COMBINE_LEVEL;
    if (!(twin = profile_metric(profile, &level)))
        return -ENOMEM;
    for (size_t index = 0; index < profile->series.count; index++)
        if (profile->series.items[index]->metric == metric)
            profile->series.items[index]->metric = twin;
    return profile_index_series(profile);
}

/* Whether the rows look like the steps of a program, which recur, and not like the entries of a report. */
static bool has_steps(const struct scanner *scanner, const struct metric *metric) {
    size_t count = 0, recurring = 0;
    for (size_t index = 0; index < scanner->series.count; index++) {
        const struct series *series = scanner->series.items[index];
        count += series->metric == metric;
        recurring += series->metric == metric && series->measures.distribution.moments.count > 1;
    }
    if (count < 2 || 2 * recurring >= count)
        return true;
    for (size_t index = 0; index < scanner->series.count; index++) {
        const struct series *series = scanner->series.items[index];
        if (series->metric == metric && !meaning_of(span_of(series->path->name), (struct span){0}).says_time)
            return false;
    }
    return true;
}

int general_stop_unfounded_sums(struct scanner *scanner, struct error *error) {
    const struct plan *plan = &scanner->catalogue.plan;
    if (plan->settings.take > TAKE_ALL || plan->settings.skip || plan->declarations.items.count)
        return 0;
    for (size_t index = 0; index < scanner->profile->metrics.count; index++) {
        const struct metric *metric = scanner->profile->metrics.items[index];
        bool is_unknown = metric->role == ROLE_TIME && !*metric->unit && metric->better == BETTER_NEITHER;
        if (is_unknown && sum_is_assumed(scanner, *metric) && !has_steps(scanner, metric) &&
            make_level(scanner->profile, metric) < 0)
            return error_no_memory(error);
    }
    return 0;
}

int general_stop_signed_sums(struct scanner *scanner, struct error *error) {
    for (size_t index = 0; index < scanner->series.count; index++) {
        const struct series *series = scanner->series.items[index];
        if (!(series->measures.distribution.min < 0) || !sum_is_assumed(scanner, *series->metric))
            continue;
        if (make_level(scanner->profile, series->metric) < 0 ||
            profile_note(scanner->profile, NOTE_REMARK,
                         "'%.200s' has negative values, so it has no total and no shares; --combine sum gives them.",
                         series->metric->name) < 0)
            return error_no_memory(error);
    }
    return 0;
}
